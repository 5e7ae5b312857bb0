// OBJ, GeoJSON, COCO, telling formats apart, and the limits.
#include <algorithm>
#include <string>

#include "io/formats.hpp"
#include "io/reading.hpp"

namespace abut::io {
namespace {

constexpr const char* vertices = "v 0 0 0\nv 1 0 0 1\nv 0 2 0 0.5 0.5 0.5\nv 0 0 -3e0\n";

std::string mesh(const char* faces) { return std::string(vertices) + faces; }

std::string feature(const std::string& geometry, const std::string& members = R"("properties":null)") {
  return R"({"type":"Feature",)" + members + R"(,"geometry":)" + geometry + "}";
}

std::string collection(const Strings& features) {
  std::string text = R"({"type":"FeatureCollection","features":[)";
  for (const std::string& item : features) text.append(text.ends_with('[') ? "\n" : ",\n").append(item);
  return text + "\n]}";
}

constexpr const char* point = R"({"type":"Point","coordinates":[1,2]})";

TEST(Obj, GivesABoxForEachFace) {
  const Box<3, double> flat{{0, 0, 0}, {1, 2, 0}}, all{{0, 0, -3}, {1, 2, 0}};
  for (const char* const face : {"f 1 2 3", "f 1/9 2/9 3/9\n", "vn 0 0 1\nf 1//1 2//1 3/1/1 # top\r\n",
                                 "\tf -4  -3\t-2", "f 1 \\\n 2 \\\r\n3\n", "l 1 4\nf 1 2 3"})
    EXPECT_EQ(read_as<Boxes3>(mesh(face)), Boxes3{flat}) << face;
  EXPECT_EQ(read_as<Boxes3>(mesh("f 1 2 3 4\nf -4 -3 -2\nv 9 9 9\n")), (Boxes3{all, flat}));
  EXPECT_EQ(read_as<Boxes3>("f 1 2 3\n" + mesh("")), Boxes3{flat});
  EXPECT_EQ(read_as<Boxes2>(mesh("f 1 2 4"), {.dimensions = 2}), (Boxes2{{{0, 0}, {1, 0}}}));
}

TEST(Obj, NamesFacesByObjectGroupOrMaterial) {
  const std::string text = mesh("o left arm\nusemtl tin\nf 1 2 3\no head\nf 1 2 3");
  EXPECT_EQ(names_in(read(text)), (Strings{"0", "1"}));
  EXPECT_EQ(names_in(read(text, {.id = "object"})), (Strings{"left arm", "head"}));
  EXPECT_EQ(read(text, {.group_by = {"material"}}).groups[0][1], "tin");
  EXPECT_TRUE(fails(text, "no property \"name\"", {.id = "name"}));
}

TEST(Obj, KeepsAHashInAName) {
  const std::string text =
      mesh("o Cube#1\nf 1 2 3\no Cube #2\nf 1 2 3#x\no Cube # 3\nf 1 2 3\no Cube # the last\nf 1 2 3");
  EXPECT_EQ(names_in(read(text, {.id = "object"})), (Strings{"Cube#1", "Cube #2", "Cube # 3", "Cube"}));
  EXPECT_EQ(read(mesh("usemtl C:\\skins\\\nf 1 2 3")).size(), 1U);
}

TEST(Obj, CountsWhatItPassesOver) {
  const std::string text = mesh("f 1 2\nl 1 2\nf 1 2 3\nf 1\np 1\n");
  EXPECT_EQ(names_in(read(text)), Strings{"1"});
  EXPECT_TRUE(notes(text, "line 5: a face with fewer than three vertices pairs with nothing (2 in all)"));
  EXPECT_TRUE(notes(text, "line 6: only faces are read, so \"l\" is ignored (2 in all)"));
}

TEST(Obj, NamesTheLineAndCauseOfBadData) {
  EXPECT_TRUE(fails(mesh("f 1 2 5\n\n"), "line 5: the face uses vertex 5, but the file has only 4"));
  EXPECT_TRUE(fails(mesh("f 1 2 -5"), "line 5: the face uses vertex -5"));
  EXPECT_TRUE(fails(mesh("f 0 1 2"), "line 5: \"0\" is not a vertex index"));
  EXPECT_TRUE(fails(mesh("f 1 2 99999999999999999999"), "is not a vertex index"));
  EXPECT_TRUE(fails(mesh("v 1 2"), "line 5: a vertex needs three coordinates"));
  EXPECT_TRUE(fails(mesh("v 1 2 nan"), "\"nan\" is not a finite number"));
  EXPECT_TRUE(fails("v 1,5 2 3", "\"1,5\" is not a finite number with a decimal point"));
  EXPECT_TRUE(fails(mesh("v1 2 3"), "\"v1\" does not begin an OBJ statement"));
}

TEST(Obj, IsRefusedIfCutShort) {
  for (const char* const end : {"f 1 2 3\nf 1 2", "f 1/1 2/1 3", "f 1 2 3\nv 1 2 0.", "f 1 2 \\", ""})
    EXPECT_TRUE(fails(mesh(end), "cut short")) << end;
}

TEST(GeoJson, BoundsEveryKindOfGeometry) {
  for (const std::string geometry : {
           R"({"type":"MultiPoint","coordinates":[[1,8],[5,2]]})",
           R"({"coordinates":[[1,8,100],[5.0,2e0,-100,7]],"bbox":[0,0,9,9],"type":"LineString"})",
           R"({"type":"MultiLineString","coordinates":[[[1,8],[2,3]],[],[[5,2],[2,3]]]})",
           R"({"type":"Polygon","coordinates":[[[1,2],[5,2],[5,8],[1,2]]]})",
           R"({"type":"MultiPolygon","coordinates":[[[[1,2],[2,2],[2,3]]],[[[5,8],[4,7],[4,8]]]]})",
           R"({"geometries":[{"type":"Point","coordinates":[1,2]},{"type":"GeometryCollection",
               "geometries":[{"type":"Point","coordinates":[5,8]}]}],"type":"GeometryCollection"})",
       })
    for (const std::string& text : {geometry, feature(geometry), collection({feature(geometry)})})
      EXPECT_EQ(read_as<Boxes2>(text), (Boxes2{{{1, 2}, {5, 8}}})) << text;
}

