// STL and PLY.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <limits>
#include <string>

#include "io/formats.hpp"
#include "io/reading.hpp"

namespace abut::io {
namespace {

template <class Number>
std::string bytes_of(std::initializer_list<Number> numbers, std::endian order = std::endian::little) {
  std::string bytes;
  for (const Number number : numbers) {
    auto raw = std::bit_cast<std::array<char, sizeof(Number)>>(number);
    if (order != std::endian::native) std::ranges::reverse(raw);
    bytes.append(raw.begin(), raw.end());
  }
  return bytes;
}

std::string binary_stl(std::string comment, std::uint32_t stated, std::size_t facets, float x = 0.1F) {
  comment.resize(80);
  comment += bytes_of({stated});
  for (std::size_t i = 0; i < facets; ++i)
    comment += bytes_of<float>({9, 9, 9, 0, 0, 0, x, 0, 0, 0, 2, -3}) + "..";
  return comment;
}

constexpr const char* facet =
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 0.1 0 0\nvertex 0 2 -3\nendloop\nendfacet\n";
constexpr Box<3, double> facet_box{{0, 0, -3}, {0.1, 2, 0}};

TEST(Stl, GivesABoxForEachFacetOfText) {
  for (const std::string& text :
       {"solid a b\n" + std::string(facet) + "endsolid a b\n",
        std::string("\xEF\xBB\xBFSOLID\r\n\r\n FACET NORMAL -nan(ind) 0 0\r\n\tOUTER LOOP\r\nVERTEX 0 0 "
                    "0\r\nVERTEX +1.0E-01 0 0\r\nVERTEX 0 2 -3\r\nEND LOOP\r\nEND FACET\r\nEND SOLID"),
        std::string(
            "solid\nfacet outer loop vertex 0 0 0 vertex .1 0 0 vertex 0 2 -3 endloop endfacet endsolid")})
    EXPECT_EQ(read_as<Boxes3>(text), Boxes3{facet_box}) << text;
  const std::string two =
      "solid left #1\n" + std::string(facet) + "endsolid\nsolid right\n" + facet + "endsolid";
  EXPECT_EQ(names_in(read(two, {.id = "solid"})), (Strings{"left #1", "right"}));
  EXPECT_EQ(read_as<Boxes2>(two, {.dimensions = 2})[1], (Box<2, double>{{0, 0}, {0.1, 2}}));
  EXPECT_TRUE(fails(two, "they have only solid", {.group_by = {"colour"}}));
}

TEST(Stl, IsKnownAsBinaryWhateverItsComment) {
  const Box<3, double> box{{0, 0, -3}, {0.1F, 2, 0}};
  using namespace std::string_literals;
  for (const std::string& comment : {""s, "solid x\nfacet"s, "ply"s, "a\0b\0"s, "PK\3\4"s, "x,y\n1,2\n"s})
    EXPECT_EQ(read_as<Boxes3>(binary_stl(comment, 2, 2)), (Boxes3{box, box})) << comment;
  EXPECT_EQ(read(binary_stl("", 0, 0)).size(), 0U);

  const std::string bytes = binary_stl("solid", 9, 9);
  std::string_view rest = bytes;
  const auto from_pipe = [&](char* buffer, std::size_t size) {
    const std::size_t copied = rest.copy(buffer, size);
    rest.remove_prefix(copied);
    return copied;
  };
  Input pipe("in", from_pipe, 0, 90);
  EXPECT_EQ(std::get<Boxes3>(read_any(pipe, {}).shapes), Boxes3(9, box));
}

TEST(Stl, MayHaveNoCountOrBePadded) {
  for (const std::string& bytes :
       {binary_stl("part", 0, 3), binary_stl("part", 3, 3) + std::string(278, '\0'),
        binary_stl("part", 0, 3) + std::string(278, '\0')})
    EXPECT_EQ(read_as<Boxes3>(bytes), Boxes3(3, {{0, 0, -3}, {0.1F, 2, 0}}));
}

TEST(Stl, NamesTheCauseOfBadData) {
  const ReadOptions as_stl{.format = Format::stl};
  EXPECT_TRUE(fails(binary_stl("", 3, 2), "cut short: it has 2 of its 3 facets", as_stl));
  EXPECT_TRUE(fails(binary_stl("", 3, 2), "not a whole STL"));
  EXPECT_TRUE(fails(binary_stl("", 1, 2), "goes on beyond the 1 facets", as_stl));
  EXPECT_TRUE(notes(binary_stl("", 1, 1) + "\r\n", "2 bytes after the last facet", as_stl));
  EXPECT_TRUE(fails(binary_stl("", 1, 1, std::numeric_limits<float>::quiet_NaN()),
                    "facet 0 (counting from 0) has the coordinate nan"));

  const std::string start = "solid\n" + std::string(facet);
  EXPECT_TRUE(fails(start, "cut short, and ends before its endsolid"));
  EXPECT_TRUE(fails(start + "facet\nvertex 1 2 3\n", "cut short"));
  EXPECT_TRUE(fails(start + "facet\nvertx 1 2 3\n", "line 10: \"vertx\" is not a keyword"));
  EXPECT_TRUE(fails(start + "facet\nvertex 1,5 2 3\n", "with a decimal point"));
  EXPECT_TRUE(fails(start + "facet\nfacet\n", "before the last facet has ended"));
  EXPECT_TRUE(fails(start + "vertex 1 2 3\n", "outside a facet"));
}

std::string ply(const std::string& elements, const std::string& data, const std::string& format = "ascii") {
  return "ply\nformat " + format + " 1.0\ncomment a test\n" + elements + "end_header\n" + data;
}

constexpr const char* three_vertices =
    "element vertex 3\nproperty double x\nproperty double y\nproperty double z\n";
constexpr const char* their_places = "0 0 0\n0.1 0 0\n0 2 -3\n";

std::string ply_with_faces(int count, const std::string& data) {
  return ply(three_vertices + ("element face " + std::to_string(count)) +
                 "\nproperty list uchar int vertex_indices\n",
             their_places + data);
}

TEST(Ply, GivesABoxForEachFace) {
  EXPECT_EQ(read_as<Boxes3>(ply_with_faces(2, "3 0 1 2\r\n\n4 2 1 0 1")), (Boxes3{facet_box, facet_box}));
  const std::string faces_first =
      ply("element face 1\nproperty list uint8 float texcoord\nproperty list uint8 uint32 "
          "vertex_index\nproperty int label\n"
          "element edge 1\nproperty int a\n"
          "element vertex 3\nproperty uchar red\nproperty float z\nproperty float y\nproperty float x\n",
          "2 0.5 0.5 3 0 1 2 77\n5\n9 0 0 0\n9 0 0 0.1\n9 -3 2 0\n");
  EXPECT_EQ(read_as<Boxes3>(faces_first), Boxes3{facet_box});
  EXPECT_EQ(read(faces_first, {.group_by = {"label"}}).groups[0][0], "77");
  EXPECT_TRUE(notes(faces_first, "the element \"edge\" is ignored (1 in all)"));
  EXPECT_TRUE(fails(faces_first, "a face has no property \"x\"; it has \"label\"", {.id = "x"}));
  EXPECT_EQ(names_in(read(ply_with_faces(2, "2 0 1\n3 0 1 2"))), Strings{"1"});
  EXPECT_EQ(read_as<Boxes3>(ply(
                std::string(three_vertices) + "element tristrips 1\nproperty list int int vertex_indices\n",
                std::string(their_places) + "9 0 1 2 0 0 -1 2 1 0")),
            Boxes3(3, facet_box));
}

TEST(Ply, KeepsEveryBitInEitherByteOrder) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const std::string bytes =
        ply("element vertex 3\nproperty double x\nproperty float y\nproperty int z\nelement face 1\nproperty "
            "list uchar ushort vertex_indices\n",
            bytes_of({0.1}, order) + bytes_of({0.1F}, order) + bytes_of({-16777217}, order) +
                std::string(32, '\0') + '\3' + bytes_of<std::uint16_t>({0, 1, 2}, order),
            order == std::endian::little ? "binary_little_endian" : "binary_big_endian");
    for (const std::size_t window : {32, 33, 47, 1000}) {
      Input input = Input::over(bytes, "in", window);
      EXPECT_EQ(std::get<Boxes3>(read_any(input, {}).shapes), (Boxes3{{{0, 0, -16777217}, {0.1, 0.1F, 0}}}));
    }
    EXPECT_TRUE(
        fails(bytes.substr(0, bytes.size() - 1), "it has 0 of the 1 records of the element \"face\""));
    EXPECT_TRUE(fails(bytes + "more", "in: the file goes on beyond"));
  }
}

