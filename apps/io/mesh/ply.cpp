// PLY, ASCII and binary: a box for each face, or a point for each vertex where there are no faces.
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include <fmt/format.h>

#include "columns/columns.hpp"
#include "io/formats.hpp"
#include "io/mesh/mesh.hpp"
#include "io/numbers.hpp"

namespace abut::io {
namespace {

/// A double holds every value of these exactly, but for those of 64 bits, so a label is kept as text.
struct PlyType {
  std::string_view name, other_name;
  std::size_t bytes;
  double (*load)(const char*, std::endian);
  std::string (*spell)(const char*, std::endian);
};

template <class Number>
constexpr PlyType ply_type(std::string_view name, std::string_view other_name) {
  return {name, other_name, sizeof(Number),
          [](const char* bytes, std::endian order) {
            return static_cast<double>(number_at<Number>(bytes, order));
          },
          [](const char* bytes, std::endian order) {
            using Wide = std::conditional_t<std::is_integral_v<Number>, Number, double>;
            return fmt::format("{}", +Wide{number_at<Number>(bytes, order)});
          }};
}

constexpr std::array ply_types = {
    ply_type<std::int8_t>("char", "int8"),       ply_type<std::uint8_t>("uchar", "uint8"),
    ply_type<std::int16_t>("short", "int16"),    ply_type<std::uint16_t>("ushort", "uint16"),
    ply_type<std::int32_t>("int", "int32"),      ply_type<std::uint32_t>("uint", "uint32"),
    ply_type<std::int64_t>("longlong", "int64"), ply_type<std::uint64_t>("ulonglong", "uint64"),
    ply_type<float>("float", "float32"),         ply_type<double>("double", "float64")};

struct PlyProperty {
  std::string name;
  const PlyType* type;
  const PlyType* length_type;  // null unless it is a list
};

struct PlyElement {
  std::string name;
  std::size_t count;
  std::vector<PlyProperty> properties{};

  [[nodiscard]] std::optional<std::size_t> find(std::string_view wanted, bool is_list = false) const {
    for (std::size_t i = 0; i < properties.size(); ++i)
      if (same_ignoring_case(properties[i].name, wanted) && (properties[i].length_type != nullptr) == is_list)
        return i;
    return std::nullopt;
  }

  [[nodiscard]] bool holds_faces() const { return count != 0 && is_one_of(name, {"face", "tristrips"}); }
};

class PlyHeader {
public:
  std::optional<std::endian> byte_order;  // none for ASCII
  std::vector<PlyElement> elements;

  PlyHeader(const Input& input, Lines& lines) : input_(input) {
    if (!is_one_of(lines.next_with_text().value_or(""), {"ply"}))
      input.fail("a PLY file begins with the line \"ply\"");
    for (std::size_t count = 0; count < limits::columns; ++count) {
      std::optional<std::string_view> line = lines.next_with_text();
      if (!line) input.fail_at(0, "the file is cut short, and has no end_header");
      const std::string_view keyword = take_word(*line);
      if (is_one_of(keyword, {"end_header"})) {
        if (!has_format_) input.fail("the header has no format line");
        return;
      }
      read_line(keyword, *line);
    }
    input.fail(fmt::format("the header has more than the limit of {} lines", limits::columns));
  }

private:
  void read_line(std::string_view keyword, std::string_view rest) {
    if (is_one_of(keyword, {"format"})) return read_format(take_word(rest));
    if (is_one_of(keyword, {"element"})) return read_element(rest);
    if (is_one_of(keyword, {"property"})) return read_property(rest);
    // Some programs leave out the word "comment", which is harmless until the elements begin.
    if (!is_one_of(keyword, {"comment", "obj_info"}) && !keyword.starts_with('#') && !elements.empty())
      input_.fail(fmt::format("{} does not begin a line of a PLY header", in_quotes(keyword)));
  }

  void read_format(std::string_view name) {
    has_format_ = true;
    if (is_one_of(name, {"binary_little_endian"})) byte_order = std::endian::little;
    if (is_one_of(name, {"binary_big_endian"})) byte_order = std::endian::big;
    if (!byte_order && !is_one_of(name, {"ascii"})) input_.fail(in_quotes(name) + " is not a format of PLY");
  }

