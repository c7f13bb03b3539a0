// A VRT over whole files is read as a set of tiles, and must still give what GDAL reads from it.

#include "io/tiles/vrt_tiles.hpp"

#include "tests/support/tiles.hpp"

namespace clino::testing {
namespace {

bool is_read_as_tiles(const std::string& vrt) {
  Warnings warnings;
  return tiles_of_vrt(vrt, {{}, North::grid, true, warnings, {}}).has_value();
}

::testing::AssertionResult gives_what_gdal_reads(const std::string& vrt) {
  return same_bits(slope_of(vrt).cells, slope_of(translate(vrt, vrt + ".tif", {})).cells);
}

std::vector<std::string> paths_in(const Country& country) {
  std::vector<std::string> paths(country.areas.size());
  for (std::size_t k = 0; k < paths.size(); ++k) paths[k] = country.tiles + Country::name(k);
  return paths;
}

TEST(VrtTiles, WithOverlapsGapsAndText) {
  std::vector<Rect> areas = Country::grid(3, 2, {41, 31}, 1);
  areas.erase(areas.begin() + 1);
  const Country country({121, 61}, areas, {.nodata = -9999});
  const auto marked = [](double height) { return std::isnan(height) ? -9999 : height; };
  for (std::size_t k = 0; k < areas.size(); ++k)
    country.write_tile(k, country.file,
                       [&](double height) { return marked(height + static_cast<double>(k)); });
  std::vector<std::string> paths = paths_in(country);
  const std::string of_tiffs = build_vrt(country.folder / "tiffs.vrt", paths);
  for (std::string& path : paths)
    path = translate(path, fmt::format("{}.asc", path), {"-of", "AAIGrid"});
  for (const std::string& vrt : {of_tiffs, build_vrt(country.folder / "text.vrt", paths)}) {
    EXPECT_TRUE(is_read_as_tiles(vrt)) << vrt;
    EXPECT_TRUE(gives_what_gdal_reads(vrt)) << vrt;
  }
}

TEST(VrtTiles, AnEditedVrtIsBelieved) {
  const Country country({80, 60}, Country::grid(2, 2, {40, 30}), {.nodata = -9999});
  const std::string built = read_bytes(build_vrt(country.folder / "built.vrt", paths_in(country)));
  int number = 0;
  for (const auto& [from, to, as_tiles] : std::vector<std::tuple<std::string, std::string, bool>>{
           {"rasterXSize=\"80\"", "rasterXSize=\"90\"", true},
           {"DstRect xOff=\"40\"", "DstRect xOff=\"35\"", true},
           {"1.0000000000000000e+01", "2.0000000000000000e+01", true},
           {"rasterXSize=\"80\"", "rasterXSize=\"70\"", false},
           {"SrcRect xOff=\"0\"", "SrcRect xOff=\"3\"", false},
           {"dataType=\"Float32\"", "dataType=\"Float64\"", false},
           {"<NoDataValue>-9999</NoDataValue>", "", false},
           {"<NoDataValue>", "<UnitType>ft</UnitType><NoDataValue>", false},
           {"<NODATA>", "<ScaleRatio>2</ScaleRatio><NODATA>", false}}) {
    std::string text = built;
    ASSERT_NE(text.find(from), std::string::npos) << from;
    text.replace(text.find(from), from.size(), to);
    const std::string vrt = write_text(country.folder / fmt::format("{}.vrt", ++number), text);
    EXPECT_EQ(is_read_as_tiles(vrt), as_tiles) << to;
    EXPECT_TRUE(gives_what_gdal_reads(vrt)) << to;
  }
}

}  // namespace
}  // namespace clino::testing