TEST(Ply, GivesAPointForEachVertexIfThereAreNoFaces) {
  const Boxes3 points = {{{0, 0, 0}, {0, 0, 0}}, {{0.1, 0, 0}, {0.1, 0, 0}}, {{0, 2, -3}, {0, 2, -3}}};
  EXPECT_EQ(read_as<Boxes3>(ply(three_vertices, their_places)), points);
  EXPECT_EQ(read_as<Boxes3>(ply_with_faces(0, "")), points);
  EXPECT_EQ(read_as<Spheres>(ply_with_faces(0, ""), {.radius = 2})[2], (Sphere<3, double>{{0, 2, -3}, 2}));
  EXPECT_EQ(names_in(read(ply(three_vertices, "0 0 0\nnan nan nan\n1 1 1"))), (Strings{"0", "2"}));
  EXPECT_EQ(read_as<Boxes2>(ply("element vertex 1\nproperty int x\nproperty int y\n", "1 2")),
            (Boxes2{{{1, 2}, {1, 2}}}));
}

TEST(Ply, MaySplitARecordOrAddToIt) {
  EXPECT_EQ(read_as<Boxes3>(ply_with_faces(2, "3 0 1 2 9 1 1\n3\n0 1 2\n")), Boxes3(2, facet_box));
  EXPECT_EQ(
      read_as<Boxes3>(ply(std::string(three_vertices) +
                              "property uchar red\nelement face 1\nproperty list uchar int vertex_indices\n",
                          "0 0 0 \n90 \n0.1 0 0 \n90 \n0 2 -3 \n90 \n3 0 1 2\n")),
      Boxes3{facet_box});
}

