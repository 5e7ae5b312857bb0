// Small files of the kinds that are easy to misread, and the flags that add to a list of pairs.
#include <cmath>
#include <numbers>
#include <string>

#include <fmt/format.h>

#include "cli/measures.hpp"
#include "cli/shell.hpp"

namespace abut::testing {
namespace {

/// Its folder holds the files of inputs/.
class Inputs : public Shell {
protected:
  void SetUp() override {
    Shell::SetUp();
    copy_files_of(ABUT_INPUT_DIR);
  }
};

TEST_F(Inputs, ThatAreTablesGiveTheirPairs) {
  EXPECT_EQ(pairs("average_label.csv"), "b,c\n");
  EXPECT_EQ(pairs("imagej.csv"), "0,1\n");
  EXPECT_EQ(pairs("mixed_units.csv"), "");
  EXPECT_EQ(pairs("decimal_tiles.csv"), "a,b\nb,c\nc,d\n");
  EXPECT_EQ(pairs("decimal_tiles.csv --no-touching"), "");
  EXPECT_EQ(pairs("stops.txt"), "0,1\n");
  EXPECT_EQ(pairs("r_write_table.txt"), "1,2\n");
  EXPECT_EQ(pairs("tree_height.csv"), "oak,ash\n");
}

TEST_F(Inputs, WithTwoReadingsAskForAFlagThatWorks) {
  EXPECT_TRUE(fails("abut pairs ocr_quotes.tsv", 1,
                    "line 2: quotes join 3 lines that each look like a row; say --quotes off"));
  EXPECT_EQ(pairs("ocr_quotes.tsv --quotes off"), "0,1\n1,2\n");
  EXPECT_TRUE(fails("abut pairs bbox_list.csv", 1, "--bbox xywh"));
  EXPECT_EQ(pairs("bbox_list.csv --bbox xywh --group-by image_id"), "0,1\n");
  write("cm.csv", "id,x_cm,y_cm\nnest,1000,10\n");
  EXPECT_TRUE(
      fails("abut pairs mixed_units.csv cm.csv", 1, "mixed_units.csv is in m but cm.csv is in cm; --unit m"));
  EXPECT_EQ(pairs("mixed_units.csv cm.csv --unit m"), "ash,nest\n");
  for (const std::string map : {"stops.txt", "crs_84.geojson"})
    EXPECT_TRUE(refuses(map + " cm.csv", "but cm.csv is in cm"));
}

TEST_F(Inputs, ThatAreMeshesGiveTheirPairs) {
  EXPECT_EQ(pairs("numbered_names.obj --group-by object"), "");
  EXPECT_EQ(pairs("two_vertex_face.obj"), "0,2\n");
  EXPECT_TRUE(has_text(notes("two_vertex_face.obj"), "line 6: a face with fewer than three vertices"));
  EXPECT_EQ(pairs("quad.stl"), "0,1\n");
  EXPECT_EQ(pairs("- <quad.ply"), "0,1\n");
}

TEST_F(Inputs, ThatAreJsonGiveTheirPairs) {
  EXPECT_EQ(pairs("partly_named.geojson --id name"), "a,N\na,c\nN,c\n");
  EXPECT_EQ(pairs("nan_property.geojson"), "a,b\n");
  EXPECT_EQ(pairs("coco.json"), "1,2\n");
  EXPECT_EQ(pairs("coco.json --group-by image_id"), "1,2\n");
  EXPECT_TRUE(refuses("crs_3857.geojson crs_84.geojson",
                      "crs_3857.geojson is in EPSG:3857 but crs_84.geojson is in WGS 84"));
  EXPECT_EQ(notes("nan_property.geojson crs_84.geojson"), "");
  EXPECT_TRUE(refuses("antimeridian_uncut.geojson", "line 2: a line from longitude 179 to -179"));
  EXPECT_EQ(pairs("antimeridian_uncut.geojson --edges shortest"), "scene,near\n");
}

TEST_F(Inputs, OfOtherFormatsAreNamedWithAWayThatWorks) {
  EXPECT_TRUE(
      fails("abut pairs wkt.csv", 1, "WKT geometry, which abut does not read; convert it, as in: ogr2ogr"));
  EXPECT_TRUE(fails("abut pairs grains.dump", 1, "this is a LAMMPS dump"));
  EXPECT_TRUE(fails("abut pairs two_frames.xyz", 1, "this is an XYZ file"));
  write("scaled.dump", "ITEM: TIMESTEP\n0\nITEM: ATOMS id type xs ys zs\n1 1 0.5 0.5 0.5\n");
  EXPECT_TRUE(fails("abut pairs scaled.dump", 1, "ase.io.read('scaled.dump', 0, 'lammps-dump-text')"));
#ifndef _WIN32
  const auto follow_advice = [&](const std::string& file) {
    std::string advice = notes(file);
    advice = advice.substr(advice.find("awk "));
    advice.pop_back();
    if (advice.ends_with("--radius R")) advice.back() = '1';
    return out(advice + " --sorted");
  };
  write("frames.dump", read("grains.dump") + read("grains.dump"));
  EXPECT_EQ(follow_advice("frames.dump"), "a,b\n1,2\n");
  EXPECT_EQ(follow_advice("two_frames.xyz"), "a,b\n0,1\n");
  write("water.gro",
        "Water\n    3\n    1SOL     OW    1   0.126-101.624   1.679\n    1SOL    HW1    2   0.190-101.661   "
        "1.747\n"
        "    1SOL    HW2    3   9.177-101.568   1.613\n   8.00   8.00   8.00\n");
  EXPECT_EQ(follow_advice("water.gro"), "a,b,shift_x,shift_y,shift_z\n0,1,0,0,0\n0,2,-1,0,0\n1,2,-1,0,0\n");
  write("bulk.dump",
        "ITEM: TIMESTEP\n0\nITEM: BOX BOUNDS pp pp pp\n0 10\n0 10\n0 10\nITEM: ATOMS id x y z radius\n1 0.2 "
        "1 1 0.5\n2 9.8 1 1 0.5\n");
  EXPECT_EQ(follow_advice("bulk.dump"), "a,b,shift_x,shift_y,shift_z\n1,2,-1,0,0\n");
#endif
}

TEST_F(Inputs, OfPointsTakeARadius) {
  write("points.csv", "x,y\n0,0\n3,4\n-4,-4\n");
  EXPECT_EQ(pairs("points.csv --radius 2.5 --with distance"), "0,1,5\n");
  EXPECT_EQ(pairs("points.csv --radius 2.5 --no-touching"), "");
  EXPECT_EQ(pairs("boxes.csv points.csv --radius 0.5"), "A,0\nC,1\n");
  EXPECT_TRUE(has_text(out("abut compare points.csv --radius 1"), "3 circles"));
  EXPECT_TRUE(fails("abut pairs boxes.csv --radius 1", 1, "--radius is for points"));
  EXPECT_TRUE(fails("abut pairs points.csv --radius -1", 2, "--radius needs a number"));
}

TEST_F(Inputs, ListFurtherColumns) {
  write("labels.csv", "image,x,y,w,h\n\"a,1\",0,0,4,2\n\"a,1\",2,0,4,2\nb,0,0,4,2\nb,0,0,4,2\n");
  EXPECT_EQ(out("abut pairs labels.csv --sorted --group-by image --with iou,group,distance"),
            "a,b,iou,group,distance\n0,1,0.3333333333333333,\"a,1\",2\n2,3,1,b,0\n");
  EXPECT_EQ(out("abut pairs coco.json --group-by image_id --with image_id"), "a,b,image_id\n1,2,1\n");
  write("edges.csv", "x,y,r\n1,30,2\n98,34,3\n");
  EXPECT_EQ(out("abut pairs edges.csv --period 100,60 --with distance,iou"),
            "a,b,shift_x,shift_y,distance,iou\n0,1,-1,0,5,0\n");
  write("ground.csv", "xmin,ymin,xmax,ymax\n-inf,3.5,inf,9\n");
  EXPECT_EQ(pairs("boxes.csv ground.csv --with distance,iou"), "C,0,,0\nD,0,,0\n");
  EXPECT_TRUE(fails("abut pairs boxes.csv edges.csv --with iou", 1, "boxes in both files"));
  EXPECT_TRUE(fails("abut pairs boxes.csv --with area", 2, "distance, iou and group"));
  EXPECT_TRUE(fails("abut pairs boxes.csv --with group", 2, "needs --group-by"));
  EXPECT_TRUE(fails("abut pairs boxes.csv --with iou --count", 2, "--count"));
}

TEST_F(Inputs, SkipFacesThatShareAVertex) {
  // The second face repeats a vertex of the first under another number, and the third pierces the first.
  write("mesh.obj",
        "v 0 0 0\nv 4 0 0\nv 0 4 0\nv -0 0 0\nv -1 0 0\nv 0 -1 0\nv 1 1 -1\nv 1 2 1\nv 2 1 1\nf 1 2 3\nf 4 5 "
        "6\nf 7 8 9\n");
  EXPECT_EQ(pairs("mesh.obj"), "0,1\n0,2\n");
  EXPECT_EQ(pairs("mesh.obj --skip-adjacent"), "0,2\n");
  EXPECT_EQ(out("abut pairs mesh.obj --skip-adjacent --count"), "1\n");
  EXPECT_EQ(pairs("mesh.obj --skip-adjacent --period 5,0,0"), "0,1,1,0,0\n0,2,0,0,0\n");
  for (const std::string files : {"quad.stl", "quad.ply", "quad.stl quad.ply"})
    EXPECT_EQ(pairs(files + " --skip-adjacent"), "");
  EXPECT_TRUE(fails("abut pairs boxes.csv --skip-adjacent", 1, "is for the faces of a mesh"));
}

TEST_F(Inputs, SkipTheSidesThatMeetAPrismsCap) {
  constexpr int sides = 40;
  std::string prism, cap = "f";
  for (int i = 0; i < sides; ++i) {
    for (const int z : {0, 1}) prism += fmt::format("v {} {} {}\n", i, i * i, z);
    if (i != 0) prism += "f -4 -3 -1 -2\n";
    cap += fmt::format(" {}", 2 * (sides - i) - 1);
  }
  write("prism.obj", prism + cap + "\nv 20 700 0\nv 21 700 0\nv 20 701 0\nf -1 -2 -3\n");
  EXPECT_EQ(pairs("prism.obj --skip-adjacent"), "39,40\n");
}

TEST_F(Inputs, WithDoubtfulRowsOrBytesTakeTheFlagsThatTheyAskFor) {
  write("doubtful.csv", "id,x,y,score\n\xC0,0,0,1\n# b,0,0,1\nc,0,0\nMedian,0,0,1\n");
  EXPECT_EQ(pairs("doubtful.csv --encoding windows-1251 --comments on --pad-short-rows --summary-rows skip"),
            "А,c\n");
  EXPECT_TRUE(fails("abut pairs doubtful.csv --encoding klingon", 2, "--encoding needs"));
}

TEST_F(Inputs, TakeTheLibrarysNamesOfMethods) {
  for (const std::string method : {"automatic", "brute_force", "sweep_and_prune", "kd_tree"})
    EXPECT_EQ(pairs("boxes.csv --method " + method), "A,B\nB,C\n");
}

TEST(Iou, IsRightForSpheresAndFlatBoxes) {
  using Circle = Sphere<2, double>;
  using Ball = Sphere<3, double>;
  constexpr double pi = std::numbers::pi;
  const double lens = 2 * pi / 3 - std::sqrt(3.0) / 2;
  EXPECT_NEAR(cli::iou(Circle{{0, 0}, 1}, Circle{{1, 0}, 1}), lens / (2 * pi - lens), 1e-15);
  EXPECT_NEAR(cli::iou(Circle{{0, 0}, 1}, Circle{{0, 1}, std::sqrt(2.0)}), (pi - 1) / (2 * pi + 1), 1e-15);
  EXPECT_NEAR(cli::iou(Ball{{0, 0, 0}, 1}, Ball{{0, 0, 1}, 1}), 5.0 / 27, 1e-15);
  EXPECT_EQ(cli::iou(Ball{{0, 0, 0}, 2}, Ball{{0, 0, 1}, 1}), 0.125);
  EXPECT_EQ(cli::iou(Circle{{1, 1}, 0}, Circle{{1, 1}, 0}), 1);
  EXPECT_EQ(cli::iou(Box<3, double>{{0, 0, 5}, {2, 1, 5}}, Box<3, double>{{1, 0, 5}, {2, 1, 5}}), 0.5);
  EXPECT_EQ(cli::iou(Box<2, double>{{1, 1}, {1, 1}}, Box<2, double>{{0, 0}, {2, 2}}), 0);
}

}  // namespace
}  // namespace abut::testing
