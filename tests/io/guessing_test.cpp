// Tables that could be read in two ways: each gives the right shapes, or an error that names the flag.
#include <string>

#include "io/reading.hpp"

namespace abut::io {
namespace {

TEST(Totals, AreLabelledFirstAndAddUp) {
  const std::string rows = "id,kind,x,y\na,,1.0,10\nb,,2.0,20\nc,,4.0,41\n";
  for (const char* const total :
       {"Total,,7,71", "sum:,,7.00,71", "Total (3),,7,71", "North Total,,7,71", "Average,,2.33,23.7",
        "Mean,,2.3,24", "Total,,,71", "Average,,2.33e0,2.4E+1",
        "Total ,,7,71\nAverage,,2.3333333333333335,23.67"})
    EXPECT_EQ(names_in(read(rows + total)), (Strings{"a", "b", "c"})) << total;
  for (const char* const record :
       {"d,Total,7,71", "d,Average,2.33,23.7", "Average,,2.334,23.7", "Total,,7,72", "Total,,7,23.7"})
    for (const char* const end : {"", "\n\n"}) {  // the careful path and the fast one
      EXPECT_TRUE(fails(rows + record + end, "--summary-rows skip")) << record;
      EXPECT_EQ(read(rows + record + end, {.skip_summaries = false}).size(), 4U);
      EXPECT_EQ(read(rows + record + end, {.skip_summaries = true}).size(), 3U);
    }
}

TEST(Totals, AreAskedAboutWhereTheNumbersConfirmNothing) {
  const std::string imagej =
      " ,Label,BX,BY,Width,Height\n1,,0,0,2,2\n2,,10,10,2,2\n3,Mean,5,5,2,2\n4,SD,7.071,7.071,0,0\n5,Min,0,0,"
      "2,2\n6,Max,10,10,2,2\n";
  EXPECT_EQ(read(imagej, {.skip_summaries = true}).size(), 2U);
  for (const std::string& table :
       Strings{imagej, imagej + "7,,50,50,2,2\n", "id,x,y\na,1,2\nTotal,1,2\n",
               "id,x,y\nTotal,4,6\na,1,2\nb,3,4\n", "id,x,y\na,1,2\nb,3,4\nMean,2,3\nSD,1.4,1.4\n",
               "id,x,y\na,1,2\nSubtotal,1,2\nb,3,4\n"})
    EXPECT_TRUE(fails(table, "--summary-rows")) << table;
  for (const std::string label : {"Std. Deviation", "STDEV.S", "Standard Error"})
    EXPECT_TRUE(fails("id,x,y\na,0,0\nb,2,4\nAverage,1,2\n" + label + ",1.4,2.8\n", "--summary-rows"));
  EXPECT_EQ(read("id,x,y\nAnn,1,2\nBob,3,5\nMax,7,1\n").size(), 3U);
  EXPECT_EQ(read("id,state,x,y\na,Good,1,2\nb,Average,3,5\nc,SD,7,1\n", {.skip_summaries = false}).size(),
            3U);
}

TEST(Rows, ThatMayBeCommentsOrShiftedAreAskedAbout) {
  const char* const commented = "id,x,y,r\na,0,0,1\n# b,0,0,1\n";
  EXPECT_TRUE(fails(commented, "line 3: the row starts like a comment"));
  EXPECT_EQ(read(commented, {.comments = true}).size(), 1U);
  EXPECT_EQ(read(commented, {.comments = false}).size(), 2U);
  EXPECT_EQ(names_in(read("id,x,y\n#1,0,0\n#2,0,0\n")), (Strings{"#1", "#2"}));

  const char* const shifted = "id,x,y,r,score\na,0,0,1,0.9\n5,0,1,9\n";
  EXPECT_TRUE(
      fails(shifted, "line 3: the row has 4 fields, but the header names 5, so its values may have shifted"));
  EXPECT_EQ(read(shifted, {.pad_short_rows = true}).size(), 2U);
  EXPECT_EQ(read("x,y,note\n0,0,tall\n1,1\n").size(), 2U);
  EXPECT_EQ(read("x,y" + std::string(16'380, ',') + "\n0,0\n1,1\n").notes, Strings());
}

TEST(Totals, MayBeLabelledInTheIdColumnEvenIfNoIdIsKept) {
  const char* const table = "x,y,id\n1,2,a\n3,4,b\n4,6,Total\n\n";
  EXPECT_EQ(read(table).size(), 2U);
  EXPECT_EQ(read(table, {.keep_ids = false}).size(), 2U);
  EXPECT_EQ(read("| n | x | y |\n| a | 1 | 2 |\n| b | 3 | 4 |\n| Total | 4 | 6 |\n\n").size(), 2U);
}

TEST(Totals, MayCloseASection) {
  const char* const table = "id,x,y\na,1,1\nb,2,2\nSubtotal,3,3\nc,3,5\nd,4,5\nSubtotal,7,10\nTotal,10,13\n";
  EXPECT_EQ(names_in(read(table)), (Strings{"a", "b", "c", "d"}));
  EXPECT_TRUE(notes(table, "line 4: skipped as a row of totals (3 in all)"));
}

TEST(Notes, CountWhatIsSkipped) {
  const char* const table = "Survey\nPlot 7\nx,y\nm,m\n1,2\nx,y\n,\nNA,NA\nx,y\n3,4\n";
  EXPECT_TRUE(notes(table, "line 1: \"Survey\" is skipped as a heading (2 in all)"));
  EXPECT_TRUE(notes(table, "line 4: skipped as a row of units (1 in all)"));
  EXPECT_TRUE(notes(table, "line 6: skipped as a repeat of the header (2 in all)"));
  EXPECT_TRUE(notes(table, "line 8: a record without geometry pairs with nothing (1 in all)"));
  EXPECT_TRUE(fails("1,2\n3,4\n5,6\nx,y\n", "line 1: this looks like a record"));  // as `sort` leaves it
}

TEST(Quotes, NeverJoinRowsUnasked) {
  for (const char* const table :
       {"x\ty\tid\n0\t0\t\"a\n1\t0\tb\n2\t0\tc\"\n", "id,x,y\n\"a,0,0\nb,1,0\nc\",2,0\n",
        "x,y,id\n0,0,\"\n1,0,\"\n2,0,c\n", "x\ty\tid\n0\t0\t\"a\n1\t0\tb\n2\t0\tc\n"}) {
    EXPECT_TRUE(fails(table, "--quotes off")) << table;
    EXPECT_EQ(read(table, {.quotes = false}).size(), 3U) << table;
  }
  EXPECT_TRUE(
      fails("bbox\tid\n[0,0,4,4]\t\"a\n[1,1,4,4]\tb\"\n", "--quotes off", {.bbox = BoxForm::corners}));
  EXPECT_EQ(names_in(read("x,y,id\n0,0,\"a\n1,0,b\"\n", {.quotes = true})), Strings{"a\n1,0,b"});
  EXPECT_EQ(names_in(read("x\ty\tid\n0\t0\t\"two\nlines\"\n1\t1\t\"Big\" Ben")),
            (Strings{"two\nlines", "\"Big\" Ben"}));
}

TEST(Columns, NeverTakeACentroidForACorner) {
  const Boxes2 box = {{{0, 1}, {100, 11}}};
  EXPECT_EQ(read_as<Boxes2>(" ,X,Y,XM,YM,BX,BY,Width,Height\n1,50,6,49,5,0,1,100,10"), box);
  EXPECT_EQ(read_as<Boxes2>("BX\tBY\tWidth\tHeight\n0\t1\t100\t10"), box);
  EXPECT_TRUE(fails("X,Y,Left,Top,Width,Height\n50,6,0,1,100,10", "--columns"));
  EXPECT_TRUE(fails("centroid_x,centroid_y,x,y,w,h\n50,6,0,1,100,10", "--columns"));
  EXPECT_EQ(read_as<Boxes2>("x,y,Bx,By\n1,2,3,4"), (Boxes2{{{1, 2}, {1, 2}}}));  // a magnetic field
}

TEST(Columns, NeverTakeAnotherShapeForABox) {
  EXPECT_TRUE(fails("x1,y1,x2,y2,x3,y3,x4,y4\n0,0,5,1,4,6,-1,5", "corners of a polygon"));
  EXPECT_TRUE(fails("cx,cy,w,h,angle\n0,4,1,1,0\n0,0,10,1,90", "line 3: angle is 90"));
  EXPECT_EQ(read("cx,cy,w,h,angle\n0,4,1,1,0.0").size(), 1U);
  for (const std::string angle : {"ang", "tilt", "rotate", "rotated"})
    EXPECT_TRUE(fails("cx,cy,w,h," + angle + "\n0,0,10,1,90", angle + " is 90"));
  for (const std::string header : {"x,y,radii", "x,y,Radius1", "lon,lat,buffer_m"})
    EXPECT_TRUE(fails(header + "\n0,0,10", "may or may not give the size"));
}

TEST(Columns, NeverDropWhatMayBeASize) {
  for (const std::string names :
       {"length,height", "size,_", "d,_", "dx,dy", "rx,ry", "major,minor", "crown_radius,_"}) {
    const std::string table = "x,y," + names + "\n0,0,10,1\n";
    EXPECT_TRUE(fails(table, "may or may not give the size")) << names;
    EXPECT_TRUE(read(table, {.columns = {"x", "y"}}).has_only_points());
    EXPECT_TRUE(read(table, {.radius = 1}).took_radius);
  }
  EXPECT_TRUE(fails("xmin,ymin,xmax,ymax,z,depth\n0,0,1,1,0,1", "--dim 2"));
  EXPECT_EQ(read("x,y,w,h,size\n0,0,1,1,9").size(), 1U);
}

TEST(Columns, NeverGuessTheAxisOfASize) {
  const char* const with_length = "cx,cy,length,width,height\n0,0,10,1,7\n";
  EXPECT_TRUE(fails(with_length, "--columns cx,cy,size_x=NAME,size_y=NAME"));
  EXPECT_TRUE(fails(with_length, "size_x", {.columns = {"cx", "cy", "length", "width", "height"}}));
  EXPECT_EQ(read_as<Boxes2>(with_length, {.columns = {"cx", "cy", "size_x=length", "size_y=width"}}),
            (Boxes2{{{-5, -0.5}, {5, 0.5}}}));
  const char* const z_up = "x,y,z,width,depth,height\n0,0,0,2,10,1\n";
  EXPECT_TRUE(fails(z_up, "--columns x,y,z,size_x=NAME,size_y=NAME,size_z=NAME"));
  EXPECT_TRUE(fails(z_up, "size_x", {.columns = {"x", "y", "z", "width", "depth", "height"}}));
  EXPECT_EQ(
      read_as<Boxes3>(z_up, {.columns = {"x", "y", "z", "size_x=width", "size_y=depth", "size_z=height"}}),
      (Boxes3{{{0, 0, 0}, {2, 10, 1}}}));
}

TEST(Columns, OfOrdinaryExportsAreRead) {
  EXPECT_EQ(read_as<Boxes2>("start_lat,start_lon,end_lat,end_lon\n40,-90,35,-100\n36,-99,38,-92\n"),
            (Boxes2{{{-100, 35}, {-90, 40}}, {{-99, 36}, {-92, 38}}}));
  EXPECT_EQ(read_as<Spheres>("x,y,z,u,v,w\n10,10,0,0.5,-1,0.25\n", {.radius = 2}),
            (Spheres{{{10, 10, 0}, 2}}));

  const Dataset spots = read(
      "LABEL,ID,POSITION_X,POSITION_Y,FRAME,RADIUS\nLabel,Spot ID,X,Y,Frame,Radius\nLabel,Spot "
      "ID,X,Y,Frame,R\n"
      ",,(pixel),(pixel),,(pixel)\nID7,7,10,13,4,2.0\n",
      {.id = "LABEL", .group_by = {"FRAME", "ID"}});
  EXPECT_EQ(std::get<Circles>(spots.shapes), (Circles{{{10, 13}, 2}}));
  EXPECT_EQ(spots.name(0), "ID7");
  EXPECT_EQ(spots.groups[0][0], "4");
  EXPECT_EQ(spots.groups[1][0], "7");

  const std::string stem = "AreaShape_BoundingBox";
  const std::string table =
      stem + "Maximum_X," + stem + "Maximum_Y," + stem + "Minimum_X," + stem + "Minimum_Y\n3,4,1,2\n";
  EXPECT_TRUE(fails(table, "--columns xmin=NAME,ymin=NAME,xmax=NAME,ymax=NAME"));
  EXPECT_EQ(read_as<Boxes2>(table, {.columns = {"xmin=" + stem + "Minimum_X", "ymin=" + stem + "Minimum_Y",
                                                "xmax=" + stem + "Maximum_X", "ymax=" + stem + "Maximum_Y"}}),
            (Boxes2{{{1, 2}, {3, 4}}}));
}

TEST(Columns, FindThePlaceOfAThing) {
  for (const char* const table :
       {"stop_lat,stop_lon\n2,1", "shape_pt_lon,shape_pt_lat\n1,2", "Lat_WGS84,Lon_WGS84\n2,1",
        "Site Longitude (deg),Site Latitude (deg)\n1,2", "east,north\n1,2", "x,y,home_lat,home_lon\n1,2,3,4",
        "x,y,height\n1,2,30", "decimalLatitude,decimalLongitude\n2,1"})
    EXPECT_EQ(read_as<Boxes2>(table), (Boxes2{{{1, 2}, {1, 2}}})) << table;
  EXPECT_TRUE(notes("x,y,height\n1,2,30", "read as points, without \"height\""));
  EXPECT_TRUE(fails("pickup_lat,pickup_lon,dropoff_lat,dropoff_lon\n1,2,3,4", "compete"));
  EXPECT_TRUE(fails("acc_x,acc_y\n1,2", "found no header"));
  EXPECT_EQ(read_as<Boxes2>("east,north,width,height\n1,2,3,4"), (Boxes2{{{1, 2}, {4, 6}}}));
}

TEST(Columns, MayFollowRowNames) {
  for (const char* const table : {"\"x\" \"y\"\n\"7\" 1 2\n", "\"n\"\t\"x\"\t\"y\"\n\"7\"\t5\t1\t2\n",
                                  "\"x\",\"y\"\n\"7\",1,2\n", "\"n\",\"x\",\"y\"\n\"7\",\"a\",1,2\n"}) {
    EXPECT_EQ(read_as<Boxes2>(table), (Boxes2{{{1, 2}, {1, 2}}})) << table;
    EXPECT_EQ(names_in(read(table)), Strings{"7"});
  }
  for (const char* const table :
       {"x y\n7 1 2\n", "\"x\";\"y\"\n\"7\";\"1\";\"2\"\n", "name,x,y\n\"a\",1,5,2\n"})
    EXPECT_TRUE(fails(table, "list every column with --columns")) << table;
}

TEST(Columns, MayHoldAListWhoseFormIsGiven) {
  for (const char* const table :
       {"id,width,height,bbox\na,9,9,\"[2, 4, 6, 8]\"\nbox,9,9,[]\n", "Box;id\n(2.0,4,6,8);a\n",
        "id,bbox\na,[2. 4. 6. 8.]\nid,bbox\n", "id\tbounding box\na\t2 4 6 8\n"}) {
    EXPECT_TRUE(fails(table, "say which with --bbox")) << table;
    EXPECT_EQ(read_as<Boxes2>(table, {.bbox = BoxForm::corner_and_size}), (Boxes2{{{2, 4}, {8, 12}}}));
    EXPECT_EQ(read_as<Boxes2>(table, {.bbox = BoxForm::corners}), (Boxes2{{{2, 4}, {6, 8}}}));
    EXPECT_EQ(read_as<Boxes2>(table, {.bbox = BoxForm::center_and_size}), (Boxes2{{{-1, 0}, {5, 8}}}));
  }
  EXPECT_EQ(read("id,where\na,1 2 3 4", {.bbox = BoxForm::corners, .columns = {"bbox=where"}}).size(), 1U);
  EXPECT_TRUE(fails("id,bbox\na,1 2 3 4 5", "line 2: bbox \"1 2 3 4 5\" is not a list of four",
                    {.bbox = BoxForm::corners}));
}

TEST(Columns, AreNotMadeAListByATitleOrAnId) {
  for (const char* const table : {"Boxes,,,\nx1,y1,x2,y2\n1,2,3,4\n", "id,x1,y1,x2,y2\nbox,,,,\na,1,2,3,4\n"})
    EXPECT_EQ(read_as<Boxes2>(table), (Boxes2{{{1, 2}, {3, 4}}})) << table;
}

TEST(Units, AreConvertedToThatOfX) {
  for (const char* const table : {"x (m),y (m),diameter (cm)\n1,2,1.4", "x_m,y_cm,r_mm\n1,200,7",
                                  "x,y,r\nm,(km),[cm]\n1,0.002,0.7", "x [metres],y [metres],r\n1,2,0.007",
                                  "x (Meter),y (m),r (centimeter)\n1,2,0.7", "x (m.),y (m.),r (mm.)\n1,2,7"})
    EXPECT_EQ(read_as<Circles>(table), (Circles{{{1, 2}, 0.007}})) << table;
  EXPECT_EQ(read_as<Boxes2>("x_ft,y_ft,w_in,h_in\n0,0,12,6"), (Boxes2{{{0, 0}, {1, 0.5}}}));
  EXPECT_EQ(read_as<Circles>("x_m,y_m,r\n1,2,3", {.unit = "cm"}), (Circles{{{100, 200}, 3}}));
  EXPECT_EQ(read_as<Circles>("e_m,n_m,crown_cm\n1,2,50", {.columns = {"x=e_m", "y=n_m", "r=crown_cm"}}),
            (Circles{{{1, 2}, 0.5}}));
  EXPECT_TRUE(notes("x_m,y_m,r_cm\n1,2,3", "\"r_cm\" is converted from cm to m"));
}

TEST(Units, AreAskedForWhereInDoubt) {
  EXPECT_TRUE(fails("x,y,diameter_cm\n1,2,40", "as in --unit m or --unit cm"));
  EXPECT_EQ(read_as<Circles>("x,y,diameter_cm\n1,2,40", {.unit = "m"}), (Circles{{{1, 2}, 0.2}}));
  for (const char* const table : {"x (kpc),y (kpc),r (pc)\n1,2,3", "x_m,y_m,r [links]\n1,2,3"})
    EXPECT_TRUE(fails(table, "may be in another unit")) << table;
  EXPECT_EQ(read("x_m,y_m,r (mean)\n1,2,3", {.columns = {"x_m", "y_m", "r (m)=r (mean)"}}).size(), 1U);
  EXPECT_EQ(read("x (pc),y (pc),r (pc)\n1,2,3").notes, Strings());
  EXPECT_EQ(read("lon,lat,radius_km\n1,2,3").unit, "km");
  EXPECT_TRUE(
      fails("lon,lat,radius_km\n1,2,3", "is in km, which cannot be turned into deg", {.unit = "deg"}));
  EXPECT_TRUE(fails("x_px,y_px,r_mm\n1,2,3", "cannot be turned into px"));
  EXPECT_EQ(read("lon,lat,z_m\n1,2,3").dimensions(), 3U);
}

TEST(Units, AreAskedForBesideLongitude) {
  EXPECT_TRUE(fails("lon,lat,r\n1,2,3", "\"r\" needs a unit"));
  EXPECT_TRUE(fails("lat,lon,width,height\n1,2,3,4", "--unit deg"));
  EXPECT_EQ(read("lon,lat,r\n1,2,3", {.unit = "deg"}).notes, Strings());
}

TEST(Sizes, AreAddedAsOnPaper) {
  for (const char* const exponent : {"e-1", "e-3", "e-9", "e2"}) {
    std::string by_corners = "xmin,ymin,xmax,ymax\n", by_size = "x,y,w,h\n", by_center = "cx,cy,w,h\n";
    const auto row = [&](std::initializer_list<int> numbers) {
      std::string text;
      for (const int number : numbers) text += std::to_string(number) + exponent + ',';
      return text + '\n';
    };
    for (int x = -50; x < 50; ++x)
      for (const int half : {1, 2, 3, 7, 123456789}) {
        by_corners += row({x, 0, x + 2 * half, 2});
        by_size += row({x, 0, 2 * half, 2});
        by_center += row({x + half, 1, 2 * half, 2});
      }
    EXPECT_EQ(read(by_size).shapes, read(by_corners).shapes) << exponent;
    EXPECT_EQ(read(by_center).shapes, read(by_corners).shapes) << exponent;
  }
  EXPECT_EQ(read_as<Boxes2>("x,y,w,h\n0.30000000000000004,1e-30,1e300,1e-30")[0],
            (Box<2, double>{{0.30000000000000004, 1e-30}, {1e300, 2e-30}}));
}

TEST(Coco, IsNotTakenForWhatOnlyResemblesIt) {
  const char* const corners = R"({"annotations": [{"bbox": [1, 2, 3, 4], "bbox_mode": 0}]})";
  EXPECT_TRUE(fails(corners, "say --bbox xyxy"));
  EXPECT_EQ(read_as<Boxes2>(corners, {.bbox = BoxForm::corners}), (Boxes2{{{1, 2}, {3, 4}}}));
  EXPECT_EQ(read(R"({"annotations": [{"bbox": [1, 2, 3, 4], "bbox_mode": 1}]})").size(), 1U);
  const char* const turned = R"([{"image_id": 1, "bbox": [1, 2, 3, 4], "attributes": {"rotation": 45.0}}])";
  EXPECT_TRUE(fails(turned, "never rotated"));
  EXPECT_EQ(read(turned, {.bbox = BoxForm::corner_and_size}).size(), 1U);
  EXPECT_EQ(read(R"([{"image_id": 1, "bbox": [1, 2, 3, 4], "attributes": {"rotation": 0.0}}])").size(), 1U);
  const std::string image = R"({"image_id": 1, "annotations": [{"bbox": [1, 2, 3, 4]}]})";
  EXPECT_TRUE(fails(image + '\n' + image, "line 2: a second list"));
}

TEST(Obj, TellsACommentFromTheRestOfAName) {
  std::string mesh = "v 0 0 0\n";
  for (const std::string name : {"a\t# one", "a #", "a#1 # two", "a # 3", "C#"})
    mesh += "o " + name + "\nf 1 1 1\n";
  EXPECT_EQ(names_in(read(mesh, {.id = "object"})), (Strings{"a", "a", "a#1", "a # 3", "C#"}));
}

TEST(Radius, MakesSpheresOfPointsAlone) {
  EXPECT_EQ(read_as<Circles>("x,y,height\n1,2,9", {.radius = 3}), (Circles{{{1, 2}, 3}}));
  EXPECT_EQ(read_as<Spheres>("x,y,z\n1,2,3", {.radius = 0}), (Spheres{{{1, 2, 3}, 0}}));
  EXPECT_FALSE(read("x,y,r\n1,2,0", {.radius = 3}).took_radius);
  EXPECT_FALSE(read("x,y,w,h\n1,2,0,1", {.radius = 3}).took_radius);
  EXPECT_TRUE(fails("x,y\n1e200,0", "beyond 1e150", {.radius = 3}));
}

}  // namespace
}  // namespace abut::io
