// The usual spellings of the columns that hold geometry, and of their units.
#include <algorithm>
#include <functional>
#include <map>

#include "columns/ascii.hpp"
#include "columns/columns.hpp"

namespace abut::columns {
namespace {

using namespace ascii;
using Dictionary = std::map<std::string, Meaning, std::less<>>;
using Words = std::span<const std::string>;

/// Anything longer is prose.
constexpr std::size_t longest_name = 100;
constexpr std::size_t columns_of_a_box = 4;
/// A tag says whose box it is, as "ground truth" does. More words may well say something else of it.
constexpr std::size_t most_words_in_tag = 3;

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
    {"nmi", "", 1852},
    {"yd", "yard", 0.9144},
    {"ft", "foot feet", 0.3048},
    {"in", "inch inches", 0.0254},
    {"pt", "points", 0.0254 / 72},
    {"px", "pix pixel", 0},
    {"deg", "degree \xC2\xB0", 0},
    {"rad", "radian", 0},
});

/// An axis's name alone, with a corner's number, and with a word before or after it: min_x, xMin.
void add_axis(Dictionary& dictionary, const std::string& name, std::size_t axis, bool in_degrees) {
  const auto add = [&](Part part, std::string_view words) {
    while (!words.empty()) {
      const std::string word(take_word(words));
      dictionary.emplace(name + word, Meaning{part, axis, in_degrees});
      if (is_letter(word[0])) dictionary.emplace(word + name, Meaning{part, axis, in_degrees});
    }
  };
  add(Part::low, "min minimum lo low lower tl topleft ll");
  add(Part::high, "max maximum hi high upper br bottomright ur");
  add(Part::corner_0, "0");
  add(Part::corner_1, "1");
  add(Part::corner_2, "2");
  add(Part::corner_3, "3");
  add(Part::start, "start begin from");
  add(Part::end, "end to");
  add(Part::position, "pos position coord coordinate point loc location");
  add(Part::center, "c center centre centroid mid");
  add(Part::size, "size length");
  add(Part::half_size, "half halfsize halfextent");
  add(Part::delta, "d delta v vel velocity");
  dictionary.emplace(name, Meaning{Part::position, axis, in_degrees});
}

Dictionary make_dictionary() {
  Dictionary dictionary;
  for (const char* const name : {"x", "easting"}) add_axis(dictionary, name, 0, false);
  for (const char* const name : {"y", "northing"}) add_axis(dictionary, name, 1, false);
  add_axis(dictionary, "z", 2, false);
  for (const char* const name : {"lon", "lons", "lng", "long", "longitude", "longitudes"})
    add_axis(dictionary, name, 0, true);
  for (const char* const name : {"lat", "lats", "latitude", "latitudes"}) add_axis(dictionary, name, 1, true);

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
  add(Part::named_size, {"w width", "h height", "d depth"});
  add(Part::half_size, {"hx hw halfwidth", "hy hh halfheight", "hz hd halfdepth"});
  add(Part::radius, {"r rad radius"});
  add(Part::diameter, {"diameter diam dia"});
  add(Part::vague_radius, {"size extent major majoraxis semimajor sx scalex extentx dimx"});
  add(Part::length, {"l len length breadth"});
  add(Part::angle, {"angle ang rotation rotate rotated rot tilt theta phi yaw pitch roll heading bearing "
                    "azimuth orientation rx ry rz qx qy qz quaternion"});
  add(Part::list, {"bbox box boxes bounds boundingbox rect"});
  return dictionary;
}

bool is_known(const Meaning& meaning) { return meaning.part != Part::nothing; }

std::string joined(Words words) {
  std::string key;
  for (const std::string& word : words) key += word;
  return key;
}

Meaning look_up(std::string_view key) {
  static const Dictionary dictionary = make_dictionary();
  const auto found = dictionary.find(key);
  return found == dictionary.end() ? Meaning{} : found->second;
}