TEST(GeoJson, TakesMembersInAnyOrderAndIgnoresForeignOnes) {
  const Dataset dataset = read(R"({"features":[{"geometry":{"coordinates":[1,2],"type":"Point"},
      "label":{"type":"Point","coordinates":[9,9]},
      "properties":{"geometry":{"coordinates":[7,7]},"type":"x","more":{"id":"no"},"id":"yes"},
      "type":"Feature"}],"crs":{"type":"name"},"type":"FeatureCollection"})");
  EXPECT_EQ(std::get<Boxes2>(dataset.shapes), (Boxes2{{{1, 2}, {1, 2}}}));
  EXPECT_EQ(names_in(dataset), Strings{"yes"});
}

TEST(GeoJson, ReadsSequencesOfFeatures) {
  const std::string one = feature(point);
  EXPECT_EQ(read(one + "\n" + one + "\n").size(), 2U);
  EXPECT_EQ(read("\x1E" + one + "\n\x1E" + one).size(), 2U);
  EXPECT_EQ(read("[" + one + "," + point + "]").size(), 2U);
  EXPECT_EQ(read(collection({})).size(), 0U);
}

TEST(GeoJson, UsesAltitudesOnlyIfAsked) {
  const char* const high = R"({"type":"Point","coordinates":[1,2,3]})";
  EXPECT_TRUE(notes(high, "altitudes are ignored"));
  EXPECT_EQ(read_as<Boxes3>(high, {.dimensions = 3}), (Boxes3{{{1, 2, 3}, {1, 2, 3}}}));
  EXPECT_TRUE(fails(point, "no altitude", {.dimensions = 3}));
}

TEST(GeoJson, NamesFeatures) {
  const std::string text = collection({
      feature("null"),
      feature(point, R"("properties":{"NAME":"A","name":"\u00e9"})"),
      feature(R"({"type":"Polygon","coordinates":[]})"),
      feature(point, R"("id":18446744073709551615,"properties":{"name":1.50})"),
      feature(point, R"("properties":{"id":"inner","name":null,"list":[]},"id":"outer")"),
  });
  EXPECT_EQ(names_in(read(text)), (Strings{"1", "18446744073709551615", "inner"}));
  EXPECT_EQ(names_in(read(text, {.id = "name"})), (Strings{"é", "1.50", "inner"}));
  EXPECT_TRUE(fails(text, "no feature has the property \"title\"", {.id = "title"}));
  EXPECT_TRUE(
      fails(text, "line 6: the property \"list\" is not a string or a number", {.group_by = {"list"}}));
}

