// Longitudes and latitudes: lengths over the Earth, the wrap at 180 degrees, and files in different systems.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "cli/shell.hpp"
#include "cli/space.hpp"
#include "scenes/random.hpp"

namespace abut::testing {
namespace {

class Globe : public Shell {
protected:
  /// A feature for each pair of a type and its coordinates, named by its number.
  void write_map(const std::string& name,
                 std::initializer_list<std::pair<const char*, const char*>> geometries,
                 const std::string& crs = "") const {
    std::string text = R"({"type":"FeatureCollection","features":[)";
    for (const auto& [type, coordinates] : geometries)
      text += fmt::format(R"({{"type":"Feature","geometry":{{"type":"{}","coordinates":{}}}}},)", type,
                          coordinates);
    text.back() = ']';
    if (!crs.empty()) text += R"(,"crs":{"type":"name","properties":{"name":")" + crs + "\"}}";
    write(name, text + '}');
  }

  /// In the last column of the first pair.
  [[nodiscard]] double distance(const std::string& arguments) const {
    const std::string lines = pairs(arguments + " --with distance");
    return std::stod(lines.substr(lines.rfind(',', lines.find('\n')) + 1));
  }
};

constexpr double metres_per_degree = 6'371'008.8 * std::numbers::pi / 180;

TEST_F(Globe, NeedsAUnitForEveryLength) {
  write("places.csv",
        "id,lon,lat,radius\na,13.40,52.52,500\nb,13.41,52.52,500\nc,151.21,-33.87,500\nd,179.999,0,500\ne,-"
        "179.999,0,500\n");
  write_map("places.json",
            {{"Point", "[13.40,52.52]"}, {"Point", "[13.41,52.52]"}, {"Point", "[151.21,-33.87]"}});
  EXPECT_TRUE(refuses("places.csv", "--unit m"));
  EXPECT_EQ(pairs("places.csv --unit m"), "a,b\nd,e\n");
  EXPECT_EQ(out("abut pairs places.csv --unit deg --count"), "10\n");
  for (const std::string flag : {" --radius", " --margin"}) {
    EXPECT_TRUE(refuses("places.json" + flag + " 500", "--unit m"));
    EXPECT_EQ(pairs("places.json" + flag + " 500 --unit m"), "0,1\n");
    EXPECT_EQ(pairs("places.json" + flag + " 0.3 --unit km"), "");
    EXPECT_EQ(pairs("places.json" + flag + " 500 --flat"), "0,1\n0,2\n1,2\n");
    EXPECT_EQ(pairs("places.csv --columns lon,lat" + flag + " 200 --unit m"), "d,e\n");
  }
  write("km.csv", "lat,lon,radius_km\n0,0,60\n0,1,60\n0,3,60\n");
  EXPECT_EQ(pairs("km.csv"), "0,1\n");
  EXPECT_TRUE(refuses("km.csv --margin 5", "--margin needs a unit"));
}

TEST_F(Globe, IsKnownByOtherSpellings) {
  for (const std::string header :
       {"x (lon),y (lat)", "Y [Longitude],X [Latitude]", "GPSLongitude,GPSLatitude", "lons,lats"}) {
    write("places.csv", header + ",r\n13.40,52.52,500\n13.41,52.52,500\n151.21,-33.87,500\n");
    EXPECT_TRUE(refuses("places.csv", "--unit m")) << header;
    EXPECT_EQ(pairs("places.csv --unit m"), "0,1\n") << header;
  }
}

TEST_F(Globe, TakesNoNauticalMileForANanometre) {
  write("ships.csv", "lon,lat,radius_nm\n0,0,31\n0,1,31\n");
  for (const std::string flags : {"", " --unit km", " --columns lon,lat --radius 31 --unit nm"})
    EXPECT_TRUE(refuses("ships.csv" + flags, "nautical miles"));
  EXPECT_EQ(pairs("ships.csv --columns lon,lat,r_nmi=radius_nm"), "0,1\n");
}

TEST_F(Globe, IsNotFlattenedByOneBadPosition) {
  write_map("map.json", {{"Point", "[1,2]"}, {"Point", "[100,2]"}, {"Point", "[-9999,-9999]"}});
  for (const std::string unit : {"", " --unit m"})
    EXPECT_TRUE(refuses("map.json --radius 500" + unit, "\"2\" lies off the globe"));
  EXPECT_EQ(pairs("map.json --radius 500 --flat"), "0,1\n");
}

TEST_F(Globe, TakesNoUnitForAProjectionOnTrust) {
  write_map("feet.json", {{"Point", "[1000,2000]"}, {"Point", "[1100,2000]"}}, "EPSG:2263");
  write_map("metres.json", {{"Point", "[1000,2000]"}, {"Point", "[1100,2000]"}}, "EPSG:27700");
  EXPECT_TRUE(refuses("feet.json --radius 20 --unit m", "leave out --unit"));
  EXPECT_TRUE(refuses("metres.json --radius 60 --unit ft", "leave out --unit"));
  EXPECT_EQ(pairs("feet.json --radius 60"), "0,1\n");
  EXPECT_EQ(pairs("metres.json --radius 60 --unit m"), "0,1\n");
}

TEST_F(Globe, MeasuresAlongGreatCircles) {
  write("poles.csv", "lon,lat\n0,89.5\n180,89.5\n");
  EXPECT_NEAR(distance("poles.csv --radius 60 --unit km"), metres_per_degree / 1000, 1e-9);
  write("seam.csv", "lon,lat\n179.5,0\n-179.5,0\n");
  EXPECT_NEAR(distance("seam.csv --radius 60000 --unit m"), metres_per_degree, 1e-6);
  EXPECT_EQ(distance("seam.csv --radius 1 --unit deg"), 1);
  write("antipodes.csv", "lon,lat\n10,20\n-170,-20\n");
  EXPECT_NEAR(distance("antipodes.csv --radius 1e9 --unit m"), 180 * metres_per_degree, 1e-6);
  write("twins.csv", "lon,lat\n10,90\n77,90\n180,5\n-180,5\n350.1,7\n-9.9,7\n");
  EXPECT_EQ(pairs("twins.csv --radius 0 --unit m --with distance"), "0,1,0\n2,3,0\n4,5,0\n");
}

TEST_F(Globe, RefusesWhatCannotBeDoneInMetres) {
  write("places.csv", "lon,lat\n1,2\n");
  write("zones.csv", "min_lon,min_lat,max_lon,max_lat\n0,0,5,5\n");
  write("high.csv", "lon,lat,z\n1,2,3\n");
  write("swapped.csv", "id,lon,lat\nSydney,-33.87,151.21\n");
  EXPECT_EQ(pairs("zones.csv places.csv --unit m"), "0,0\n");
  EXPECT_TRUE(refuses("zones.csv --margin 1 --unit m", "only points can be paired by a distance in m"));
  EXPECT_TRUE(refuses("zones.csv places.csv --radius 1 --unit m", "only points"));
  EXPECT_TRUE(refuses("high.csv --radius 1 --unit m", "--dim 2"));
  EXPECT_TRUE(refuses("places.csv --radius 1 --unit m --period 360,0", "--period"));
  EXPECT_TRUE(refuses("places.csv --radius 1 --unit m --with iou", "--with iou"));
  EXPECT_TRUE(refuses("swapped.csv --radius 1 --unit m", "the latitude of \"Sydney\" is 151.21"));
  EXPECT_TRUE(fails("abut compare places.csv --radius 1 --unit m", 1, "--unit deg"));
}

TEST_F(Globe, WrapsAt180Degrees) {
  write_map(
      "cut.json",
      {{"MultiPolygon",
        "[[[[177,-20],[180,-20],[180,-16],[177,-20]]],[[[-180,-20],[-178,-20],[-180,-16],[-180,-20]]]]"},
       {"Point", "[31,-17.8]"},
       {"Point", "[-179,-18]"}});
  EXPECT_EQ(pairs("cut.json"), "0,2\n");
  EXPECT_EQ(pairs("cut.json --flat"), "0,1\n0,2\n");
  EXPECT_EQ(pairs("cut.json --period 360,0"), "0,2,1,0\n");
  write_map("both.json", {{"LineString", "[[179,0],[180,0]]"}, {"Point", "[-180,0]"}});
  EXPECT_EQ(pairs("both.json"), "0,1\n");
  write("zones.csv", "west,south,east,north\n170,0,-170,1\n-175,0,-174,1\n0,0,1,1\n185,0,186,1\n");
  EXPECT_EQ(pairs("zones.csv"), "0,1\n0,3\n1,3\n");
  EXPECT_EQ(pairs("zones.csv --with iou"), "0,1,0.05\n0,3,0.05\n1,3,1\n");

  write_map("uncut.json", {{"LineString", "[[170,0],[-170,0]]"}, {"Point", "[0,0]"}, {"Point", "[175,0]"}});
  EXPECT_TRUE(refuses("uncut.json", "--edges shortest"));
  EXPECT_EQ(pairs("uncut.json --edges shortest"), "0,2\n");
  EXPECT_EQ(pairs("uncut.json --edges straight"), "0,1\n");
}

TEST_F(Globe, MeetsNoOtherSystem) {
  write_map("degrees.json", {{"Polygon", "[[[13,52],[14,52],[14,53],[13,52]]]"}});
  write_map("mercator.json", {{"Point", "[1502813,6891041]"}}, "urn:ogc:def:crs:EPSG::3857");
  write("metres.csv", "x_m,y_m\n13.5,52.5\n");
  write("pixels.csv", "x_px,y_px\n13.5,52.5\n");
  write("far.csv", "x,y\n1502813,6891041\n");
  write("plain.csv", "x,y\n13.5,52.5\n");
  write("circles.csv", "x,y,r\n13.5,52.5,500\n");
  EXPECT_TRUE(refuses("degrees.json mercator.json", "mercator.json is in EPSG:3857"));
  EXPECT_TRUE(refuses("metres.csv degrees.json", "metres.csv is in m"));
  EXPECT_TRUE(refuses("degrees.json pixels.csv", "pixels.csv is in px"));
  EXPECT_TRUE(refuses("metres.csv pixels.csv", "neither can be turned into the other"));
  EXPECT_TRUE(refuses("degrees.json far.csv", "far.csv has coordinates beyond"));
  EXPECT_TRUE(refuses("degrees.json circles.csv", "the radius in circles.csv needs a unit"));
  EXPECT_EQ(pairs("degrees.json plain.csv"), "0,0\n");
  EXPECT_EQ(pairs("mercator.json far.csv"), "0,0\n");
  EXPECT_EQ(pairs("degrees.json metres.csv --flat"), "0,0\n");
}

/// Checks the count, and the sorted pairs in small portions, against a double loop.
template <class Shape, class Make, class Meet>
void check_search(const char* unit, Make& make, Meet& meet, bool two_files, bool touching, double margin) {
  std::array<std::vector<Shape>, 2> shapes;
  std::array<io::Dataset, 2> files;
  for (const std::size_t file : {0, 1}) {
    files[file].groups.resize(1);
    for (std::size_t i = 0; i < 120; ++i) {
      shapes[file].push_back(make());
      files[file].groups[0].push_back(i % 2 == 0 ? "even" : "odd");
    }
    files[file].shapes = shapes[file];
    files[file].in_degrees = true;
    files[file].unit = unit;
  }
  std::vector<Pair> expected, found;
  for (std::uint32_t a = 0; a < shapes[0].size(); ++a)
    for (std::uint32_t b = two_files ? a % 2 : a + 2; b < shapes[0].size(); b += 2)
      if (meet(shapes[0][a], shapes[two_files][b], 2 * margin, touching)) expected.push_back({a, b});

  cli::PairsCommand command;
  if (two_files) command.file2 = "second";
  command.read.unit = unit;
  command.read.group_by = {"parity"};
  command.search.touching = touching;
  command.search.margin = margin;
  const cli::Space space = cli::settle_space(command, files[0], files[two_files]);
  const io::Dataset* const second = two_files ? &files[1] : nullptr;
  const auto search =
      cli::search_in(space, files[0], second, cli::label_shapes(command, files[0], second), command.search);
  cli::stream_sorted(*search, 100, [&](std::span<const Pair> pairs) {
    found.insert(found.end(), pairs.begin(), pairs.end());
  });
  EXPECT_GT(expected.size(), 100U);
  EXPECT_EQ(search->count(), expected.size());
  EXPECT_EQ(found, expected) << two_files << touching << margin;
}

template <class Shape, class Make, class Meet>
void check_globe(const char* unit, Make make, Meet meet) {
  for (const bool two_files : {false, true})
    for (const bool touching : {false, true})
      for (const double margin : {0.0, 3.0})
        check_search<Shape>(unit, make, meet, two_files, touching, margin);
}

TEST(GlobeSearch, OfBoxesMatchesTheDoubleLoop) {
  using Zone = Box<2, double>;
  scenes::Random random(1);
  const auto tens = [&](std::size_t below) { return 10.0 * static_cast<double>(random.below(below)); };
  const auto make = [&] {
    const double west = tens(55) - 180, south = tens(9);
    return Zone{{west, south}, {west + tens(random.below(4) == 0 ? 40 : 4), south + tens(3)}};
  };
  check_globe<Zone>("deg", make, [](const Zone& a, const Zone& b, double reach, bool touching) {
    const auto meet_on = [&](std::size_t d, double shift) {
      const double gap = std::max(a.min[d] - b.max[d] - shift, b.min[d] + shift - a.max[d]);
      return touching ? gap <= reach : gap < reach;
    };
    return meet_on(1, 0) && std::ranges::any_of(std::array{-2, -1, 0, 1, 2},
                                                [&](int turns) { return meet_on(0, 360 * turns); });
  });
}

TEST(GlobeSearch, OfPlacesMatchesTheHaversine) {
  using Place = Sphere<2, double>;
  scenes::Random random(2);
  const auto make = [&] {
    return Place{{540.0 * random.unit() - 180, 180.0 * random.unit() - 90},
                 12'000 * std::pow(random.unit(), 4.0)};
  };
  check_globe<Place>("km", make, [](const Place& a, const Place& b, double reach, bool /*touching*/) {
    constexpr double radian = std::numbers::pi / 180;
    const auto haversine = [&](std::size_t d) {
      return (1 - std::cos((a.center[d] - b.center[d]) * radian)) / 2;
    };
    const double h =
        haversine(1) + std::cos(a.center[1] * radian) * std::cos(b.center[1] * radian) * haversine(0);
    return 2 * 6371.0088 * std::asin(std::sqrt(h)) <= a.radius + b.radius + reach;
  });
}

}  // namespace
}  // namespace abut::testing
