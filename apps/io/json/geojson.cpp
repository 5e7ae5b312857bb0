// GeoJSON (RFC 7946): a box for each feature. An object's members may come in any order, so its "type" is
// checked against them only when it closes.
#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "io/extent.hpp"
#include "io/foreign.hpp"
#include "io/formats.hpp"
#include "io/json/events.hpp"
#include "io/recorder.hpp"
#include "io/table/numbers.hpp"
#include "io/text.hpp"

namespace abut::io {
namespace {

/// What a JSON value is to GeoJSON.
enum class Role {
  ignored,
  record,  // a feature, or a bare geometry; at the top, it may turn out to be a collection of them
  features,
  geometry,
  geometries,
  coordinates,
  properties,
  property,
  type,
  id,
  crs,  // and all that is within it
};

struct GeometryType {
  std::string_view name;
  std::size_t depth;  // of the arrays around each number
};
constexpr std::array<GeometryType, 6> geometry_types = {{{"Point", 1},
                                                         {"MultiPoint", 2},
                                                         {"LineString", 2},
                                                         {"MultiLineString", 3},
                                                         {"Polygon", 3},
                                                         {"MultiPolygon", 4}}};

/// A property that the user asked for, matched exactly or else in any letter case.
struct Wanted {
  std::string name;
  bool seen = false;
};

struct Label {
  std::string text;
  int rank = 0;

  void offer(std::string_view value, int how_well) {
    if (how_well <= rank || value.empty()) return;
    text = value;
    rank = how_well;
  }
};

/// An open feature, collection or geometry.
struct Object {
  std::size_t line = 0;
  std::string type{};
  Extent extent{};
  std::size_t coordinate_depth = 0;
  Role content = Role::ignored;  // which of features, geometry, geometries and coordinates it has
  Label named_id{}, default_id{}, group{};
};

class GeoJsonReader final : public JsonHandler {
public:
  GeoJsonReader(Input& input, const ReadOptions& options)
      : input_(input),
        options_(options),
        recorder_(input, options),
        id_{options.id},
        group_{options.group_by} {}

  Dataset read() {
    if (options_.dimensions == 3) recorder_.shapes<Box<3, double>>();
    try {
      parse_json(input_, *this);
    } catch (const ReadError& error) {
      // A line number is no help in a file that is all on one line.
      if (std::ranges::count(open_, Role::features) == 0) throw;
      throw ReadError(fmt::format("{} (at feature {}, counting from 0)", error.what(), recorder_.records()));
    }
    if (options_.id_required) require_seen(id_);
    require_seen(group_);
    note_what_is_global();
    return recorder_.finish();
  }

  void key(std::string_view name) override {
    if (open_.back() == Role::ignored) return;
    key_ = name;
    if (open_.back() == Role::crs) return;
    member_ = open_.back() == Role::properties ? Role::property : role_of_member();
  }

  void open(bool is_object) override {
    Role role = role_of_next();
    if (role == Role::record && open_.empty() && !is_object) role = Role::features;
    if (role == Role::property && (rank(id_) != 0 || rank(group_) != 0))
      input_.fail(fmt::format("the property {} is not a string or a number", in_quotes(key_)));
    if (role == Role::property || role == Role::id || (role == Role::properties && !is_object))
      role = Role::ignored;

    const bool wants_object = role == Role::record || role == Role::geometry || role == Role::properties;
    if (role == Role::type || (role != Role::ignored && role != Role::crs && is_object != wants_object))
      reject(role, is_object ? "an object" : "an array");
    if (role == Role::record || role == Role::geometry) objects_.push_back({input_.line()});
    if (role == Role::coordinates) open_coordinates();
    open_.push_back(role);
  }

  void close() override {
    const Role role = open_.back();
    open_.pop_back();
    if (role == Role::coordinates) close_coordinates();
    if (role == Role::record || role == Role::geometry) close_object(role);
  }

  void scalar(const JsonScalar& value) override {
    const Role role = role_of_next();
    const bool is_null = value.kind == JsonScalar::Kind::null;
    if (role == Role::coordinates && depth_ > 0 && value.kind == JsonScalar::Kind::number)
      return add_coordinate(value.text);
    if (role == Role::property) return offer_label(value.is_missing() ? "" : value.text, 2);
    if (role == Role::id) return offer_label(value.is_missing() ? "" : value.text, 0);
    if (role == Role::crs)
      return is_one_of(key_, {"crs", "name", "code", "href"}) && !is_null ? set_crs(value.text) : void();
    if (role == Role::type) {
      objects_.back().type = trim(value.text);
      return;
    }
    if (role == Role::ignored || role == Role::properties) return;
    if (is_null && (role == Role::geometry || (role == Role::coordinates && depth_ == 0))) return;
    reject(role, is_null ? "null" : in_quotes(value.text));
  }

private:
  [[nodiscard]] Role role_of_next() const {
    if (open_.empty() || open_.back() == Role::features) return Role::record;
    if (open_.back() == Role::geometries) return Role::geometry;
    if (open_.back() == Role::coordinates || open_.back() == Role::crs || open_.back() == Role::ignored)
      return open_.back();
    return member_;
  }