  void read_element(std::string_view rest) {
    const std::string_view name = take_word(rest), text = take_word(rest);
    if (text.empty() || !std::ranges::all_of(text, is_digit))
      input_.fail("an element needs a name and a count");
    const std::optional<double> count = parse_plain_number(text, '.');
    if (!count || *count > static_cast<double>(limits::records))
      input_.fail(fmt::format("the element has more than the limit of {} records", limits::records));
    elements.push_back({std::string(name), static_cast<std::size_t>(*count)});
  }

  void read_property(std::string_view rest) {
    if (elements.empty()) input_.fail("a property comes before any element");
    std::string_view word = take_word(rest);
    const PlyType* length_type = nullptr;
    if (is_one_of(word, {"list"})) {
      length_type = &type_called(take_word(rest));
      word = take_word(rest);
    }
    elements.back().properties.push_back({std::string(take_word(rest)), &type_called(word), length_type});
  }

  [[nodiscard]] const PlyType& type_called(std::string_view name) const {
    for (const PlyType& type : ply_types)
      if (is_one_of(name, {type.name, type.other_name})) return type;
    input_.fail(in_quotes(name) + " is not a type of PLY");
  }

  const Input& input_;
  bool has_format_ = false;
};

class PlyReader {
public:
  PlyReader(Input& input, const ReadOptions& options) : input_(input), options_(options) {}

  Dataset read() {
    if (header_.byte_order) input_.stop_counting_lines();
    for (const PlyElement& element : header_.elements) {
      element_ = &element;
      labelled_.clear();
      if (&element == vertices_)
        read_vertices();
      else if (element.holds_faces())
        read_faces();
      else
        skip_element();
    }
    if (lines_.next_with_text())
      input_.fail_at(header_.byte_order ? 0 : input_.line(),
                     "the file goes on beyond the elements that its header states");
    return mesh_.finish();
  }

private:
  using Index = std::optional<std::size_t>;
  using Size = std::pair<Index, double>;  // a property, and the radius for each 1 of it

  [[nodiscard]] const PlyElement* find_vertices() const {
    const auto is_vertex = [](const PlyElement& element) { return is_one_of(element.name, {"vertex"}); };
    const auto found = std::ranges::find_if(header_.elements, is_vertex);
    if (std::ranges::count_if(header_.elements, is_vertex) > 1)
      input_.fail("the header has two vertex elements");
    if (found == header_.elements.end() || found->count == 0) return nullptr;
    if (!found->find("x") || !found->find("y")) input_.fail_at(0, "the vertices have no properties x and y");
    if (!found->find("z") && options_.dimensions == 3)
      input_.fail_at(0, "the vertices have no z, which --dim 3 needs");
    return &*found;
  }

  void read_vertices() {
    const std::array<Index, 3> axes = {element_->find("x"), element_->find("y"), element_->find("z")};
    if (!has_faces_) find_labels();
    const auto [size, radius_per_size] = has_faces_ ? Size() : find_size();
    for (record_ = 0; record_ < element_->count; ++record_) {
      read_record(std::nullopt);
      Point point{};
      for (std::size_t d = 0; d < 3; ++d) {
        if (axes[d]) point[d] = values_[*axes[d]];
        // A scanner writes NaN where it saw nothing.
        if (std::isinf(point[d]) || (std::isnan(point[d]) && has_faces_))
          fail(fmt::format("{} is {}", "xyz"[d], point[d]));
      }
      std::optional<double> radius;
      if (size && std::ranges::none_of(point, [](double x) { return std::isnan(x); })) {
        radius = values_[*size] * radius_per_size;
        if (!valid(Sphere<3, double>{point, *radius}))
          fail(fmt::format("the radius is {}, but a sphere needs one from 0, and no number beyond 1e150",
                           *radius));
      }
      if (has_faces_)
        mesh_.add_vertex(point);
      else
        mesh_.add_point(point, radius, labels_);
    }
  }

