// Wavefront OBJ: a box for each face.
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "io/formats.hpp"
#include "io/mesh/mesh.hpp"
#include "io/numbers.hpp"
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

/// A name may hold a '#', as in "Cube#1" and "Material #25", so there a comment needs a blank on each side.
std::string_view without_comment(std::string_view line) {
  std::size_t hash = line.find('#');
  const auto is_in_name = [&] {
    const std::string_view after = line.substr(hash + 1);
    return !is_blank(line[hash - 1]) || (!after.empty() && !is_blank(after[0])) ||
           parse_plain_number(trim(after), '.');
  };
  if (std::string_view rest = line;
      hash != std::string_view::npos && is_one_of(take_word(rest), {"o", "g", "usemtl"}))
    while (hash != std::string_view::npos && is_in_name()) hash = line.find('#', hash + 1);
  return trim(line.substr(0, hash));
}

/// A backslash joins the next line to this one, unless it ends the name of a folder.
bool continues(std::string_view line) {
  return line.ends_with('\\') && !(line.find('\\') + 1 < line.size() && is_letter(line[line.size() - 2]));
}

class ObjReader {
public:
  ObjReader(Input& input, const ReadOptions& options) : input_(input), lines_(input), mesh_(input, options) {
    for (const std::string& name : mesh_.recorder().label_names())
      keywords_.push_back(keyword_of(name, mesh_.recorder().requires_label(keywords_.size())));
    labels_.resize(keywords_.size());
  }

  Dataset read() {
    while (const std::optional<std::string_view> statement = next_statement()) {
      if (lines_.is_unended()) check_last_statement(*statement);
      read_statement(*statement);
    }
    if (mesh_.vertices() != 0 && mesh_.recorder().records() == 0 && !has_other_elements_)
      input_.fail_at(0,
                     "the file has vertices but no faces, so it may be cut short; if it is a cloud of "
                     "points, save it as PLY or as a table");
    return mesh_.finish(/*first_index=*/1);
  }

private:
  [[nodiscard]] std::string_view keyword_of(const std::string& name, bool required) const {
    for (const Property& property : properties)
      if (same_ignoring_case(name, property.name)) return property.keyword;
    if (!required) return {};
    input_.fail_at(
        0, fmt::format("faces have no property {}; they have object, group and material", in_quotes(name)));
  }

  /// OBJ marks no end. But a last line with no line end shows a cut, unless it is a whole face or the like.
  void check_last_statement(std::string_view rest) const {
    const std::string_view keyword = take_word(rest);
    bool is_cut = is_one_of(keyword, {"v", "vt", "vn"}) && !mesh_.awaits_vertices();
    if (is_one_of(keyword, {"f"})) {
      const auto slashes = [](std::string_view corner) { return std::ranges::count(corner, '/'); };
      const std::string_view first = take_word(rest);
      std::string_view last = first;
      std::size_t corners = 1;
      for (std::string_view word; !(word = take_word(rest)).empty(); ++corners) last = word;
      is_cut =
          corners < 3 || slashes(last) < slashes(first) || (last.ends_with('/') && !first.ends_with('/'));
    }
    if (!is_cut) return;
    if (is_one_of(keyword, {"v"})) take_point(rest, input_);  // whose error is more exact
    input_.fail("the file is cut short within this line");
  }

  std::optional<std::string_view> next_statement() {
    const std::optional<std::string_view> line = lines_.next();
    if (!line) return line;
    const std::string_view statement = without_comment(*line);
    if (!continues(statement)) return statement;
    joined_ = statement;
    while (joined_.ends_with('\\')) {
      joined_.back() = ' ';
      const std::optional<std::string_view> next = lines_.next();
      if (!next) input_.fail_at(0, "the file is cut short after a backslash");
      joined_ += without_comment(*next);
      input_.check_length(joined_.size(), "the statement");
    }
    return joined_;
  }

  void read_statement(std::string_view rest) {
    const std::string_view keyword = take_word(rest);
    if (keyword == "v" || keyword == "V")
      return mesh_.add_vertex(take_point(rest, input_));  // a weight or a colour may follow
    if (keyword == "f" || keyword == "F" || keyword == "fo") return read_face(rest);
    if (keyword.empty() || is_attribute(keyword) || keyword.starts_with("```")) return;
    for (std::size_t k = 0; k < keywords_.size(); ++k)
      if (keyword == keywords_[k]) labels_[k] = trim(rest);
    if (std::ranges::find(properties, keyword, &Property::keyword) != properties.end()) return;

    // A damaged vertex must not be skipped: every later index would be off by one.
    const auto is_word = [](char c) { return is_letter(c) || c == '_'; };
    if (!std::ranges::all_of(keyword, is_word) && keyword != "curv2")
      input_.fail(fmt::format("{} does not begin an OBJ statement", in_quotes(keyword)));
    has_other_elements_ = true;
    mesh_.recorder().tally("ignored", input_.line(),
                           fmt::format("only faces are read, so {} is ignored", in_quotes(keyword)));
  }

  void read_face(std::string_view rest) {
    for (std::string_view word; !(word = take_word(rest)).empty();) mesh_.add_corner(vertex_of(word));
    mesh_.end_face(labels_);
  }

  /// `corner` is v, v/vt, v/vt/vn or v//vn.
  [[nodiscard]] std::size_t vertex_of(std::string_view corner) const {
    const char* const end = corner.data() + corner.size();
    std::int32_t index = 0;
    const auto [stop, error] = std::from_chars(corner.data() + (corner[0] == '+'), end, index);
    if (error == std::errc::result_out_of_range)
      input_.fail(fmt::format("{} is not a vertex index, being beyond the limit of {} vertices",
                              in_quotes(corner), limits::records));
    if (error != std::errc() || (stop != end && *stop != '/') || index == 0)
      input_.fail(
          fmt::format("{} is not a vertex index; they count from 1, or back from -1", in_quotes(corner)));
    if (index > 0) return static_cast<std::size_t>(index) - 1;

    const auto back = static_cast<std::size_t>(-std::int64_t{index});
    if (back > mesh_.vertices())
      input_.fail(
          fmt::format("the face uses vertex {}, but only {} come before it", index, mesh_.vertices()));
    return mesh_.vertices() - back;
  }

  Input& input_;
  Lines lines_;
  Mesh mesh_;
  std::vector<std::string_view> keywords_;  // that set each label
  Labels labels_;
  std::string joined_;
  bool has_other_elements_ = false;
};

}  // namespace

bool looks_like_obj(std::string_view text) {
  while (!text.empty()) {
    std::string_view line = trim(take_line(text));
    const std::string_view keyword = take_word(line);
    if (keyword == "v") return is_number(take_word(line));
    if (keyword == "mtllib") return true;
    const bool may_come_first = keyword.empty() || keyword.starts_with('#') || keyword.starts_with("```") ||
                                is_attribute(keyword) || is_one_of(keyword, {"o", "g", "usemtl", "f"});
    if (!may_come_first) return false;
  }
  return false;
}

Dataset read_obj(Input& input, const ReadOptions& options) { return ObjReader(input, options).read(); }

}  // namespace abut::io
