// --group-by, and the images of COCO.
#include <string>

#include "cli/shell.hpp"

namespace abut::testing {
namespace {

using Grouping = Shell;

/// One image with two boxes that overlap.
std::string data_set(const std::string& image_id, const std::string& file) {
  return R"({"images":[{"id":)" + image_id + R"(,"file_name":")" + file +
         R"("}],"annotations":[{"id":11,"image_id":)" + image_id +
         R"(,"bbox":[0,0,10,10]},{"id":12,"image_id":)" + image_id + R"(,"bbox":[5,5,10,10]}]})";
}

TEST_F(Grouping, KeepsTheImagesOfCocoApart) {
  write(
      "two.json",
      R"([{"id":1,"image_id":1,"category_id":7,"bbox":[0,0,2,2]},{"id":2,"image_id":2,"category_id":7,"bbox":[0,0,2,2]},
                        {"id":3,"image_id":2,"category_id":8,"bbox":[1,1,2,2]}])");
  EXPECT_EQ(pairs("two.json"), "2,3\n");
  EXPECT_EQ(pairs("two.json --period 100"), "2,3,0,0\n");
  EXPECT_EQ(pairs("two.json --group-by category_id"), "");
  EXPECT_EQ(pairs("two.json --group-by category_id --across-images"), "1,2\n");
  EXPECT_EQ(pairs("two.json --across-images"), "1,2\n1,3\n2,3\n");

  write("zone.csv", "x,y\n0,0\n");
  write("found.csv", "image_id,x,y\n2,0,0\n");
  EXPECT_EQ(pairs("two.json zone.csv"), "1,0\n2,0\n");
  EXPECT_TRUE(refuses("two.json found.csv", "--group-by image_id"));
  EXPECT_EQ(pairs("two.json found.csv --group-by image_id"), "2,0\n");
}

TEST_F(Grouping, KnowsAnImageByOtherNames) {
  write("results.json",
        R"([{"image":"a","category_id":1,"bbox":[0,0,5,5]},{"image":"b","category_id":1,"bbox":[0,0,5,5]},
                           {"image":"b","category_id":1,"bbox":[0,0,5,5]}])");
  EXPECT_EQ(pairs("results.json"), "1,2\n");
}

TEST_F(Grouping, HasOneZero) {
  write("layers.csv", "layer,x,y\n-0.0,1,1\n0.0,1,1\n1.0,1,1\n");
  EXPECT_EQ(pairs("layers.csv --group-by layer"), "0,1\n");
}

TEST_F(Grouping, NeedsTwoFilesToShareAnImage) {
  write("labels.json", data_set("1", "yard_07.jpg"));
  write("results.json", R"([{"image_id":"yard_07","bbox":[0,0,10,10]}])");
  EXPECT_TRUE(refuses("results.json labels.json", "share no image_id"));
  EXPECT_TRUE(refuses("results.json labels.json --group-by image_id", "share no image_id"));
  write("renumbered.json", data_set("5", "yard_07.jpg"));
  write("other.json", data_set("1", "dock.jpg"));
  for (const std::string file : {"renumbered.json", "other.json"})
    EXPECT_TRUE(refuses("labels.json " + file, "--group-by file_name"));
  EXPECT_EQ(pairs("labels.json renumbered.json --group-by file_name"), "11,11\n11,12\n12,11\n12,12\n");
}

TEST_F(Grouping, TakesSeveralColumns) {
  write(
      "keys.csv",
      "image,class,\"a,b\",xmin,ymin,xmax,ymax\np,1,,0,0,4,4\np,1,,1,1,5,5\nq,1,z,2,2,6,6\np,2,z,0,0,9,9\n");
  EXPECT_EQ(pairs("keys.csv --group-by image,class"), "0,1\n");
  EXPECT_EQ(pairs("keys.csv --group-by image --group-by class --with class"), "0,1,1\n");
  EXPECT_EQ(out("abut pairs keys.csv --group-by image,class --with group"), "a,b,image,class\n0,1,p,1\n");
#ifndef _WIN32
  EXPECT_EQ(pairs("keys.csv --group-by '\"a,b\"'"), "0,1\n2,3\n");
#endif
  write("joined.csv", "a,b,x,y\n1,23,0,0\n12,3,0,0\n");
  EXPECT_EQ(pairs("joined.csv --group-by a,b"), "");
  write("crossed.csv", "a,b,x,y\n1,3,0,0\n");
  EXPECT_TRUE(refuses("joined.csv crossed.csv --group-by a,b", "in all of its labels"));
}

TEST_F(Grouping, NeverGuessesWhetherLabelsAreNumbers) {
  write("tracks.csv", "frame,xmin,ymin,xmax,ymax\n1.0,0,0,10,10\n2.0,5,5,15,15\n");
  write("zones.csv", "frame,xmin,ymin,xmax,ymax\n1,0,0,10,10\n2,5,5,15,15\n");
  EXPECT_EQ(pairs("tracks.csv zones.csv --group-by frame"), "0,0\n1,1\n");
  EXPECT_TRUE(refuses("tracks.csv zones.csv --group-by frame --labels text", "share no frame"));
  for (const std::string two : {"002", "2.00", "+2", "2.000000000000000000e+00"}) {
    write("other.csv", "frame,x,y\n1,1,1\n" + two + ",6,6\n");
    EXPECT_TRUE(refuses("zones.csv other.csv --group-by frame", "--labels numbers or --labels text")) << two;
    EXPECT_EQ(pairs("zones.csv other.csv --group-by frame --labels numbers"), "0,0\n1,1\n");
    EXPECT_EQ(pairs("zones.csv other.csv --group-by frame --labels text"), "0,0\n");
  }
  write("codes.csv", "code,x,y\n007,0,0\n7,0,0\n9007199254740993,0,0\n9007199254740992,0,0\n");
  EXPECT_EQ(pairs("codes.csv --group-by code"), "");
  EXPECT_EQ(pairs("codes.csv --group-by code --labels numbers"), "0,1\n");
}

}  // namespace
}  // namespace abut::testing
