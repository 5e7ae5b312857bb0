#include "io/table/column_names.hpp"

#include <array>
#include <functional>
#include <map>
#include <string>

#include "io/text.hpp"

namespace abut::io {
namespace {

using Dictionary = std::map<std::string, Meaning, std::less<>>;

template <class Visitor>
void for_each_word(std::string_view words, Visitor visit) {
  while (!words.empty()) visit(std::string(take_word(words)));
}

/// Words that go before or after the name of an axis: min_x, xMin.
void add_qualified_axes(Dictionary& dictionary, const std::string& axis, Meaning meaning) {
  const auto add = [&](Part part, std::string_view qualifiers) {
    meaning.part = part;
    for_each_word(qualifiers, [&](const std::string& word) {
      dictionary.emplace(axis + word, meaning);
      dictionary.emplace(word + axis, meaning);
    });
  };
  add(Part::low, "min minimum lo low lower start begin tl topleft ll");
  add(Part::high, "max maximum hi high upper end br bottomright ur");
  add(Part::position, "pos position coord coordinate point loc location");
  add(Part::center, "c center centre centroid mid");
  add(Part::size, "size length");
  add(Part::half_size, "half halfsize halfextent");
  dictionary.emplace(axis, Meaning{Part::position, meaning.axis, meaning.in_degrees});
  dictionary.emplace(axis + '0', Meaning{Part::corner_0, meaning.axis, meaning.in_degrees});
  dictionary.emplace(axis + '1', Meaning{Part::corner_1, meaning.axis, meaning.in_degrees});
  dictionary.emplace(axis + '2', Meaning{Part::high, meaning.axis, meaning.in_degrees});
}

Dictionary make_dictionary() {
  Dictionary dictionary;
  const auto add_axis = [&](std::size_t axis, bool in_degrees, std::string_view names) {
    for_each_word(names, [&](const std::string& name) {
      add_qualified_axes(dictionary, name, {Part::position, axis, in_degrees});
    });
  };
  add_axis(0, false, "x easting");
  add_axis(1, false, "y northing");
  add_axis(2, false, "z");
  add_axis(0, true, "lon lng long longitude decimallongitude");
  add_axis(1, true, "lat latitude decimallatitude");

  const auto add = [&](Part part, std::array<std::string_view, 3> names_by_axis) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      for_each_word(names_by_axis[axis],
                    [&](const std::string& name) { dictionary.emplace(name, Meaning{part, axis}); });
  };
  add(Part::low, {"left west", "south", ""});
  add(Part::high, {"right east", "north", ""});
  add(Part::side, {"", "top", "front near"});
  add(Part::far_side, {"", "bottom", "back far"});
  add(Part::size, {"w width", "h height", "d depth"});
  add(Part::half_size, {"hx hw halfwidth", "hy hh halfheight", "hz hd halfdepth"});
  add(Part::radius, {"r rad radius", "", ""});
  add(Part::diameter, {"diameter diam dia", "", ""});
  return dictionary;
}

/// Letters beyond ASCII are kept, so that "höhe" does not become "hhe".
bool is_part_of_word(char c) { return is_letter(c) || is_digit(c) || static_cast<unsigned char>(c) >= 0x80; }

std::optional<Meaning> look_up(std::string_view name) {
  static const Dictionary dictionary = make_dictionary();
  std::string key;
  for (const char c : name)
    if (is_part_of_word(c)) key += to_lower(c);

  for (const std::string_view prefix :
       {"", "bbox", "box", "bb", "bounds", "boundingbox", "bndbox", "aabb", "rect"}) {
    if (!key.starts_with(prefix)) continue;
    const auto found = dictionary.find(std::string_view(key).substr(prefix.size()));
    if (found != dictionary.end()) return found->second;
  }
  return std::nullopt;
}

}  // namespace

std::optional<Meaning> meaning_of(std::string_view column_name) {
  constexpr std::size_t longest_name = 100;
  const std::string_view name = trim(column_name);
  if (name.size() > longest_name) return std::nullopt;
  if (const std::optional<Meaning> meaning = look_up(name)) return meaning;

  if (name.ends_with(')') || name.ends_with(']')) return look_up(name.substr(0, name.find_last_of("([")));
  const std::size_t gap = name.find_last_of(" _/");
  if (gap != std::string_view::npos && is_unit(name.substr(gap + 1))) return look_up(name.substr(0, gap));
  return std::nullopt;
}

bool is_unit(std::string_view text) {
  return is_one_of(text, {"m", "cm", "mm", "km", "um", "\xC2\xB5m", "nm", "ft", "in", "pt", "px", "pixels",
                          "deg", "degrees", "\xC2\xB0", "metres", "meters"});
}

}  // namespace abut::io
