#include "io/table/column_names.hpp"

#include <array>
#include <functional>
#include <map>
#include <string>

#include "io/text.hpp"

namespace abut::io {
namespace {

using Dictionary = std::map<std::string, Meaning, std::less<>>;

constexpr auto known_units = std::to_array<Unit>({
    {"km", "kilometre kilometer", 1e3},
    {"m", "metre meter", 1},
    {"dm", "decimetre decimeter", 1e-1},
    {"cm", "centimetre centimeter", 1e-2},
    {"mm", "millimetre millimeter", 1e-3},
    {"um", "\xC2\xB5m \xCE\xBCm micron micrometre micrometer", 1e-6},
    {"nm", "nanometre nanometer", 1e-9},
    {"angstrom", "angstrom \xC3\x85 \xE2\x84\xAB", 1e-10},
    {"mi", "mile", 1609.344},
    {"yd", "yard", 0.9144},
    {"ft", "foot feet", 0.3048},
    {"in", "inch inches", 0.0254},
    {"pt", "points", 0.0254 / 72},
    {"px", "pix pixel", 0},
    {"deg", "degree \xC2\xB0", 0},
});

/// An axis's name alone, with a corner's number, and with a word before or after it: min_x, xMin.
void add_axis(Dictionary& dictionary, const std::string& name, std::size_t axis, bool in_degrees) {
  const auto add = [&](Part part, std::string_view words) {
    while (!words.empty()) {
      const std::string word(take_word(words));
      dictionary.emplace(name + word, Meaning{part, axis, in_degrees});
      if (!word.empty() && is_letter(word[0]))
        dictionary.emplace(word + name, Meaning{part, axis, in_degrees});
    }
  };
  add(Part::low, "min minimum lo low lower start begin tl topleft ll");
  // With x3, the corners are a polygon's, and must not pass for a box's.
  add(Part::high, "max maximum hi high upper end br bottomright ur 2 3");
  add(Part::corner_0, "0");
  add(Part::corner_1, "1");
  add(Part::position, "pos position coord coordinate point loc location");
  add(Part::center, "c center centre centroid mid");
  add(Part::size, "size length");
  add(Part::half_size, "half halfsize halfextent");
  dictionary.emplace(name, Meaning{Part::position, axis, in_degrees});
}

Dictionary make_dictionary() {
  Dictionary dictionary;
  for (const char* const name : {"x", "easting"}) add_axis(dictionary, name, 0, false);
  for (const char* const name : {"y", "northing"}) add_axis(dictionary, name, 1, false);
  add_axis(dictionary, "z", 2, false);
  for (const char* const name : {"lon", "lng", "long", "longitude"}) add_axis(dictionary, name, 0, true);
  for (const char* const name : {"lat", "latitude"}) add_axis(dictionary, name, 1, true);

  const auto add = [&](Part part, std::array<std::string_view, 3> names) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      while (!names[axis].empty()) dictionary.emplace(take_word(names[axis]), Meaning{part, axis});
  };
  add(Part::low, {"left west", "south"});
  add(Part::high, {"right"});
  add(Part::compass, {"east", "north"});
  add(Part::box_corner, {"bx", "by", "bz"});
  add(Part::side, {"", "top", "front near"});
  add(Part::far_side, {"", "bottom", "back far"});
  add(Part::size, {"w width", "h height", "d depth"});
  add(Part::half_size, {"hx hw halfwidth", "hy hh halfheight", "hz hd halfdepth"});
  add(Part::radius, {"r rad radius"});
  add(Part::diameter, {"diameter diam dia"});
  add(Part::unused, {"angle rotation theta yaw"});
  add(Part::list, {"bbox box boxes bounds boundingbox rect"});
  return dictionary;
}

/// Letters beyond ASCII are kept, so that "höhe" does not become "hhe".
bool is_part_of_word(char c) { return is_letter(c) || is_digit(c) || byte(c) >= 0x80; }

std::optional<Meaning> look_up(std::string_view name) {
  static const Dictionary dictionary = make_dictionary();
  std::string key;
  for (const char c : name)
    if (is_part_of_word(c)) key += to_lower(c);

  for (const std::string_view prefix :
       {"", "bbox", "box", "bb", "bounds", "boundingbox", "bndbox", "aabb", "rect", "decimal"}) {
    if (!key.starts_with(prefix)) continue;
    const auto found = dictionary.find(std::string_view(key).substr(prefix.size()));
    if (found != dictionary.end()) return found->second;
  }
  return std::nullopt;
}

/// Where the last word of a name starts, or its last brackets; 0 if it is all one word.
std::size_t last_word(std::string_view name) {
  return brackets_of(name).empty() ? name.find_last_of(" _/.") + 1 : name.size() - brackets_of(name).size();
}

}  // namespace

std::string_view brackets_of(std::string_view name) {
  if (!name.ends_with(')') && !name.ends_with(']')) return {};
  return name.substr(std::min(name.find_last_of("(["), name.size()));
}

std::optional<Meaning> meaning_of(std::string_view column_name) {
  constexpr std::size_t longest_name = 100;
  std::string_view name = trim(column_name);
  if (name.size() > longest_name) return std::nullopt;
  if (const std::optional<Meaning> meaning = look_up(name)) return meaning;
  if (!brackets_of(name).empty() || unit_after(name)) name = name.substr(0, last_word(name));
  if (const std::optional<Meaning> meaning = look_up(name)) return meaning;

  // Whatever stop_lat or Lat_WGS84 is of, it is a place, which acc_x need not be.
  name = name.substr(0, name.find_last_not_of(" _") + 1);
  for (const std::string_view word : {name.substr(last_word(name)), name.substr(0, name.find('_'))}) {
    const std::optional<Meaning> meaning = look_up(word);
    if (meaning && meaning->in_degrees && meaning->part == Part::position)
      return Meaning{Part::vague_position, meaning->axis, true};
  }
  return std::nullopt;
}

const Unit* unit_called(std::string_view text) {
  if (text.size() > 2 && (text[0] == '(' || text[0] == '[')) text = trim(text.substr(1, text.size() - 2));
  if (text.ends_with('.')) text.remove_suffix(1);
  for (const Unit& unit : known_units) {
    if (same_ignoring_case(text, unit.name)) return &unit;
    for (std::string_view rest = unit.other_names; !rest.empty();)
      if (const std::string word(take_word(rest)); is_one_of(text, {word, word + 's'})) return &unit;
  }
  return nullptr;
}

const Unit* unit_after(std::string_view column_name, const Unit* otherwise) {
  const Unit* const unit = unit_called(column_name.substr(last_word(column_name)));
  return unit && last_word(column_name) != 0 ? unit : otherwise;
}

}  // namespace abut::io