  /// The property that makes spheres of a cloud's points. As in a table, --columns may choose it or leave it
  /// out.
  Size find_size() {
    const bool is_chosen = !options_.columns.empty() && !options_.prefer_header;
    columns::Names roles, names;
    for (const PlyProperty& property : element_->properties)
      if (!is_chosen && !property.length_type) roles.push_back(names.emplace_back(property.name));
    for (const std::string& choice : is_chosen ? options_.columns : columns::Names()) {
      roles.push_back(choice.substr(0, choice.find('=')));
      names.emplace_back(trim(std::string_view(choice).substr(choice.find('=') + 1)));
    }
    const std::vector<columns::Meaning> meanings = columns::meanings_of(roles);
    using enum columns::Part;
    for (const columns::Part part : {radius, diameter, vague_radius}) {
      const auto found = std::ranges::find(meanings, part, &columns::Meaning::part);
      if (found == meanings.end() || (part == vague_radius && options_.radius)) continue;
      const std::string& name = names[found - meanings.begin()];
      if (part == vague_radius)
        input_.fail_at(
            0, fmt::format("the property {} may or may not give the size of each point; say --columns "
                           "x,y,z,r=NAME if it is the radius, or --columns x,y,z",
                           in_quotes(name)));
      return {find_property(name, true), part == diameter ? 0.5 : 1};
    }
    return {};
  }

  void read_faces() {
    Index corners = element_->find("vertex_indices", true);
    if (!corners) corners = element_->find("vertex_index", true);
    if (!corners) input_.fail_at(0, "the faces have no list called vertex_indices");
    find_labels();
    for (record_ = 0; record_ < element_->count; ++record_) {
      read_record(corners);
      if (is_one_of(element_->name, {"face"}))
        add_face(list_);
      else
        add_strips();
    }
  }

  void add_face(std::span<const double> indices) {
    const std::size_t vertices = vertices_ ? vertices_->count : 0;
    for (const double index : indices) {
      if (!(index >= 0 && index < static_cast<double>(vertices)) || index != std::floor(index))
        fail(fmt::format("the face uses vertex {}, but the file has {}, counted from 0", index, vertices));
      mesh_.add_corner(static_cast<std::size_t>(index));
    }
    mesh_.end_face(labels_);
  }

  /// Any three vertices in a row are a triangle, but -1 begins a new strip, and so does a repeated vertex.
  void add_strips() {
    for (std::size_t i = 0; i + 2 < list_.size(); ++i) {
      const std::span<const double> three = std::span(list_).subspan(i, 3);
      const bool repeats = three[0] == three[1] || three[1] == three[2] || three[0] == three[2];
      if (!repeats && std::ranges::count(three, -1) == 0) add_face(three);
    }
  }

  void skip_element() {
    if (element_->count == 0 || element_->properties.empty()) return;
    for (record_ = 0; record_ < element_->count; ++record_) read_record(std::nullopt);
    mesh_.recorder().note(
        0, fmt::format("the element {} is ignored ({} in all)", in_quotes(element_->name), element_->count));
  }

  [[nodiscard]] Index find_property(const std::string& name, bool required) const {
    if (name.empty()) return std::nullopt;
    if (element_->find(name) || !required) return element_->find(name);
    std::vector<std::string> names;
    for (const PlyProperty& property : element_->properties)
      if (!property.length_type) names.push_back(property.name);
    input_.fail_at(0, fmt::format("a {} has no property {}; it has {}", element_->name, in_quotes(name),
                                  names.empty() ? "none" : in_quotes(names)));
  }

  void find_labels() {
    const Recorder& recorder = mesh_.recorder();
    for (const std::string& name : recorder.label_names())
      labelled_.push_back(find_property(name, recorder.requires_label(labelled_.size())));
    if (!labelled_[0]) labelled_[0] = find_property("id", false);
    labels_.assign(labelled_.size(), "");
  }