  Role role_of_member() {
    const bool in_record = open_.back() == Role::record;
    if (key_ == "type") return Role::type;
    if (key_ == "crs") return Role::crs;
    if (key_ == "coordinates") return set_content(Role::coordinates);
    if (key_ == "geometries") return set_content(Role::geometries);
    if (in_record && key_ == "geometry") return set_content(Role::geometry);
    if (in_record && key_ == "features") return set_content(Role::features);
    if (in_record && key_ == "properties") return Role::properties;
    return in_record && key_ == "id" ? Role::id : Role::ignored;
  }

  Role set_content(Role role) {
    if (std::exchange(objects_.back().content, role) != Role::ignored)
      input_.fail(R"(an object may have only one "features", "geometry", "geometries" or "coordinates")");
    return role;
  }

  [[noreturn]] void reject(Role role, std::string_view found) const {
    const char* const wanted = role == Role::record        ? "a GeoJSON feature"
                               : role == Role::geometry    ? "a geometry or null"
                               : role == Role::type        ? "the name of a type"
                               : role != Role::coordinates ? "an array"
                               : depth_ == 0               ? "an array of coordinates"
                                                           : "a coordinate";
    input_.fail(fmt::format("expected {}, but found {}", wanted, found));
  }

  /// How well the current key matches: 2 exactly, 1 in another letter case, or 0.
  [[nodiscard]] int rank(const Wanted& wanted) const {
    if (wanted.name.empty()) return 0;
    return key_ == wanted.name ? 2 : same_ignoring_case(key_, wanted.name) ? 1 : 0;
  }

  /// `bonus` puts a property ahead of the feature's own "id" member.
  void offer_label(std::string_view text, int bonus) {
    Object& record = objects_.back();
    if (recorder_.records() == 0 && first_keys_.size() < 100) first_keys_.push_back(key_);
    const auto offer = [&](Wanted& wanted, Label& label) {
      if (rank(wanted) == 0) return;
      wanted.seen = true;
      label.offer(text, rank(wanted) + bonus);
    };
    offer(id_, record.named_id);
    offer(default_id_, record.default_id);
    offer(group_, record.group);
  }

  void require_seen(const Wanted& wanted) const {
    if (wanted.name.empty() || wanted.seen || recorder_.records() == 0) return;
    input_.fail_at(0, fmt::format("no feature has the property {}; the first has {}", in_quotes(wanted.name),
                                  first_keys_.empty() ? "none" : in_quotes(first_keys_)));
  }

  /// Systems are named in many ways: EPSG:3857, urn:ogc:def:crs:EPSG::3857, .../EPSG/0/3857, or just 3857.
  void set_crs(std::string_view name) {
    const std::string_view code = name.substr(name.find_last_of(":/") + 1);
    const bool is_epsg = is_number(code) && (code == name || name.find("EPSG") != std::string_view::npos ||
                                             name.starts_with("epsg"));
    const std::string crs = is_one_of(code, {"CRS84", "CRS84h", "4326", "4979"})
                                ? std::string(longitude_and_latitude)
                            : is_epsg ? "EPSG:" + printable(code, 20)
                                      : in_quotes(name);
    std::string& known = recorder_.dataset().crs;
    if (known.empty()) known = crs;
    if (known != crs)
      recorder_.tally(
          "crs", input_.line(),
          fmt::format("this is in {}, but what came before is in {}; nothing is reprojected", crs, known));
  }

  /// A file that states no system may still be of a plane, which large coordinates show.
  void note_what_is_global() {
    const Box<2, double> all = whole_extent_.box<2>();
    constexpr double slack = 1;  // rounding takes many a map a little beyond the poles
    const bool fits_globe =
        std::max(-all.min[0], all.max[0]) <= 180 + slack && std::max(-all.min[1], all.max[1]) <= 90 + slack;
    if (!fits_globe || whole_extent_.empty()) return;
    if (recorder_.dataset().crs.empty()) recorder_.dataset().crs = longitude_and_latitude;
    if (recorder_.dataset().crs == longitude_and_latitude) recorder_.dataset().unit = "deg";
    if (wide_features_ != 0)
      recorder_.note(
          first_wide_line_,
          fmt::format("a feature's box spans the globe, or over half of it, and pairs with all in between; "
                      "if it crosses the antimeridian, make a feature of each side ({} in all)",
                      wide_features_));
  }

  void open_coordinates() {
    if (numbers_ != 0) input_.fail("a position may hold only numbers, but this holds an array");
    ++depth_;
  }

  void add_coordinate(std::string_view text) {
    const std::optional<double> value = parse_plain_number(text, '.');
    if (!value || std::isinf(*value))
      input_.fail(fmt::format("the coordinate {} is not finite", in_quotes(text)));
    std::size_t& depth = objects_.back().coordinate_depth;
    if (depth != 0 && depth != depth_) input_.fail("the coordinates are nested unevenly");
    depth = depth_;
    if (numbers_ < position_.size()) position_[numbers_] = *value;
    ++numbers_;
  }