Meaning look_up_after_prefix(std::string_view key) {
  for (const std::string_view prefix :
       {"", "bbox", "box", "bb", "bounds", "boundingbox", "bndbox", "aabb", "rect", "decimal"})
    if (key.starts_with(prefix) && is_known(look_up(key.substr(prefix.size()))))
      return look_up(key.substr(prefix.size()));
  return {};
}

std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && byte(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && byte(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

/// The runs of letters and digits, in lower case. A capital starts a new one if a small letter is beside it,
/// as in xMin and GPSLatitude.
Names words_of(std::string_view name) {
  // Letters beyond ASCII are kept, so that "höhe" does not become "h" and "he".
  const auto is_part_of_word = [](char c) { return is_letter(c) || is_digit(c) || byte(c) >= 0x80; };
  const auto is_small = [](char c) { return is_letter(c) && c == to_lower(c); };
  Names words;
  char last = ' ';
  for (std::size_t i = 0; i < name.size(); ++i) {
    const char c = name[i], next = i + 1 < name.size() ? name[i + 1] : ' ';
    const bool is_hump = c != to_lower(c) && (is_small(last) || is_small(next));
    if (is_part_of_word(c) && (is_hump || !is_part_of_word(last))) words.emplace_back();
    if (is_part_of_word(c)) words.back() += to_lower(c);
    last = c;
  }
  return words;
}

struct ParsedName {
  Names words;       ///< without the unit
  std::string unit;  ///< as stated_unit returns it
};

ParsedName parse_name(std::string_view name) {
  name = without_blanks(name);
  if (name.size() > longest_name) return {};
  ParsedName parsed{words_of(name), ""};
  // In "x (min)" and "xMin" the last word is no unit.
  if (parsed.words.size() < 2 || is_known(look_up_after_prefix(joined(parsed.words)))) return parsed;

  const std::size_t bracket = name.find_last_of("([");
  if (bracket != std::string_view::npos && (name.ends_with(')') || name.ends_with(']'))) {
    const std::string_view inside = without_blanks(name.substr(bracket + 1, name.size() - bracket - 2));
    // In "x (lat)" the brackets hold no unit, but say what x really is.
    if (look_up(joined(words_of(inside))).in_degrees &&
        is_known(look_up(joined(words_of(name.substr(0, bracket))))))
      return {words_of(inside), ""};
    parsed = {words_of(name.substr(0, bracket)), std::string(inside)};
    std::ranges::transform(parsed.unit, parsed.unit.begin(), to_lower);
  } else if (unit_called(parsed.words.back())) {
    parsed.unit = parsed.words.back();
    parsed.words.pop_back();
  }
  if (const Unit* const unit = unit_called(parsed.unit)) parsed.unit = unit->name;
  return parsed;
}

Meaning meaning_of_words(const Names& words) {
  if (words.empty()) return {};
  if (const Meaning whole = look_up_after_prefix(joined(words)); is_known(whole)) return whole;
  // Whatever stop_lat or Lat_WGS84 is of, it is a place, which acc_x need not be.
  for (const Meaning word : {look_up(words.back()), look_up(words.front())})
    if (word.in_degrees && word.part == Part::position) return {Part::vague_position, word.axis, true};
  for (const std::string& word : words) {
    if (look_up(word).part == Part::angle) return {Part::angle};
    if (word.starts_with("radius") || word.starts_with("diameter") || is_one_of(word, {"radii", "buffer"}))
      return {Part::vague_radius};
  }
  return {};
}

/// As x0, x1, x2, x3 do, which name no axes.
bool only_count_columns(const Names& keys) {
  if (keys.empty() || !(keys[0].ends_with('0') || keys[0].ends_with('1'))) return false;
  const std::string stem = keys[0].substr(0, keys[0].size() - 1);
  std::size_t number = keys[0].ends_with('1');
  return std::ranges::all_of(keys, [&](const auto& key) { return key == stem + std::to_string(number++); });
}

/// One letter says little, so w, s, e, n and l, t, r, b count only where they are all the columns.
void spell_out_initials(std::vector<Names>& words, const Names& keys) {
  using Sides = std::array<std::string_view, 4>;
  for (const Sides& sides : {Sides{"west", "south", "east", "north"}, {"left", "top", "right", "bottom"}}) {
    const auto column_of = [&](std::string_view side) { return std::ranges::find(keys, side.substr(0, 1)); };
    if (keys.size() != sides.size() || std::ranges::count(sides, keys.end(), column_of) != 0) continue;
    for (const std::string_view side : sides) words[column_of(side) - keys.begin()] = {std::string(side)};
  }
}

/// Finds the one box whose columns all have the same words before or after, as gt_xmin and gt_ymin do.
void find_tagged_box(const std::vector<Names>& words, std::vector<Meaning>& meanings) {
  std::map<std::string, std::map<std::size_t, Meaning>> by_tag;
  for (std::size_t column = 0; column < words.size(); ++column)
    for (std::size_t cut = 1; cut < words[column].size(); ++cut) {
      const std::string head = joined(Words(words[column]).first(cut));
      const std::string tail = joined(Words(words[column]).subspan(cut));
      if (cut <= most_words_in_tag && is_known(look_up(tail))) by_tag[head][column] = look_up(tail);
      if (words[column].size() - cut <= most_words_in_tag && is_known(look_up(head)))
        by_tag[tail][column] = look_up(head);
    }
  std::erase_if(by_tag, [](const auto& tag) { return tag.second.size() < columns_of_a_box; });
  if (by_tag.size() != 1) return;
  for (Meaning& meaning : meanings)
    if (meaning.part != Part::angle) meaning = {};
  for (const auto& [column, meaning] : by_tag.begin()->second) meanings[column] = meaning;
}

}  // namespace

const Unit* unit_called(std::string_view text) {
  if (text.size() > 2 && (text[0] == '(' || text[0] == '['))
    text = without_blanks(text.substr(1, text.size() - 2));
  if (text.ends_with('.')) text.remove_suffix(1);
  const std::string_view singular =
      text.substr(0, text.size() - (text.ends_with('s') || text.ends_with('S')));
  for (const Unit& unit : known_units) {
    if (same_ignoring_case(text, unit.name)) return &unit;
    for (std::string_view rest = unit.other_names; !rest.empty();)
      if (is_one_of(take_word(rest), {text, singular})) return &unit;
  }
  return nullptr;
}

std::string stated_unit(std::string_view name) { return parse_name(name).unit; }

Meaning meaning_of(std::string_view name) { return meaning_of_words(parse_name(name).words); }

std::vector<Meaning> meanings_of(std::span<const std::string> names) {
  std::vector<Names> words(names.size());
  Names keys(names.size());
  std::vector<Meaning> meanings(names.size());
  for (std::size_t column = 0; column < names.size(); ++column)
    keys[column] = joined(words[column] = parse_name(names[column]).words);
  if (only_count_columns(keys)) return meanings;
  spell_out_initials(words, keys);

  const auto has = [&](std::string_view key) { return std::ranges::find(keys, key) != keys.end(); };
  const bool r_is_red = has("g") && has("b"), w_is_a_velocity = has("u") && has("v") && !has("h");
  for (std::size_t column = 0; column < names.size(); ++column)
    if (!(r_is_red && keys[column] == "r") && !(w_is_a_velocity && keys[column] == "w"))
      meanings[column] = meaning_of_words(words[column]);

  // A size may be that of the image, so only a place rules out a tagged box.
  const auto is_place = [](const Meaning& m) { return is_known(m) && m.part <= Part::center; };
  if (std::ranges::none_of(meanings, is_place)) find_tagged_box(words, meanings);
  return meanings;
}

}  // namespace abut::columns