TEST(GeoJson, NamesTheLineAndCauseOfBadData) {
  const auto second_is = [](const char* geometry) { return collection({feature(point), feature(geometry)}); };
  EXPECT_TRUE(
      fails(second_is(R"({"type":"Point","coordinates":[1]})"),
            "line 3: a position needs two numbers, and this has one (at feature 1, counting from 0)"));
  EXPECT_TRUE(fails(second_is(R"({"type":"Point","coordinates":[1,"2"]})"), "line 3: expected a coordinate"));
  EXPECT_TRUE(fails(second_is(R"({"type":"Point","coordinates":[1,1e999]})"),
                    "line 3: the coordinate \"1e999\" is not finite"));
  EXPECT_TRUE(fails(second_is(R"({"type":"Point","coordinates":[1,2,]})"), "line 3: bad JSON"));
  EXPECT_TRUE(fails(second_is(R"({"type":"Polygon","coordinates":[[1,2]]})"), "nested 3 deep"));
  EXPECT_TRUE(fails(second_is(R"({"type":"LineString","coordinates":[[1,2],3,4]})"), "nested unevenly"));
  EXPECT_TRUE(
      fails(second_is(R"({"type":"Circle","coordinates":[1,2]})"), "\"Circle\" is not a GeoJSON geometry"));
  EXPECT_TRUE(fails(second_is(R"({"type":"Point"})"), "a Point needs \"coordinates\""));
  EXPECT_TRUE(fails(second_is(R"("here")"), "expected a geometry or null"));
  EXPECT_TRUE(fails(collection({feature(point)}).substr(0, 59), "unexpected end of input"));
  EXPECT_TRUE(fails(R"([{"x":1,"y":2}])", "it is not GeoJSON"));
  EXPECT_TRUE(fails(point + std::string("\nmore"), "line 2: bad JSON"));
}

TEST(GeoJson, TakesTheNumbersThatPythonWrites) {
  const std::string text =
      collection({feature(point, R"("properties":{"id":NaN,"a":[Infinity,-Infinity]})"),
                  feature(R"({"type":"Point","coordinates":[NaN,NaN]})"),
                  feature(R"({"type":"Point","coordinates":[0.1,9007199254740993.0001]})")});
  EXPECT_EQ(names_in(read(text)), (Strings{"0", "2"}));
  EXPECT_EQ(read_as<Boxes2>(text)[1].max, (std::array{0.1, 9007199254740994.0}));
  EXPECT_TRUE(fails(R"({"type":"Point","coordinates":[1,NaN]})", "a coordinate is NaN"));
  EXPECT_TRUE(fails(R"({"type":"Point","coordinates":[1,Infinity]})", "\"Infinity\" is not finite"));
}

TEST(GeoJson, KnowsASystemByAnyOfItsNames) {
  const auto system = [](const std::string& properties) {
    return read(feature(point, R"("crs":{"type":"name","properties":)" + properties + "}")).crs;
  };
  for (const char* const name :
       {R"({"name":"urn:ogc:def:crs:EPSG::3857"})", R"({"name":"epsg:3857"})", R"({"code":3857})"})
    EXPECT_EQ(system(name), "EPSG:3857");
  for (const char* const name :
       {R"({"name":"urn:ogc:def:crs:OGC:1.3:CRS84"})", R"({"name":"EPSG:4326"})", "null"})
    EXPECT_EQ(system(name), "WGS 84 longitude and latitude");
  EXPECT_EQ(read(R"({"type":"Point","coordinates":[1113195,6446276]})").crs, "");
}

TEST(GeoJson, IgnoresWhatNoDoubleOrCharacterHoldsUnlessItIsUsed) {
  for (const std::string value : {R"("\ud83d")", R"("a\udc00\ud83d\\")", "1e999", "-1.5E+1000", "\"\xE9\""}) {
    const std::string text = feature(point, R"("properties":{"note":)" + value + R"(,"id":"\ud83d\ude00"})");
    EXPECT_EQ(names_in(read(text)), Strings{"\U0001F600"}) << value;
    if (value.starts_with('"')) {
      EXPECT_TRUE(fails(text, "is not valid text", {.id = "note"})) << value;
    }
  }
  EXPECT_EQ(read(R"([{"image_id":1,"area":1e999,"note":"\ud83d","bbox":[1,2,3,4]}])").size(), 1U);
}

TEST(GeoJson, GivesTheShortestSpanOfLongitudeThatCoversTheParts) {
  EXPECT_EQ(read_as<Boxes2>(R"({"type":"MultiPoint","coordinates":[[170,0],[-170,1]]})"),
            (Boxes2{{{170, 0}, {190, 1}}}));
  EXPECT_EQ(read_as<Boxes2>(R"({"type":"MultiPoint","coordinates":[[170,0],[-170,500]]})"),
            (Boxes2{{{-170, 0}, {170, 500}}}));
  EXPECT_EQ(read_as<Boxes2>(R"({"type":"LineString","coordinates":[[170,0],[0,0],[-170,1]]})"),
            (Boxes2{{{-170, 0}, {170, 1}}}));
}