  void close_coordinates() {
    --depth_;
    const std::size_t numbers = std::exchange(numbers_, 0);
    if (numbers == 0) return;
    if (numbers == 1) input_.fail("a position needs two numbers, and this has one");
    if (std::isnan(position_[0]) && std::isnan(position_[1]) && depth_ == 0) return;  // an empty point
    const std::size_t used = options_.dimensions == 3 ? std::min<std::size_t>(numbers, 3) : 2;
    if (std::any_of(position_.begin(), position_.begin() + used, [](double x) { return std::isnan(x); }))
      input_.fail("a coordinate is NaN");
    if (numbers == 2 && options_.dimensions == 3)
      input_.fail("the position has no altitude, which --dim 3 needs");
    if (numbers > 2 && options_.dimensions == 0 && position_[2] != 0 && !std::exchange(has_altitudes_, true))
      recorder_.note(input_.line(), "altitudes are ignored; --dim 3 uses them");
    objects_.back().extent.add(position_);
  }

  void close_object(Role role) {
    const Object object = std::move(objects_.back());
    objects_.pop_back();
    check_type(object, role);
    if (role == Role::geometry) return objects_.back().extent.add(object.extent);
    if (object.content == Role::features) return;

    if (object.extent.empty()) return recorder_.add_without_geometry();
    whole_extent_.add(object.extent);
    const Box<2, double> flat = object.extent.box<2>();
    if (flat.max[0] - flat.min[0] > 180 && wide_features_++ == 0) first_wide_line_ = object.line;

    const std::string& id = (object.named_id.text.empty() ? object.default_id : object.named_id).text;
    if (object.named_id.text.empty() && !id.empty() && !id_.name.empty() && options_.id_required)
      recorder_.tally("unnamed", object.line,
                      fmt::format("a feature without {} is named by its id", in_quotes(id_.name)));
    if (options_.dimensions == 3)
      recorder_.add(object.extent.box<3>(), id, object.group.text);
    else
      recorder_.add(flat, id, object.group.text);
  }

  void check_type(const Object& object, Role role) const {
    const auto require = [&](Role content, std::string_view member) {
      if (object.content != content)
        input_.fail_at(object.line, fmt::format("a {} needs \"{}\"", object.type, member));
    };
    const auto is = [&](std::string_view type) { return same_ignoring_case(object.type, type); };

    if (role == Role::record && is("FeatureCollection")) return require(Role::features, "features");
    if (role == Role::record && is("Feature")) {
      if (object.content != Role::ignored) require(Role::geometry, "geometry");
      return;
    }
    if (is("Topology")) input_.fail_at(0, advice_on(topojson, input_.name()));
    if (is("GeometryCollection")) return require(Role::geometries, "geometries");

    const auto type = std::ranges::find_if(geometry_types, is, &GeometryType::name);
    if (object.type.empty()) input_.fail_at(object.line, "the object has no \"type\", so it is not GeoJSON");
    if (type == geometry_types.end())
      input_.fail_at(object.line, fmt::format("{} is not a GeoJSON {}", in_quotes(object.type),
                                              role == Role::record ? "type" : "geometry"));
    require(Role::coordinates, "coordinates");
    if (object.coordinate_depth != 0 && object.coordinate_depth != type->depth)
      input_.fail_at(object.line, fmt::format("a {}'s coordinates are nested {} deep, but these are {} deep",
                                              type->name, type->depth, object.coordinate_depth));
  }

  Input& input_;
  const ReadOptions& options_;
  Recorder recorder_;
  Wanted id_, group_, default_id_{"id"};
  std::vector<std::string> first_keys_;  // to suggest when a wanted one is missing

  std::vector<Role> open_;  // of every open array and object
  std::vector<Object> objects_;
  std::string key_;
  Role member_ = Role::ignored;  // of the value after `key_`

  std::size_t depth_ = 0, numbers_ = 0;  // within "coordinates": open arrays, and numbers in the innermost
  Point position_{};

  Extent whole_extent_;
  std::size_t wide_features_ = 0, first_wide_line_ = 0;
  bool has_altitudes_ = false;
};

}  // namespace

bool looks_like_json(std::string_view text) {
  text = trim(text);
  while (text.starts_with("//")) {
    take_line(text);
    text = trim(text);
  }
  if (text.starts_with("/*")) text = trim(text.substr(std::min(text.find("*/"), text.size() - 2) + 2));
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  // A table's title may be in brackets too.
  const std::string_view rest = trim(text.substr(1));
  return rest.empty() || std::string_view("\"'{}[]/").find(rest.front()) != std::string_view::npos;
}

Dataset read_geojson(Input& input, const ReadOptions& options) {
  return GeoJsonReader(input, options).read();
}

}  // namespace abut::io
