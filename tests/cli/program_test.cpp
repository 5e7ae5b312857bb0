// The abut program, end to end.
#include <cstdlib>
#include <sstream>
#include <string>
#include <vector>

#include <abut/version.h>
#include <abut/method.hpp>

#include "cli/shell.hpp"

namespace abut::testing {
namespace {

using Program = Shell;
using Pairs = Shell;
using Generate = Shell;
using Compare = Shell;
using OutputFile = Shell;

TEST_F(Program, DescribesItself) {
  EXPECT_EQ(out("abut --version"), "abut " ABUT_VERSION "\n");
  for (const std::string command : {"", "pairs", "compare", "generate"})
    EXPECT_TRUE(has_text(out("abut " + command + " --help"), "Examples:\n  abut " + command));
  EXPECT_TRUE(
      has_text(out("abut pairs --help"), "\n  x,y,w,h               corner and size    x,y     points\n"));
}

TEST_F(Program, ExitsWith2ForBadUsage) {
  EXPECT_TRUE(fails("abut", 2, "a command is needed"));
  EXPECT_TRUE(fails("abut boxes.csv", 2, "\"boxes.csv\" is not a command"));
  EXPECT_TRUE(fails("abut pairs", 2, "FILE"));
  EXPECT_TRUE(fails("abut pairs - -", 2, "standard input"));
  EXPECT_TRUE(fails("abut pairs boxes.csv --fast", 2, "\"--fast\" is an unknown option"));
  EXPECT_TRUE(fails("abut pairs boxes.csv --method best", 2, "one of: auto brute-force"));
  EXPECT_TRUE(fails("abut pairs boxes.csv --margin -1", 2, "--margin needs a number, zero or more"));
  EXPECT_TRUE(fails("abut pairs boxes.csv --cell-size nan", 2, "--cell-size"));
  EXPECT_TRUE(fails("abut pairs boxes.csv --threads -1", 2, "--threads"));
  EXPECT_TRUE(fails("abut pairs boxes.csv --id2 id", 2, "second file"));
  EXPECT_TRUE(fails("abut pairs boxes.csv --columns xmin,ymin,xmax", 2, "no ymax"));
  EXPECT_TRUE(fails("abut generate --scene moon", 2, "no scene \"moon\""));
  EXPECT_TRUE(fails("abut generate --scene game --dim 3", 2, "only with --dim 2"));
  EXPECT_TRUE(fails("abut compare", 2, "FILE or --scene"));
  EXPECT_TRUE(fails("abut compare boxes.csv --scene game", 2, "excludes"));
}

TEST_F(Program, ExitsWith1ForBadData) {
  write("bad.csv", "x,y\n1,2\n3,oops\n");
  EXPECT_TRUE(fails("abut pairs bad.csv", 1, "abut: bad.csv, line 3: y \"oops\" is not a number\n"));
  EXPECT_TRUE(fails("abut compare - <bad.csv", 1, "standard input, line 3"));
  EXPECT_TRUE(fails("abut pairs absent.csv", 1, "absent.csv: cannot open it"));
  EXPECT_TRUE(fails("abut pairs .", 1, ".: cannot "));
}

TEST_F(Pairs, AreTheSameWithEveryMethod) {
  for (const Method method : all_methods) {
    const Result result = run("abut pairs boxes.csv --sorted --method " + std::string(name(method)));
    EXPECT_EQ(result.out, expected_pairs);
    EXPECT_EQ(result.err, "");
  }
}

TEST_F(Pairs, FollowTheFlags) {
  EXPECT_EQ(out("abut pairs - --count <boxes.csv"), "2\n");
  EXPECT_EQ(out("abut pairs boxes.csv --no-touching"), "a,b\nA,B\n");
  EXPECT_EQ(out("abut pairs boxes.csv --margin 0.5 --sorted"), "a,b\nA,B\nA,C\nB,C\nC,D\n");
  EXPECT_EQ(out("abut pairs boxes.csv --group-by ymax --margin 0.5"), "a,b\nC,D\n");
  EXPECT_EQ(out("abut pairs boxes.csv --id xmax --no-touching"), "a,b\n2,3\n");
  write("bare.txt", "0 1 0 1\n1 2 0 1\n");
  EXPECT_EQ(out("abut pairs bare.txt --columns xmin,xmax,ymin,ymax"), "a,b\n0,1\n");
  write("commas.csv", "x;y\n1,000;1\n1;1\n");
  EXPECT_EQ(out("abut pairs commas.csv --decimal comma --count"), "1\n");
  EXPECT_EQ(out("echo x,y | abut pairs -"), "a,b\n");
}

TEST_F(Pairs, JoinTwoFiles) {
  write("circles.csv", "name,x,y,r\nmisses the corner,-1,-1,1.2\n\"hits, just\",-1,1,1\n");
  write("balls.csv", "x,y,z,r\n5,5,9,1\n");
  write("bare.txt", "5.5 3.5\n");
  EXPECT_EQ(out("abut pairs boxes.csv circles.csv"), "a,b\nA,1\n");
  EXPECT_EQ(out("abut pairs boxes.csv circles.csv --id2 name"), "a,b\nA,\"hits, just\"\n");
  EXPECT_EQ(out("abut pairs circles.csv boxes.csv --id name"), "a,b\n\"hits, just\",A\n");
  EXPECT_EQ(out("abut pairs boxes.csv bare.txt --columns x,y"), "a,b\nD,0\n");
  EXPECT_TRUE(fails("abut pairs boxes.csv balls.csv", 1, "boxes.csv is 2D but balls.csv is 3D; --dim 2"));
  EXPECT_EQ(out("abut pairs boxes.csv balls.csv --dim 2"), "a,b\nD,0\n");
  EXPECT_EQ(out("echo x,y | abut pairs balls.csv - --sorted"), "a,b\n");
}

TEST_F(Pairs, WrapAroundWithAPeriod) {
  write("edges.csv", "x,y,r\n1,30,2\n98,31,3\n");
  EXPECT_EQ(out("abut pairs edges.csv --period 100,60"), "a,b,shift_x,shift_y\n0,1,-1,0\n");
  EXPECT_EQ(out("abut pairs boxes.csv --period 0,4 --sorted"), "a,b,shift_x,shift_y\nA,B,0,0\nB,C,0,0\n");
  EXPECT_EQ(out("abut pairs boxes.csv --period 6,3,0,100 --sorted"),
            "a,b,shift_x,shift_y\nA,B,0,0\nA,D,-1,0\nB,C,0,0\n");
  EXPECT_EQ(out("abut pairs boxes.csv --period 2,0 --group-by ymax --no-touching --count"), "1\n");
  write("ball.csv", "x,y,z,r\n0,0,0,0.625\n");
  EXPECT_EQ(out("abut pairs ball.csv --period 1 --sorted"),
            "a,b,shift_x,shift_y,shift_z\n0,0,0,0,1\n0,0,0,1,0\n0,0,1,0,0\n");
  EXPECT_EQ(out("abut pairs ball.csv ball.csv --period 1 --count"), "7\n");
  EXPECT_TRUE(fails("abut pairs ball.csv --period 1,1", 1, "--period is 2D but the shapes are 3D"));
  EXPECT_TRUE(fails("abut pairs boxes.csv --period 1,1,2,2", 1, "with this --period, the cell is flat"));
  for (const std::string value : {"-1", "1,", "inf", "1,2,3,4,5"})
    EXPECT_TRUE(fails("abut pairs boxes.csv --period=" + value, 2, "--period needs 1, 2 or 3 lengths"));
}

TEST_F(Pairs, TakeACellByItsLengthsAndAngles) {
  write("atoms.csv", "x,y,z,r\n0,0,0,0.1\n5,8.66,0,0.1\n0,0,10,0\n");
  EXPECT_EQ(pairs("atoms.csv --period 10,10,10,90,90,60"), "0,1,0,-1,0\n0,2,0,0,-1\n1,2,0,1,-1\n");
  EXPECT_EQ(pairs("atoms.csv --period 10,10,10,90,90,90"), pairs("atoms.csv --period 10"));
  for (const std::string angles : {"90,90,0", "120,120,120", "10,10,90"})
    EXPECT_TRUE(fails("abut pairs atoms.csv --period 1,1,1," + angles, 2, "--period needs"));
}

TEST_F(Pairs, SearchEachGroupOfAPeriodByItself) {
  write("frames.csv", "frame,x,y,r\n1,5,5,1\n2,1,0,1\n1,5,6,1\n2,9.5,0,1\n3,1,0,1\n");
  EXPECT_EQ(out("abut pairs frames.csv --period 10 --group-by frame --sorted"),
            "a,b,shift_x,shift_y\n0,2,0,0\n1,3,-1,0\n");
  write("probes.csv", "frame,x,y,r\n4,5,5,1\n3,0,9.5,1\n1,5,3,1\n");
  EXPECT_EQ(out("abut pairs frames.csv probes.csv --period 10 --group-by frame --sorted"),
            "a,b,shift_x,shift_y\n0,2,0,0\n4,1,0,-1\n");
  write("far.csv", "frame,x,y,r\n1,0,0,1\n2,0,0,1\n2,0,0,1\n2,0,0,1\n2,1e20,0,1\n");
  EXPECT_TRUE(fails("abut pairs far.csv --period 10 --group-by frame", 1, "sphere 4: it reaches"));

  // Searched together, these frames would have a billion pairs.
  std::string trajectory = "frame,x,y,r\n";
  for (int frame = 0; frame < 25'000; ++frame)
    trajectory += std::to_string(frame) + ",0.5,0,1\n" + std::to_string(frame) + ",9.5,0,1\n";
  write("trajectory.csv", trajectory);
  EXPECT_EQ(out("abut pairs trajectory.csv --period 10 --group-by frame --count"), "25000\n");
}

TEST_F(Pairs, GuardAgainstFormulas) {
  write("ids.csv", "id,x,y\n=1+1,0,0\n-5,0,0\n");
  EXPECT_EQ(out("abut pairs ids.csv"), "a,b\n'=1+1,-5\n");
  EXPECT_EQ(out("abut pairs ids.csv --raw-ids"), "a,b\n=1+1,-5\n");
}

TEST_F(Pairs, OfTheExampleAreAsDocumented) {
  const std::string file = io::name_of(std::filesystem::absolute(ABUT_EXAMPLE_DIR "/office.csv"));
  EXPECT_EQ(out("abut pairs \"" + file + "\" --sorted"),
            "a,b\ndoor swing,coat stand\ndesk,chair\ndesk,filing cabinet\ndesk,radiator\nsofa,floor lamp\n");
}

// The files are not in this repository:
//   ne_*.json             Natural Earth (CC0), as converted in martynafford/natural-earth-geojson
//   spot_triangulated.obj Keenan Crane's Spot (public domain)
//   bccd_annotations.csv  test.csv of Shenggan/BCCD_Dataset (MIT), labelled by its authors
TEST_F(Pairs, OfPublicDataAreTheKnownOnes) {
  const char* const folder = std::getenv("ABUT_DATA_DIR");
  if (!folder) GTEST_SKIP() << "ABUT_DATA_DIR is not set";
  copy_files_of(folder);
  const auto count = [&](const std::string& arguments) { return out("abut pairs --count " + arguments); };
  const std::string countries = "ne_110m_admin_0_countries.json";
  EXPECT_EQ(count(countries), "456\n");
  EXPECT_EQ(count(countries + " --no-touching"), "454\n");
  EXPECT_EQ(count("ne_10m_airports.json " + countries), "1454\n");
  EXPECT_EQ(count(countries + " --flat"), "490\n");
  EXPECT_EQ(count(countries + " --flat --no-touching"), "488\n");
  EXPECT_EQ(count("ne_10m_airports.json --flat " + countries), "1644\n");
  EXPECT_EQ(count("spot_triangulated.obj"), "36747\n");
  EXPECT_EQ(count("- --no-touching <spot_triangulated.obj"), "12912\n");
  EXPECT_EQ(count("bccd_annotations.csv"), "1731842\n");
  EXPECT_EQ(count("bccd_annotations.csv --group-by filename"), "3501\n");
}

TEST_F(OutputFile, IsReplacedOnlyOnSuccess) {
  write("out.csv", "old");
  EXPECT_TRUE(fails("abut pairs absent.csv -o out.csv", 1, "absent.csv"));
  EXPECT_TRUE(fails("abut pairs absent.csv -o new.csv", 1, "absent.csv"));
  EXPECT_TRUE(fails("abut pairs boxes.csv -o absent/out.csv", 1, "cannot write to absent/out.csv"));
  EXPECT_EQ(read("out.csv"), "old");
  EXPECT_EQ(files(), (std::set<std::string>{"boxes.csv", "out.csv"}));

  EXPECT_EQ(out("abut pairs boxes.csv --sorted -o boxes.csv"), "");
  EXPECT_EQ(read("boxes.csv"), expected_pairs);
}

TEST_F(OutputFile, MayNotBeNamedForAnotherFormat) {
  for (const std::string name : {"out.parquet", "out.XLSX", "out.csv.gz", "out.json", "out.tsv"})
    EXPECT_TRUE(fails("abut pairs boxes.csv -o " + name, 2, "abut writes CSV"));
  EXPECT_EQ(files(), std::set<std::string>{"boxes.csv"});
}

TEST_F(OutputFile, MayBeTheNullDevice) {
#ifdef _WIN32
  EXPECT_EQ(out("abut pairs boxes.csv -o NUL"), "");
#else
  EXPECT_EQ(out("abut pairs boxes.csv -o /dev/null"), "");
#endif
  EXPECT_EQ(files(), std::set<std::string>{"boxes.csv"});
}

TEST_F(Program, TakesNamesInAnyScript) {
  write("箱.csv", "όνομα,x,y\nZoë,0,0\nЯна,0,0\n");
  EXPECT_EQ(out("abut pairs 箱.csv --id όνομα -o пары.csv"), "");
  EXPECT_EQ(read("пары.csv"), "a,b\nZoë,Яна\n");
  EXPECT_TRUE(fails("abut pairs 無.csv", 1, "無.csv: cannot open it"));
}

TEST_F(Program, ReadsStandardInputByteForByte) {
  write("marked.csv", "id,x,y\r\na\x1Az,0,0\r\nb,0,0\r\n");
  EXPECT_EQ(out("abut pairs - <marked.csv"), "a,b\na\x1Az,b\n");
}

TEST_F(Generate, WritesScenesWithTheirKnownPairs) {
  EXPECT_EQ(out("abut generate --scene game -n 1000 --dim 2 | abut pairs - --count"), "9156\n");
  EXPECT_EQ(out("abut generate --scene sparse -n 10000 | abut pairs - --count"), "11292\n");
  EXPECT_EQ(out("abut generate --scene game -n 0"), "xmin,ymin,xmax,ymax\n");
  EXPECT_NE(out("abut generate --scene game -n 1"), out("abut generate --scene game -n 1 --seed 2"));
}

TEST_F(Compare, PrintsEveryMethod) {
  const std::string table = out("abut compare --scene game -n 100 --frames 3");
  EXPECT_TRUE(has_text(table, "game: 100 boxes in 2D, moving for 3 frames"));
  EXPECT_TRUE(has_text(table, "All 9 methods agree on every pair."));
  for (const Method method : all_methods) EXPECT_TRUE(has_text(table, name(method)));

  const std::string csv = out("abut compare boxes.csv --csv");
  EXPECT_TRUE(csv.starts_with("method,status,frames,tests,share,pairs,"));
  EXPECT_TRUE(has_text(csv, "\nbrute-force,ok,1,6,1,2,"));
  EXPECT_EQ(out("abut compare --scene tiles -n 8 --dim 3 -o t.csv"), "");
  EXPECT_TRUE(has_text(read("t.csv"), "\nbrute-force,ok,1,28,1,28,"));
  EXPECT_TRUE(has_text(out("echo x,y,r | abut compare -"), "0 circles in 2D"));
}

TEST_F(Compare, StartsFromTheDoubleLoopAndMarksSimd) {
  std::istringstream table(out("abut compare --scene game -n 100 --frames 3"));
  std::vector<std::string> rows, simd;
  for (std::string row; std::getline(table, row);) {
    rows.push_back(row);
    if (row.ends_with("  SIMD")) simd.push_back(row.substr(0, row.find(' ')));
  }
  EXPECT_TRUE(has_text(rows.at(2), "candidates"));
  EXPECT_TRUE(rows.at(3).starts_with("double-loop") && rows[3].ends_with(" 1.00x")) << rows[3];
  EXPECT_TRUE(has_text(rows[3], " 4,950 "));
  EXPECT_EQ(simd, (std::vector<std::string>{"auto", "brute-force", "bvh"}));
}

TEST_F(Compare, GivesTheSpeedUpOverTheDoubleLoopInCsv) {
  std::istringstream csv(out("abut compare --scene game -n 100 --frames 1 --csv"));
  std::vector<std::vector<std::string>> rows;
  for (std::string row; std::getline(csv, row);) {
    std::istringstream fields(row);
    rows.emplace_back();
    for (std::string field; std::getline(fields, field, ',');) rows.back().push_back(field);
    ASSERT_EQ(rows.back().size(), 13U) << row;
  }
  EXPECT_EQ(rows.at(0)[8] + ' ' + rows[0][12], "speedup simd");
  EXPECT_EQ(rows.at(1)[0] + ' ' + rows[1][8] + ' ' + rows[1][12], "double-loop 1 0");
  EXPECT_EQ(rows.at(3)[0] + ' ' + rows[3][12], "brute-force 1");
}

TEST_F(Compare, HoldsTheDoubleLoopToTheSameRule) {
  write("circles.csv", "x,y,r\n0,0,1\n2,0,1\n4.5,0,1\n");
  for (const std::string input : {"circles.csv", "--scene tiles -n 27 --dim 3"})
    for (const std::string rule : {"", " --no-touching", " --margin 0.25", " --margin 0.25 --no-touching"})
      EXPECT_TRUE(has_text(out("abut compare " + (input + rule)), "All 9 methods agree")) << input << rule;
}

TEST_F(Compare, SaysWhenSweepAndPruneSortsFromScratch) {
  EXPECT_TRUE(has_text(out("abut compare boxes.csv"), "sorted from scratch"));
  EXPECT_TRUE(has_text(out("abut compare --scene game -n 100 --frames 3"), " swaps"));
}

TEST_F(Compare, SuggestsACellSizeOnlyWhereTheGivenOneIsBad) {
  const auto with_cells = [&](const std::string& size) {
    return out("abut compare --scene balls -n 400 --frames 1 --time-limit inf --cell-size " + size);
  };
  EXPECT_TRUE(has_text(with_cells("800"), "--cell-size 800 is too large for neighbor-grid: it tests"));
  EXPECT_TRUE(has_text(with_cells("2"), "--cell-size 2 is too small for spatial-hash"));
  EXPECT_FALSE(has_text(with_cells("25"), "Try --cell-size"));
}

TEST_F(Compare, SaysWhatItSkips) {
  EXPECT_TRUE(
      has_text(out("abut compare --scene uniform -n 4000 --time-limit 1e-9"), "brute-force was skipped"));
}

}  // namespace
}  // namespace abut::testing
