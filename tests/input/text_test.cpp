#include <cmath>
#include <numeric>
#include <random>
#include <regex>

#include "core/text.hpp"
#include "io/text/text_grid.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/files.hpp"

namespace clino::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::NanSensitiveDoubleEq;
using ::testing::Pointwise;

std::string header() {
  return "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 0.5\n";
}

std::string grid() {
  return header() + "1.5 -2 3e2\n1234.25 NA 6\n";
}

// The same cells.
std::string points() {
  return "100.25,200.75,1.5\n100.75,200.75,-2\n101.25,200.75,3e2\n100.25,200.25,1234.25\n101.25,"
         "200.25,6\n";
}

std::string edited(const std::string& text, const char* pattern, const char* replacement) {
  return std::regex_replace(text, std::regex(pattern), replacement);
}

std::string utf16(const std::string& text, bool big_endian) {
  std::string bytes = big_endian ? "\xFE\xFF" : "\xFF\xFE";
  for (const char c : text) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

struct Parsed {
  explicit Parsed(const std::string& text, int threads = 1)
      : grid(parse_text_grid(text, "f", store_in(cells), threads)) {}
  std::vector<double> cells;
  TextGrid grid;
};

void expect_clean(const std::string& text) {
  SCOPED_TRACE(text);
  const Parsed parsed(text);
  EXPECT_THAT(parsed.cells, Pointwise(NanSensitiveDoubleEq(),
                                      std::vector<double>{1.5, -2, 300, 1234.25, NAN, 6}));
  EXPECT_EQ(parsed.grid.size, (Size{3, 2}));
  EXPECT_EQ(parsed.grid.transform, (GeoTransform{100, 0.5, 0, 201, 0, -0.5}));
}

std::string error_of(const std::string& text, int threads = 1) {
  try {
    const Parsed parsed(text, threads);
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

TEST(TextGrids, AsEditorsAndSystemsSaveThem) {
  for (const std::string& text : {grid(), points(), "x,y,z\n" + points()}) {
    for (const std::string& saved : {text,
                                     "\xEF\xBB\xBF" + text,
                                     utf16(text, false),
                                     utf16(text, true),
                                     utf16(text, false).substr(2),
                                     edited(text, "\n", "\r\n"),
                                     edited(text, "\n", "\r"),
                                     edited(text, "\n", " \n\n"),
                                     uppercase(text),
                                     "North slope, survey 2 of 2024\n\n" + text,
                                     "# exported\n" + text + "# end\n",
                                     text.substr(0, text.size() - 1),
                                     edited(text, "[ ,]", "\t"),
                                     edited(text, "[ ,]", "   "),
                                     edited(text, "[ ,]", ", "),
                                     edited(text, "[ ,]", "|"),
                                     edited(text, "([^ ,\n]+)", "\"$1\""),
                                     edited(text, "-2",
                                            "\xE2\x88\x92"
                                            "2"),
                                     edited(edited(text, "[ ,]", ";"), "\\.", ","),
                                     edited(edited(text, "[ ,]", " "), "\\.", ","),
                                     edited(edited(text, "[ ,]", ","), "\n", ",,\n,,,,\n"),
                                     edited(text, "1234.25", "\"1,234.25\"")}) {
      expect_clean(saved);
    }
  }
}

TEST(TextGrids, HeadersInOtherWords) {
  expect_clean(edited(edited(grid(), "xllcorner 100", "XLLCENTER = 100.25"), "yllcorner 200",
                      "yllcenter: 200.25"));
  expect_clean(edited(grid(), "cellsize 0.5", "dy 0.5\ndx 0.5"));
  expect_clean(
      "north: 201\nsouth: 200\neast: 101.5\nwest: 100\nrows: 2\ncols: 3\n1.5 -2 300\n1234.25 * "
      "6\n");
  expect_clean(header() + "1.5 -2\n3e2 1234.25\nnull 6\n");  // rows may run over lines
  expect_clean(header() + "1.5;-2;300\n1234.25;;6\n");
}

TEST(TextGrids, ColumnsAreFoundByName) {
  const auto reordered = [](const char* names, const char* order) {
    return names + edited(points(), "(.*),(.*),(.*)", order);
  };
  expect_clean(reordered("Elevation,Northing,Easting\n", "$3,$2,$1"));
  expect_clean(reordered("id,y,x,note,z\n", "7,$2,$1,\"a, b\",$3"));
  expect_clean(reordered(",y,x,band_data\n", "0,$2,$1,$3"));
  expect_clean(reordered("# y x z\n", "$2 $1 $3"));
  expect_clean(reordered("a,b,c\n", "$1,$2,$3"));
  const std::string whole_numbers = "0,0,1.5\n1,0,2.5\n0,1,3.5\n1,1,4.5\n";
  EXPECT_EQ(Parsed(edited(whole_numbers, ",", ", ")).cells, (std::vector{3.5, 4.5, 1.5, 2.5}));
  expect_clean(reordered("y,x,z\n-,-,m\n", "$2,$1,$3"));
  expect_clean(points() + "100.75,200.25,\n100.25,200.75,1.5\n");  // an empty height; a repeat
  EXPECT_THAT(error_of(reordered("x,y,red,green\n", "$1,$2,$3,$3")), HasSubstr("line 1:"));
  EXPECT_THAT(error_of(reordered("", "1,$1,$2,$3")), HasSubstr("no header"));
}

TEST(TextGrids, WhatCannotBeTrustedIsAnErrorWithItsLine) {
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {edited(grid(), "-2", "-2x"), "line 6: \"-2x\""},
           {edited(grid(), "NA", "4,5"), "line 7:"},
           {edited(grid(), "NA", "1e999"), "line 7:"},
           {header() + "1 2 3 4\n5 6\n", "line 6: there are 4 values"},
           {header() + "1 2 3\n", "line 6:"},
           {grid() + "7 8 9\n", "line 8:"},
           {header() + "1,234 2 3\n4 5 6\n", "line 6: the comma"},
           {edited(grid(), "ncols 3", "ncols 3.5"), "line 1:"},
           {edited(grid(), "0.5", "half"), "line 5:"},
           {edited(grid(), "0.5", "-1"), "cell size"},
           {edited(edited(grid(), "ncols 3", "ncols 2000000000"), "nrows 2", "nrows 2000000000"),
            "6 values"},
           {edited(points(), "1.5\n", "oops\n"), "line 1: \"oops\""},
           {edited(points(), ",1.5\n", "\n"), "line 1:"},
           {edited(points(), ",-2", ""), "line 2: a point needs 3 values, not 2"},
           {edited(points(), ",-2", ",-2,9"), "line 2: a point needs 3 values, not 4"},
           {"x,y,z\n#DIV/0!,200.25,1\n" + points(), "line 2: \"#DIV/0!\""},
           {points() + "####,200.25,1\n", "line 6:"},
           {"x,y,z\n1,1,\n1,2,\n", "no point with a height"},
           {points() + "100.25,200.75,9\n", "line 6: an earlier line"},
           {points() + "101.75,200.25,1\n102.25,200.25,1\n102.75,200.25,1\n100.4,200.25,9\n",
            "line 9: the point is off"},
           {points() + "NA,200.25,9\n", "line 6:"},
           {points() + "1e9,200.25,9\n", "scattered"},
           {"Dear diary\n", "neither"},
           {"", "neither"}}) {
    EXPECT_THAT(error_of(text), HasSubstr(message)) << text;
  }
}

TEST(TextGrids, ShuffledRoundedAndIncompletePointsFindTheirCells) {
  for (unsigned seed = 1; seed <= 20; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::string> rows;
    Raster<double> expected({90, 20}, NAN);
    for (Index y = 0; y < 20; ++y) {
      for (Index x = 0; x < 90; ++x) {
        if (random() % 5 == 0 || (x > 30 && x < 60)) continue;
        const auto degrees = [](Index seconds) {
          return std::round(static_cast<double>(seconds) / 3600 * 1e6) / 1e6;
        };
        rows.push_back(fmt::format("{} {} {}\n", degrees(36'000 + x), degrees(160'000 - y),
                                   expected.at(x, y) = static_cast<double>(random() % 999)));
      }
    }
    std::shuffle(rows.begin(), rows.end(), random);
    const Parsed parsed(std::accumulate(rows.begin(), rows.end(), std::string()));
    EXPECT_THAT(parsed.cells, Pointwise(NanSensitiveDoubleEq(), expected.cells));
    EXPECT_NEAR(parsed.grid.transform.value_or(GeoTransform{})[1] * 3600, 1, 1e-4);
  }
}

TEST(TextGrids, ThreadsGiveTheCellsInOrderAndReportTheFirstBadLine) {
  std::vector<double> expected(std::size_t{500} * 1600);
  std::iota(expected.begin(), expected.end(), 0.5);
  for (const auto& [in_a_line, line_end] : {std::pair{500, "\n"}, {10, "\r\n"}, {7, "\r"}}) {
    std::string text = "ncols 500\nnrows 1600\n";
    for (int k = 0; k < std::ssize(expected); ++k)
      text += fmt::format("{}{}", expected[k], (k + 1) % in_a_line == 0 ? line_end : " ");
    const auto line_of = [each = in_a_line](int cell) {
      return fmt::format("line {}:", 3 + cell / each);
    };
    std::string damaged = text;
    for (int cell = 200'000; cell < 400'000; cell += 20'000)
      damaged[damaged.find(fmt::format("{}.5", cell))] = 'x';
    const std::string too_long = "ncols 500\nnrows 300" + text.substr(20);
    for (const int threads : {1, 2, 7}) {
      EXPECT_EQ(Parsed(text, threads).cells, expected);
      EXPECT_THAT(error_of(damaged, threads), HasSubstr(line_of(200'000) + " \"x00000.5\""));
      EXPECT_THAT(error_of(too_long, threads), HasSubstr(line_of(150'000)));
    }
  }
}

TEST(TextGrids, MangledFilesGiveAWholeGridOrAnInputError) {
  int parsed = 0;
  for (unsigned seed = 1; seed <= 10'000; ++seed) {
    std::mt19937 random(seed);
    std::string text = seed % 2 == 0 ? grid() : "x,y,z\n" + points();
    const std::string_view alphabet("0123456789.,;-+e \t\r\n\"#N\0\xFF", 25);
    for (auto edits = 1 + random() % 4; edits > 0; --edits) {
      text.replace(random() % text.size(), random() % 3, random() % 3,
                   alphabet[random() % alphabet.size()]);
    }
    if (error_of(text) != "no error") continue;
    const Parsed result(text);
    ASSERT_EQ(std::ssize(result.cells), result.grid.size.cells()) << text;
    ++parsed;
  }
  EXPECT_GT(parsed, 500);
}

TEST(TextFiles, TakeTheirCrsAndUnitFromAPrjOrFromTheColumnNames) {
  const Folder folder;
  const std::string asc =
      write_text(folder / "dem.asc", read_bytes(source_dir() / "tests/cases/title_line.asc"));
  write_text(folder / "dem.prj",
             "Projection UTM\nZone 32\nDatum WGS84\nZunits FEET\nUnits METERS\nParameters\n");
  EXPECT_TRUE(all_near(slope_of(asc).cells, degrees_of(0.3048 * tangent_of(30)), 1e-3, 1));
  write_text(folder / "dem.prj", "no idea");
  EXPECT_THAT(refusal_of(asc), HasSubstr("dem.prj"));

  const Slope slope =
      slope_of(write_text(folder / "points.csv", "lat,lon,elev (ft)\n0,0,0\n0,0.001,100\n"),
               {.stencil = {.edges = Edges::extrapolate}});
  EXPECT_TRUE(all_near(slope.cells, degrees_of(30.48 / 111.3195), 1e-3));
  EXPECT_THAT(slope.report.warnings, ElementsAre(HasSubstr("WGS 84")));
}

TEST(TextFiles, AreNotLeftToGdalInsideAVrt) {
  const Folder folder;
  const GdalLog suppressed;
  const std::string asc = write_text(folder / "dem.asc", header() + "1 2 3\n4 5 6\n");
  const std::string vrt = build_vrt(folder / "dem.vrt", {asc});
  EXPECT_TRUE(same_bits(slope_of(vrt).cells, slope_of(asc).cells));
  write_text(asc, header() + "1 2 3\n4 NA 6\n");
  EXPECT_TRUE(same_bits(slope_of(vrt).cells, slope_of(asc).cells));
  EXPECT_THAT(refusal_of(build_vrt(folder / "outer.vrt", {vrt})), HasSubstr("dem.asc"));
  write_text(asc, header() + "1 2 3\n4 S 6\n");
  EXPECT_THAT(refusal_of(vrt), AllOf(HasSubstr("dem.asc"), HasSubstr("line 7")));
}

TEST(TextGrids, KeepTheScaleAndOffsetThatGdalStoresBesideThem) {
  const Folder folder;
  write_dem(folder / "dem.tif", Raster<double>({4, 4}, 30));
  translate(folder / "dem.tif", folder / "dem.asc",
            {"-of", "AAIGrid", "-a_scale", "0.5", "-a_offset", "1000"});
  EXPECT_EQ(stats(folder / "dem.asc", {.questions = {.measure = {"elevation"}}})
                .measures.at(0)
                .statistics.mean,
            1015);
}

}  // namespace
}  // namespace clino::testing