  /// Its single numbers go to `values_`, by property, and the one list that is wanted to `list_`. In text, a
  /// record starts on a line of its own. It may go on over further lines, or leave numbers on its line
  /// unused; to do both is the mark of a number that is missing.
  void read_record(Index wanted_list) {
    words_ = "";
    record_lines_ = 0;
    values_.resize(element_->properties.size());
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const PlyProperty& property = element_->properties[i];
      values_[i] = take_number(property.length_type ? *property.length_type : *property.type);
      for (std::size_t k = 0; k < labelled_.size(); ++k)
        if (labelled_[k] == i) labels_[k] = spell(*property.type, values_[i]);
      if (property.length_type) read_list(*property.type, values_[i], i == wanted_list);
    }
    if (words_.empty()) return;
    if (record_lines_ > 1) fail("the line above has fewer numbers than the header states");
    mesh_.recorder().tally("extra", input_.line(), "numbers beyond those that the header states are ignored");
  }

  /// The number that was just taken.
  [[nodiscard]] std::string spell(const PlyType& type, double value) const {
    if (header_.byte_order) return type.spell(last_bytes_, *header_.byte_order);
    constexpr double exact_below = 0x1p53;
    return std::abs(value) < exact_below ? fmt::format("{}", value) : std::string(last_word_);
  }

  void read_list(const PlyType& type, double length, bool is_wanted) {
    // One list may hold all the strips of a mesh.
    const std::size_t limit = is_one_of(element_->name, {"tristrips"}) ? limits::records : limits::corners;
    if (!(length >= 0) || length != std::floor(length))
      fail(fmt::format("{} is not the length of a list", length));
    if (length > static_cast<double>(limit))
      fail(fmt::format("the list is longer than the limit of {}", limit));
    if (is_wanted) list_.clear();
    for (auto left = static_cast<std::size_t>(length); left > 0; --left) {
      const double value = take_number(type);
      if (is_wanted) list_.push_back(value);
    }
  }

  /// Text is read as a double whatever its stated type, which would only lose digits.
  double take_number(const PlyType& type) {
    if (header_.byte_order) {
      last_bytes_ = take_bytes(input_, type.bytes);
      if (!last_bytes_) fail_at_end();
      return type.load(last_bytes_, *header_.byte_order);
    }
    if (words_.empty()) {
      words_ = lines_.next_with_text().value_or("");
      if (words_.empty()) fail_at_end();
      ++record_lines_;
    }
    const std::string_view word = last_word_ = take_word(words_);
    const std::optional<double> value = parse_plain_number(word, '.');
    if (!value)
      fail(in_quotes(word) +
           (is_number(word) ? " is not a number with a decimal point" : " is not a number"));
    return *value;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    input_.fail(fmt::format("{} (at {} {}, counting from 0)", cause, printable(element_->name, 60), record_));
  }

  [[noreturn]] void fail_at_end() const {
    input_.fail_at(0, fmt::format("the file is cut short: it has {} of the {} records of the element {}",
                                  record_, element_->count, in_quotes(element_->name)));
  }

  Input& input_;
  const ReadOptions& options_;
  Lines lines_{input_};
  const PlyHeader header_{input_, lines_};
  const PlyElement* vertices_ = find_vertices();
  const bool has_faces_ = std::ranges::any_of(header_.elements, &PlyElement::holds_faces);
  Mesh mesh_{input_, options_, vertices_ && !vertices_->find("z")};

  const PlyElement* element_ = nullptr;  // the one being read
  std::size_t record_ = 0;
  std::vector<Index> labelled_;  // the property of each label
  Labels labels_;
  std::string_view words_, last_word_;  // the rest of the line, and the last number in text
  const char* last_bytes_ = nullptr;
  std::size_t record_lines_ = 0;
  std::vector<double> values_, list_;
};

}  // namespace

bool looks_like_ply(std::string_view text) {
  text = trim(text);
  if (text.starts_with("```")) take_line(text);
  if (!is_one_of(trim(take_line(text)), {"ply"})) return false;
  return text.find("end_header") != std::string_view::npos || trim(text).starts_with("format");
}

Dataset read_ply(Input& input, const ReadOptions& options) { return PlyReader(input, options).read(); }

}  // namespace abut::io