TEST(Ply, KeepsEveryDigitOfAWideLabel) {
  const std::string bytes =
      ply("element vertex 1\nproperty float x\nproperty float y\nproperty int64 id\n",
          bytes_of({1.0F, 2.0F}) + bytes_of<std::int64_t>({9007199254740993}), "binary_little_endian");
  EXPECT_EQ(names_in(read(bytes)), Strings{"9007199254740993"});
}

TEST(Ply, GivesSpheresForACloudWithRadii) {
  const auto cloud = [](const std::string& size) {
    return ply("element vertex 1\nproperty float x\nproperty float y\nproperty float z\nproperty float " +
                   size + "\n",
               "1 2 3 4\n");
  };
  EXPECT_EQ(read_as<Spheres>(cloud("radius")), (Spheres{{{1, 2, 3}, 4}}));
  EXPECT_EQ(read_as<Spheres>(cloud("diameter")), (Spheres{{{1, 2, 3}, 2}}));
  EXPECT_TRUE(fails(cloud("scalar_radius"), "--columns"));
  EXPECT_TRUE(read(cloud("radius"), {.columns = {"x", "y", "z"}}).has_only_points());
}

TEST(Ply, NamesTheLineAndCauseOfBadData) {
  EXPECT_TRUE(fails(ply_with_faces(1, "3 0 1 3"), "line 14: the face uses vertex 3, but the file has 3"));
  EXPECT_TRUE(fails(ply_with_faces(1, "3 0 1 -1"), "uses vertex -1"));
  EXPECT_TRUE(fails(ply_with_faces(2, "3 0 1\n2 0 1"), "fewer numbers than the header states (at face 0"));
  EXPECT_TRUE(fails(ply_with_faces(1, "-3"), "-3 is not the length of a list"));
  EXPECT_TRUE(fails(ply_with_faces(2, "3 0 1 2"), "cut short"));
  EXPECT_TRUE(fails(ply_with_faces(1, "3 0 1 2\n3 0 1 2"), "line 15: the file goes on beyond"));
  EXPECT_TRUE(fails(ply(three_vertices, "0 0 inf"), "z is inf"));
  EXPECT_TRUE(fails(ply(three_vertices, "0 0 0,5"), "with a decimal point"));
  EXPECT_TRUE(fails(ply("element vertex 1\nproperty half x\n", ""), "line 5: \"half\" is not a type"));
  EXPECT_TRUE(fails(ply("element vertex 1\nproperty float a\n", "1"), "no properties x and y"));
  EXPECT_TRUE(fails("ply\nformat ascii 1.0\n", "has no end_header"));
}

TEST(Limits, OfMeshesAreNamed) {
  EXPECT_TRUE(fails(ply("element vertex 99999999999\n", ""), "limit of 1000000000 records"));
  EXPECT_TRUE(fails(ply_with_faces(1, "1000001 0"), "limit of 1000000 "));
  EXPECT_TRUE(fails(binary_stl("", 0xFFFF'FFFF, 1), "limit of 1000000000 records", {.format = Format::stl}));
  EXPECT_TRUE(fails("v 0 0 0\nf 1 1 99999999999", "limit of 1000000000 vertices"));
  std::string comments;
  for (std::size_t i = 0; i < limits::columns; ++i) comments += "comment\n";
  EXPECT_TRUE(fails(ply(comments, ""), "limit of 100000 lines"));
}

}  // namespace
}  // namespace abut::io
