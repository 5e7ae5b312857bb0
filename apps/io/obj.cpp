// Wavefront OBJ: a box for each face.
#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "io/extent.hpp"
#include "io/formats.hpp"
#include "io/recorder.hpp"
#include "io/table/numbers.hpp"
#include "io/text.hpp"

namespace abut::io {
namespace {

/// Statements that say nothing of where faces are.
bool is_attribute(std::string_view keyword) {
  return is_one_of(keyword, {"vt", "vn", "vp", "s", "mtllib", "usemap", "maplib", "mg", "lod", "bevel"});
}

/// A face's properties, for --id and --group-by, and the statements that set them.
struct Property {
  std::string_view name, keyword;
};
constexpr std::array<Property, 3> properties = {{{"object", "o"}, {"group", "g"}, {"material", "usemtl"}}};

template <std::size_t D>
class ObjReader {
public:
  ObjReader(Input& input, const ReadOptions& options)
      : input_(input),
        recorder_(input, options),
        id_keyword_(keyword_of(options.id, options.id_required)),
        group_keyword_(keyword_of(options.group_by, true)) {}

  Dataset read() {
    auto& boxes = recorder_.shapes<Box<D, double>>();
    while (const std::optional<std::string_view> statement = next_statement()) read_statement(*statement);

    for (const ForwardReference& reference : forward_references_) {
      if (reference.vertex >= vertices_.size())
        input_.fail_at(reference.line, fmt::format("the face uses vertex {}, but the file has only {}",
                                                   reference.vertex + 1, vertices_.size()));
      for (std::size_t d = 0; d < D; ++d) {
        Box<D, double>& box = boxes[reference.face];
        box.min[d] = std::min(box.min[d], vertices_[reference.vertex][d]);
        box.max[d] = std::max(box.max[d], vertices_[reference.vertex][d]);
      }
    }
    if (boxes.empty()) recorder_.note("no faces", 0, "the file has no faces");
    return recorder_.finish();
  }

private:
  /// A face's use of a vertex that comes later in the file.
  struct ForwardReference {
    std::size_t face, vertex, line;
  };

  [[nodiscard]] std::string_view keyword_of(const std::string& name, bool required) const {
    for (const Property& property : properties)
      if (same_ignoring_case(name, property.name)) return property.keyword;
    if (name.empty() || !required) return {};
    input_.fail_at(
        0, fmt::format("faces have no property {}; they have object, group and material", in_quotes(name)));
  }

  /// The next line, without its comment. It is valid until the next call.
  std::optional<std::string_view> next_line() {
    input_.skip(0, lines_taken_);
    lines_taken_ = 1;
    while (true) {
      std::string_view rest = input_.text();
      const std::string_view line = take_line(rest);
      input_.check_length(line.size(), "the line");
      if (rest.empty() && input_.load_more()) continue;
      if (input_.text().empty()) return std::nullopt;
      input_.skip(input_.text().size() - rest.size(), 0);
      return trim(line.substr(0, line.find('#')));
    }
  }

  /// A backslash at the end of a line joins the next one to it.
  std::optional<std::string_view> next_statement() {
    std::optional<std::string_view> line = next_line();
    if (!line || !line->ends_with('\\')) return line;
    joined_ = *line;
    while (joined_.ends_with('\\')) {
      joined_.back() = ' ';
      joined_ += next_line().value_or("");
      input_.check_length(joined_.size(), "the statement");
    }
    return joined_;
  }

  void read_statement(std::string_view rest) {
    const std::string_view keyword = take_word(rest);
    if (keyword == "v" || keyword == "V") return read_vertex(rest);
    if (keyword == "f" || keyword == "F" || keyword == "fo") return read_face(rest);
    if (keyword.empty() || is_attribute(keyword) || keyword.starts_with("```")) return;
    if (keyword == id_keyword_) id_ = trim(rest);
    if (keyword == group_keyword_) group_ = trim(rest);
    if (std::ranges::find(properties, keyword, &Property::keyword) != properties.end()) return;

    // A damaged vertex must not be skipped: every later index would be off by one.
    const auto is_word = [](char c) { return is_letter(c) || c == '_'; };
    if (!std::ranges::all_of(keyword, is_word) && keyword != "curv2")
      input_.fail(fmt::format("{} does not begin an OBJ statement", in_quotes(keyword)));
    recorder_.note("ignored", input_.line(),
                   fmt::format("only faces are read, so {} is ignored", in_quotes(keyword)));
  }

  void read_vertex(std::string_view rest) {
    if (vertices_.size() == limits::records)
      input_.fail(fmt::format("the file has more than the limit of {} vertices", limits::records));
    for (double& coordinate : vertices_.emplace_back()) {  // a weight or a colour may follow
      const std::string_view word = take_word(rest);
      if (word.empty()) input_.fail("a vertex needs three coordinates");
      const std::optional<double> value = parse_plain_number(word, '.');
      if (!value || !std::isfinite(*value))
        input_.fail(fmt::format("the coordinate {} is not a finite number{}", in_quotes(word),
                                parse_plain_number(word, ',') && !value ? " with a decimal point" : ""));
      coordinate = *value;
    }
  }

  void read_face(std::string_view rest) {
    Extent extent;
    std::size_t corners = 0;
    for (std::string_view word; !(word = take_word(rest)).empty(); ++corners) {
      const std::size_t vertex = vertex_of(word);
      if (vertex < vertices_.size())
        extent.add(vertices_[vertex]);
      else
        forward_references_.push_back({recorder_.records(), vertex, input_.line()});
    }
    if (corners < 3) input_.fail(fmt::format("a face needs three vertices, and this has {}", corners));
    recorder_.add(extent.box<D>(), id_, group_);
  }

  /// `corner` is v, v/vt, v/vt/vn or v//vn.
  [[nodiscard]] std::size_t vertex_of(std::string_view corner) const {
    const char* const end = corner.data() + corner.size();
    std::int32_t index = 0;
    const auto [stop, error] = std::from_chars(corner.data() + (corner[0] == '+'), end, index);
    if (error != std::errc() || (stop != end && *stop != '/') || index == 0)
      input_.fail(
          fmt::format("{} is not a vertex index; they count from 1, or back from -1", in_quotes(corner)));
    if (index > 0) return static_cast<std::size_t>(index) - 1;

    const auto back = static_cast<std::size_t>(-std::int64_t{index});
    if (back > vertices_.size())
      input_.fail(
          fmt::format("the face uses vertex {}, but only {} come before it", index, vertices_.size()));
    return vertices_.size() - back;
  }

  Input& input_;
  Recorder recorder_;
  std::string_view id_keyword_, group_keyword_;
  std::string id_, group_, joined_;
  std::size_t lines_taken_ = 0;  // counted late, so that errors name the line that is being read
  std::vector<Extent::Point> vertices_;
  std::vector<ForwardReference> forward_references_;
};

}  // namespace

bool looks_like_obj(std::string_view text) {
  while (!text.empty()) {
    std::string_view line = trim(take_line(text));
    const std::string_view keyword = take_word(line);
    if (keyword == "v") return Readings(take_word(line)).is_number();
    if (keyword == "mtllib") return true;
    const bool may_come_first = keyword.empty() || keyword.starts_with('#') || keyword.starts_with("```") ||
                                is_attribute(keyword) || is_one_of(keyword, {"o", "g", "usemtl", "f"});
    if (!may_come_first) return false;
  }
  return false;
}

Dataset read_obj(Input& input, const ReadOptions& options) {
  return options.dimensions == 2 ? ObjReader<2>(input, options).read() : ObjReader<3>(input, options).read();
}

}  // namespace abut::io