constexpr const char* labels = R"({"info":{"bbox":[0]},"annotations":[
  {"segmentation":[[1,2,3,4]],"bbox":[0.7,2,0.1,4],"image_id":1,"category_id":5,"id":10,"extra":{"id":0}},
  {"id":11,"image_id":2,"category_id":5,"bbox":[]},
  {"id":12,"image_id":2.0,"category_id":5,"bbox":[0,0,1,1],"area":NaN}],
  "images":[{"file_name":"a.jpg","id":1},{"id":2,"file_name":"b.jpg"}],"categories":[{"id":5,"name":"cat"}]})";

TEST(Coco, GivesABoxForEachAnnotation) {
  EXPECT_EQ(read_as<Boxes2>(labels), (Boxes2{{{0.7, 2}, {0.8, 6}}, {{0, 0}, {1, 1}}}));
  EXPECT_EQ(names_in(read(labels)), (Strings{"10", "12"}));
  EXPECT_TRUE(notes(labels, "an annotation without a bbox pairs with nothing (1 in all)"));
  EXPECT_EQ(read(labels).images[1], "2");
  const std::string result = R"({"image_id":1,"bbox":[1,2,3,4],"score":0.5})";
  const Strings lists = {'[' + result + ',' + result + ']', result + '\n' + result};
  for (const std::string& results : lists) EXPECT_EQ(read_as<Boxes2>(results), Boxes2(2, {{1, 2}, {4, 6}}));
  EXPECT_EQ(read_as<Boxes2>(result, {.bbox = BoxForm::corners}), (Boxes2{{{1, 2}, {3, 4}}}));
  EXPECT_EQ(read(R"({"images":[],"type":"FeatureCollection","features":[]})").size(), 0U);
}

TEST(Coco, GivesABoxForEachPanopticSegment) {
  const Dataset dataset =
      read(R"({"annotations":[{"segments_info":[{"id":11,"bbox":[0,0,9,9]},{"id":12,"bbox":[5,5,9,9]}],
                                  "image_id":3,"file_name":"mask.png"}],"images":[{"id":3,"file_name":"a.jpg"}]})",
           {.group_by = {"file_name"}});
  EXPECT_EQ(std::get<Boxes2>(dataset.shapes), (Boxes2{{{0, 0}, {9, 9}}, {{5, 5}, {14, 14}}}));
  EXPECT_EQ(names_in(dataset), (Strings{"11", "12"}));
  EXPECT_EQ(dataset.images[1], "3");
  EXPECT_EQ(dataset.groups[0][1], "a.jpg");
}

TEST(Coco, GroupsByAMemberOrByWhatItRefersTo) {
  EXPECT_EQ(read(labels, {.group_by = {"image_id"}}).groups[0][1], "2");
  EXPECT_EQ(read(labels, {.group_by = {"file_name"}}).groups[0][1], "b.jpg");
  EXPECT_EQ(names_in(read(labels, {.id = "category"})), (Strings{"cat", "cat"}));
  EXPECT_TRUE(fails(labels, "no annotation has the property \"frame\"; the first has \"image_id\"",
                    {.group_by = {"frame"}}));
}

TEST(Coco, NamesThePlaceAndCauseOfBadData) {
  const auto with = [](const std::string& box) { return R"([{"image_id":1},{"bbox":)" + box + "}]"; };
  EXPECT_TRUE(fails(with("[1,2,-3,4]"), "negative size: its w is -3 (at annotation 1, counting from 0)"));
  for (const char* const box :
       {"[1,2,3]", "[1,2,3,4,5]", "[1,2,3,NaN]", "[1,2,3,null]", "[[1,2,3,4]]", "{}", "7"})
    EXPECT_TRUE(fails(with(box), "a bbox must be an array of four finite numbers")) << box;
  EXPECT_TRUE(fails(with("null"), "no annotation has a \"bbox\""));
  EXPECT_TRUE(fails(R"({"images":[]})", "without \"annotations\""));
}

