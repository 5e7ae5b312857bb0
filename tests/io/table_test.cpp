#include <limits>
#include <string>
#include <utility>

#include "io/formats.hpp"
#include "io/reading.hpp"

namespace abut::io {
namespace {

constexpr double inf = std::numeric_limits<double>::infinity();

std::string as_utf16(std::u16string_view text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

TEST(Table, ReadsTheSameHoweverItWasSaved) {
  const std::u16string wide = u"\uFEFFid\tx\ty\tr\r\nZo\u00EB\t1.5\t-2\t3\r\nb\t1200\t5\t0.25\r\n";
  const Strings files = {
      "id,x,y,r\nZoë,1.5,-2,3\nb,1200,5,0.25\n",
      "id,x,y,r\rZoë,1.5,-2,3\rb,1200,5,0.25",
      "\xEF\xBB\xBFID,X,Y,R\r\nZoë,1.5,-2,3\r\nb,1200,5,0.25\r\n\x1A",
      "id,x,y,r,H\xF6he\nZoë,1.5,-2,3,\xE9\nb,1200,5,0.25,\n",
      as_utf16(wide, false),
      as_utf16(wide, true),
      "id;x;y;r\nZoë;1,5;-2;3\nb;1.200;5;0,25\n",
      "sep=;\nid;x;y;r\nZoë;1,5;\xE2\x88\x92"
      "2;+3\nb;1\xC2\xA0"
      "200,0;5;2,5E-01\n",
      "id,x,y,r\nZoë,\"1,5\",-2,3\nb,1200,5,\"0,25\"\n",
      "\"id\",\"x\",\"y\",\"r\"\n\"Zoë\",\"1.5\",\"-2\",\"3\"\n\"b\",\"1,200\",\"5\",\".25\"\n",
      " id , x , y , r \n Zoë , 1.5 , -2 , 3 \n b , 1.2e3 , 5. , 0.25 \n",
      "id    x    y  r\nZoë   1.5 -2  3  \n b \t1200   5  0.25\n",
      "# id x y r\nZoë 1.5 -2 3\n# a remark\nb 1200 5 0.25\n",
      "r,note,y,x,id,,\n3,\"two\nlines, \"\"quoted\"\"\",-2,1.5,Zoë,,\n0.25,5\" nail,5,1200,b,,aside\n",
      "Trees by x and y,,,\n,,,\nid,x (m),y [m],r_m\n,m,m,(m)\nZoë,1.5,-2,3\n\n  \nb,1200,5,0.25\n,,,\n",
      "Crown width and height\nPlot 7\nid,x,y,r\nZoë,1.5,-2,3\nb,1200,5,0.25\n",
      "```\n| id | x | y | r |\n|---|--:|--:|--:|\n| Zoë | 1.5 | -2 | 3 |\n| b | 1200 | 5 | 0.25 |\n```\n",
      "id,x,y,r\nZoë,1.5,-2,3\n\xEF\xBB\xBFid,x,y,r\nb,1200,5,0.25\nTotal,1201.5,3,3.25\n",
  };
  for (const std::string& file : files) {
    SCOPED_TRACE(file);
    const Dataset dataset = read(file);
    EXPECT_EQ(std::get<Circles>(dataset.shapes), (Circles{{{1.5, -2}, 3}, {{1200, 5}, 0.25}}));
    EXPECT_EQ(names_in(dataset), (Strings{"Zoë", "b"}));
  }
}

TEST(Table, ReadsEachFormOfUnicode) {
  std::string utf32;
  for (const char32_t code : std::u32string_view(U"\uFEFFid,x,y\n\U0001F600,1,2\n"))
    for (const int shift : {24, 16, 8, 0}) utf32 += static_cast<char>(code >> shift);
  EXPECT_EQ(names_in(read(utf32)), Strings{"\U0001F600"});
  std::u16string half_a_pair = u"\uFEFFid,x,y\na?,1,2";
  half_a_pair[9] = 0xD83D;
  EXPECT_TRUE(fails(as_utf16(half_a_pair, true), "--encoding"));
  EXPECT_EQ(read(as_utf16(half_a_pair, true), {.keep_ids = false}).size(), 1U);
  EXPECT_TRUE(fails(as_utf16(u"\uFEFFx,y\n1,2", false) + '3', "cut short, within a character"));
}

TEST(Table, NeverGuessesAnEncoding) {
  const char* const cyrillic = "id,x,y\n\xCC\xEE\xF1\xEA\xE2\xE0,0,0\n";
  EXPECT_TRUE(
      fails(cyrillic, "line 2: the name or label \"\\xCC\\xEE\\xF1\\xEA\\xE2\\xE0\" is not valid text"));
  EXPECT_TRUE(fails(cyrillic, "--encoding"));
  EXPECT_EQ(read(cyrillic, {.encoding = "windows-1251"}).name(0), "Москва");
  EXPECT_TRUE(fails("x_mm,y_mm,r_\xB5m\n1,2,3\n", "--encoding"));
  const std::string unmarked = as_utf16(u"\u540D\u524D,x,y\nab,1,2\n", false);
  EXPECT_TRUE(fails(unmarked, "--encoding utf-16le"));
  EXPECT_EQ(read(unmarked, {.encoding = "utf-16le", .id = "名前"}).name(0), "ab");
}

TEST(Table, KnowsTheUsualSpellingsOfABox) {
  for (const char* const file : {
           "xmin,xmax,ymin,ymax\n1,5,2,8",
           "min_x,min_y,max_x,max_y\n1,2,5,8",
           "minX,minY,maxX,maxY\n1,2,5,8",
           "Min X,Min Y,Max X,Max Y\n1,2,5,8",
           "bbox.xmin,bbox.ymin,bbox.xmax,bbox.ymax\n1,2,5,8",
           "x1,y1,x2,y2\n1,2,5,8",
           "x0,y0,x1,y1\n1,2,5,8",
           "left,top,right,bottom\n1,2,5,8",
           "left,top,right,bottom\n1,8,5,2",
           "west,south,east,north\n1,2,5,8",
           "min_lat,min_lon,max_lat,max_lon\n2,1,8,5",
           "x,y,w,h\n1,2,4,6",
           "left,top,width,height\n1,2,4,6",
           "xmin,ymax,width,height\n1,8,4,6",
           "cx,cy,w,h\n3,5,4,6",
           "x_center,y_center,width,height\n3,5,4,6",
           "x,y,half_width,half_height\n3,5,2,3",
           "file,width,height,depth,xmin,ymin,xmax,ymax\nf,640,480,3,1,2,5,8",
       })
    EXPECT_EQ(read_as<Boxes2>(file), (Boxes2{{{1, 2}, {5, 8}}})) << file;
}

TEST(Table, ReadsEveryKindOfShape) {
  EXPECT_EQ(read_as<Boxes3>("xmin,ymin,zmin,xmax,ymax,zmax\n1,2,3,4,5,6"), (Boxes3{{{1, 2, 3}, {4, 5, 6}}}));
  EXPECT_EQ(read_as<Boxes3>("x,y,z,w,h,d\n1,2,3,4,5,6"), (Boxes3{{{1, 2, 3}, {5, 7, 9}}}));
  EXPECT_EQ(read_as<Spheres>("cx,cy,cz,radius\n1,2,3,4"), (Spheres{{{1, 2, 3}, 4}}));
  EXPECT_EQ(read_as<Circles>("x,y,diameter,height\n1,2,3,9"), (Circles{{{1, 2}, 1.5}}));
  EXPECT_EQ(read_as<Circles>("x,y,z,r\n1,2,3,4", {.dimensions = 2}), (Circles{{{1, 2}, 4}}));
  EXPECT_EQ(read_as<Boxes2>("Latitude,Longitude,depth\n1,2,3"), (Boxes2{{{2, 1}, {2, 1}}}));
  EXPECT_EQ(read_as<Boxes3>("x,y,z,r,g,b\n1,2,3,255,0,0"), (Boxes3{{{1, 2, 3}, {1, 2, 3}}}));
  EXPECT_EQ(read_as<Boxes2>("x1,y1,x2,y2\n-inf,-Infinity,INF,0\n"), (Boxes2{{{-inf, -inf}, {inf, 0}}}));
  EXPECT_EQ(read_as<Spheres>("x,y,z,r\n"), Spheres());
}

TEST(Table, KeepsEveryBitOfADouble) {
  EXPECT_EQ(read_as<Circles>("x,y,r\n0.1,1.0000000000000002,5e-324\n9007199254740993,1e-999,0\n\n"),
            (Circles{{{0.1, 1.0000000000000002}, 5e-324}, {{9007199254740992.0, 0}, 0}}));
}

TEST(Table, RefusesColumnsThatCompeteOrAreMissing) {
  EXPECT_TRUE(fails("x,y,x\n1,2,3", "line 1: columns 1 (\"x\") and 3 (\"x\") compete"));
  EXPECT_TRUE(fails("x,y,lon,lat\n1,2,3,4", "compete"));
  EXPECT_TRUE(fails("x,y,cx,cy,w,h\n1,2,3,4,5,6", "compete"));
  EXPECT_TRUE(fails("xmin,left,ymin,xmax,ymax\n1,2,3,4,5", "--columns"));
  EXPECT_TRUE(fails("x,y,w,h,r\n1,2,3,4,5", "both a box and a radius"));
  EXPECT_TRUE(fails("xmin,ymin,xmax\n1,2,3", "\"ymin\" has no ymax or height"));
  EXPECT_TRUE(fails("x,y,w\n1,2,3", "\"y\" has no height"));
  EXPECT_TRUE(fails("xmin,ymin,zmin,xmax,ymax\n1,2,3,4,5", "--dim 2"));
  EXPECT_TRUE(fails("x,y\n1,2", "no columns for z", {.dimensions = 3}));
  EXPECT_TRUE(fails("id,x,y,id\n1,2,3,4", "both called \"id\""));
  EXPECT_TRUE(fails("x,y\n1,2", "no column \"name\"; the columns are \"x\", \"y\"", {.id = "name"}));
  EXPECT_TRUE(fails("0,0,1,1\n", "line 1: the table has no header"));
  EXPECT_TRUE(fails("a,b,c,d\n0,0,1,1\n", "--columns"));
}

TEST(Table, SaysWhatItAssumed) {
  EXPECT_EQ(read("id,x,y,w,h,colour\na,1,2,3,4,red\n").notes, Strings());
  EXPECT_TRUE(notes("width,height,x1,y1,x2,y2\n9,9,1,2,3,4", "without \"width\", \"height\""));
  EXPECT_TRUE(notes("x,y,breite\n1,2,3", "read as points, without \"breite\""));
  EXPECT_TRUE(notes("x,y,r,score\n1,2,3", "line 2: a row is shorter", {.pad_short_rows = true}));
  EXPECT_TRUE(notes("x,y\n1,2\n3,4\nTotal,6", "line 4: skipped as a row of totals"));
}

TEST(Table, TakesColumnsFromTheOptions) {
  const Circles circle = {{{1.5, 2}, 3}};
  const ReadOptions in_order{.columns = {"r", "_", "x", "y"}};
  for (const char* const file :
       {"3,a,1.5,2", "3, a, 1.5, 2", "3;a b;1,5;2", "3 a 1,5 2", "# 7\nA,B,C,D\n3,a,1.5,2"})
    EXPECT_EQ(read_as<Circles>(file, in_order), circle) << file;
  for (const char* const file : {"# circles: x y r\n1.5 2 3", "# x y r\n1.5,2,3", "# x y r\n1.5 2 3"})
    EXPECT_EQ(read_as<Circles>(file, {.columns = {"x", "y", "r"}}), circle) << file;
  EXPECT_TRUE(fails("3,a,1.5,2,7", "has 5 fields, but --columns names 4", in_order));
  EXPECT_TRUE(fails("3,a,oops,2\n3,a,1,2", "line 1: x \"oops\"", in_order));

  EXPECT_EQ(read_as<Circles>("w,h,r,y,x\n9,9,3,2,1.5", {.columns = {"x", "y", "r"}}), circle);
  EXPECT_EQ(read_as<Circles>("size,N,E\n3,2,1.5", {.columns = {"x=e", "y=n", "r=size"}}), circle);
  EXPECT_EQ(read_as<Circles>("x,y,r\n1.5,2,3", {.columns = {"x", "y"}, .prefer_header = true}), circle);
  EXPECT_TRUE(fails("a,b\n1,2", "no header with all the columns", {.columns = {"x=a", "y=c"}}));
}

TEST(Table, NeverGuessesADecimalMark) {
  EXPECT_TRUE(
      fails("x;y\n1;2\n1,234;2", "line 3: x \"1,234\" could be 1234 or 1.234; say which with --decimal"));
  EXPECT_TRUE(fails("x;y\n1.234;2\n\n", "could be 1.234 or 1234"));
  EXPECT_TRUE(fails("x,y\n\"1,234\",2", "--decimal"));
  EXPECT_TRUE(fails("x;y\n0,5;2\n0.5;2\n\n", "line 3: x \"0.5\" does not fit the decimal commas"));
  EXPECT_TRUE(fails("x,y\n1,5,2,5", "the row has 4 fields, but the header names 2"));

  const auto first_x = [](const char* text, char mark = 0) {
    return read_as<Boxes2>(text, {.decimal_mark = mark})[0].min[0];
  };
  EXPECT_EQ(first_x("x;y\n1,234;2", ','), 1.234);
  EXPECT_EQ(first_x("x;y\n1,234;2", '.'), 1234);
  EXPECT_EQ(first_x("x;y\n1,234;2\n0,125;1"), 1.234);
  EXPECT_EQ(first_x("x;y\n1.234;2\n0,5;1"), 1234);
  EXPECT_EQ(first_x("x;y\n1.234;2\n0.5;1"), 1.234);
  EXPECT_EQ(first_x("x;y\n1.234E+03;2"), 1234);
  EXPECT_EQ(first_x("x,y\n1.234,2"), 1.234);
}

TEST(Table, NamesTheLineAndCauseOfBadData) {
  const std::string start = "id,x1,y1,x2,y2\n\"two\r\nlines\",0,0,1,1\r\n\n";
  for (const auto& [row, message] : std::vector<std::pair<const char*, std::string>>{
           {"a,0,0,1,nan", "y2 \"nan\" is not a number"},
           {"a,0,0,1,1e999", "y2 \"1e999\" is not a number"},
           {"a,0,0,1,0x10", "y2 \"0x10\" is not a number"},
           {"#a,0,0,1,3m", "y2 \"3m\" is not a number"},
           {"a,0,,1,1", "y1 is empty"},
           {"a,2,0,1,1", "x1 (2) is greater than x2 (1)"},
           {"a,inf,0,inf,1", "with x1 (inf), x2 (inf), the box has no place"},
           {"a,0,0,1", "the row has 4 fields, but the header names 5"},
           {"\"a,0,0,1,1", "a quote opens here and is never closed"},
           {"\"a,0,0,1,1\n\"b\",0,0,1,1", "a quote opens here and is never closed"},
       })
    EXPECT_TRUE(fails(start + row + "\nz,0,0,1,1\n", "in, line 5: " + message));

  EXPECT_TRUE(fails("x,y,w,h\n1e30,0,-1,1", "w (-1) is negative"));
  EXPECT_TRUE(fails("x,y,r\n0,0,-1", "r (-1) is negative"));
  EXPECT_TRUE(fails("x,y,r\n0,1e151,1", "y (1e+151) is beyond 1e150"));
  EXPECT_TRUE(fails("x,y\n#N/A,1", "x \"#N/A\" is not a number"));
  EXPECT_TRUE(fails("x y score\n1 2", "the row has 2 fields"));
  EXPECT_TRUE(fails("left,top,right,bottom\n0,0,1,1\n0,5,1,4", "line 3: top (5) is greater than bottom (4)"));
}

TEST(Table, NumbersRecordsWithoutGeometryButNotEmptyRows) {
  EXPECT_EQ(names_in(read("n,x,y\na,1,1\nb,,\n\n,,\nc,NA,NA\nd,2,2\n")), (Strings{"0", "3"}));
  EXPECT_EQ(names_in(read("id,x,y\n,1,1\nb,,\n#c,1,1\nTotal,7,7\n,2,2\n",
                          {.comments = false, .skip_summaries = false})),
            (Strings{"0", "#c", "Total", "4"}));
  EXPECT_EQ(names_in(read("id,Name,x,y\n007,\" a\"\"b\",1,1", {.id = "name"})), Strings{" a\"b"});
  EXPECT_EQ(names_in(read("id,x,y\n007,1,1", {.id = "name", .id_required = false})), Strings{"007"});
}

TEST(Table, ReadsTheSameWhereverTheWindowEnds) {
  std::u16string text = u"\uFEFFid,x,y\r\n";
  for (int i = 0; i < 10; ++i) text += u"plain,10.5,200\r\n\"\U0001F600\"\"\r\n\",1,2\r\n";
  const std::string bytes = as_utf16(text, false), with_fault = bytes + as_utf16(u"z,1,?", false);
  const Dataset whole = read(bytes);
  ASSERT_EQ(whole.name(19), "\U0001F600\"\n");
  for (std::size_t window = 20; window < 100; ++window) {
    Input input = Input::over(bytes, "in", window), faulty = Input::over(with_fault, "in", window);
    const Dataset dataset = read_any(input, {});
    EXPECT_EQ(dataset.shapes, whole.shapes);
    EXPECT_EQ(names_in(dataset), names_in(whole));
    EXPECT_THROW(read_any(faulty, {}), ReadError);
    EXPECT_EQ(faulty.line(), 32U);
  }
}

}  // namespace
}  // namespace abut::io