TEST(Formats, ThatAreNotReadAreNamed) {
  using namespace std::string_literals;
  const std::string gro =
      "Water\n    1\n    1SOL     OW    1   0.126   1.624   1.679\n   1.86   1.86   1.86\n";
  for (const auto& [bytes, name] : std::vector<std::pair<std::string, std::string>>{
           {"1\nLattice=\"4 0 0 0 4 0 0 0 4\" pbc=\"T T T\"\nC 0 0 0\n", "an XYZ file"},
           {"ITEM: TIMESTEP\n0\nITEM: ATOMS id x y z\n1 0 0 0\n", "a LAMMPS dump"},
           {"1\n\nAr 0 0 0\n", "an XYZ file"},
           {gro, "a GROMACS GRO file"},
           {"WKT,width,height\n\"MULTIPOLYGON Z (((0 0 0,1 1 1)))\",3,4\n", "a table of WKT"},
           {"id\tgeom\n1\tSRID=4326;POINT(-1.5 2)\n", "a table of WKT"},
           {R"({"arcs":[],"objects":{},"type":"Topology"})", "TopoJSON"},
           {"\0\0\x27\x0A\0\0"s, "a Shapefile"},
           {"PAR1\x15\x04", "Parquet"},
       })
    EXPECT_TRUE(fails(bytes, "in: this is " + name)) << bytes;
  EXPECT_TRUE(fails("id,the place\na,\nb,POINT (1 1)\n", "CSV:in -oo GEOM_POSSIBLE_NAMES='the place'"));
  EXPECT_EQ(read("1\n\nAr 0 0 0\n", {.columns = {"_", "x", "y", "z"}}).size(), 1U);
  EXPECT_TRUE(fails("wkt,lon,lat\n\"POLYGON ((0 0, 1 1))\",1,1\n", "choose its points with --columns"));
  EXPECT_TRUE(notes("wkt,lon,lat\nPOINT (1 1),1,1\n", "a column of WKT is ignored"));
  EXPECT_TRUE(fails("wkt,lon,lat\nPOINT (0 0),1,oops\n", "\"oops\" is not a number"));
}

TEST(Formats, GoByContentWhateverTheName) {
  for (const char* const name : {"f.obj", "f.JSON", "f.csv", "f"}) {
    EXPECT_EQ(read_bytes("# a mesh\no thing\n" + mesh("f 1 2 3"), name).dimensions(), 3U);
    EXPECT_EQ(read_bytes(std::string(" \n") + point, name).size(), 1U);
    EXPECT_TRUE(read_bytes("[Survey]\nv x y r\n1 2 3 4", name).has_spheres());
  }
}

TEST(Formats, RefuseWhatIsNotText) {
  EXPECT_TRUE(fails("", "the file is empty"));
  EXPECT_TRUE(fails("PK\3\4....", "save the sheet as CSV"));
  EXPECT_TRUE(fails("\x1F\x8B\x08", "compressed"));
  EXPECT_TRUE(fails(std::string(100, '\0'), "binary"));
}

/// The error for a file that starts with `start` and then repeats `filler` for ever.
std::string error_for_endless(std::string_view start, char filler) {
  const auto source = [&](char* buffer, std::size_t size) {
    std::fill_n(buffer, size, filler);
    start.remove_prefix(start.copy(buffer, size));
    return size;
  };
  Input input("in", source, 0);
  try {
    return std::to_string(read_any(input, {}).size());
  } catch (const ReadError& error) {
    return error.what();
  }
}

TEST(Limits, OfAHeadersPlaceAreNamed) {
  std::string titles;
  for (std::size_t i = 0; i <= limits::lines_above_header; ++i) titles += "title\n";
  EXPECT_TRUE(fails(titles + "x,y\n1,2\n", "and of 1000 lines"));
}

TEST(Limits, StopAnEndlessFile) {
  EXPECT_TRUE(has_text(error_for_endless("", ','), "limit of 100000 columns"));
  EXPECT_TRUE(has_text(error_for_endless("", 'a'), "limit of 1 MiB for a header"));
  EXPECT_TRUE(
      has_text(error_for_endless("x,y\n\"", '1'), "line 2: the row is longer than the limit of 64 MiB"));
  EXPECT_TRUE(has_text(error_for_endless("x,y\n", ','), "limit of 100000 columns"));
  EXPECT_TRUE(has_text(error_for_endless("v 1 2 3\n", '1'), "line 2: the line is longer than the limit"));
  EXPECT_TRUE(has_text(error_for_endless("{\"a\":", '['), "limit of 256 levels"));
  EXPECT_TRUE(has_text(error_for_endless("{\"a\":\"", 'a'), "a JSON value is longer than the limit"));
}

}  // namespace
}  // namespace abut::io
