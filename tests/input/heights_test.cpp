// Types, units, voids and containers: many ways to store one 30 degree hillside.

#include <tiffio.h>

#include <cmath>

#include "core/text.hpp"
#include "tests/support/command.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/devices.hpp"
#include "tests/support/files.hpp"

namespace clino::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

using StoredHeights = OnEachDevice;
CLINO_ON_EACH_DEVICE(StoredHeights);

::testing::AssertionResult is_hillside(const std::string& dem, const Options& options = {}) {
  const Slope slope = slope_of(dem, options);
  if (!slope.report.warnings.empty())
    return ::testing::AssertionFailure() << slope.report.warnings.front();
  return all_near(slope.cells, 30, 1e-3, 1);
}

auto void_at(Index column, Index row, double elsewhere = 30) {
  return [=](Index x, Index y) { return x == column && y == row ? NAN : elsewhere; };
}

TEST_P(StoredHeights, EveryRealType) {
  const Folder folder;
  const auto ramp = tabulate<double>({12, 12}, [](double x, double y) { return 3 * x + 4 * y; });
  for (int number = GDT_Byte; number < GDT_TypeCount; ++number) {
    const auto type = static_cast<GDALDataType>(number);
    const std::string dem = write_dem(folder / "dem.tif", ramp, {.type = type});
    if (GDALDataTypeIsComplex(type) != 0) {
      EXPECT_THAT(refusal_of(dem), HasSubstr("complex"));
    } else {
      EXPECT_TRUE(all_near(slope_of(dem, on_device()).cells, degrees_of(0.5), 1e-4, 1))
          << GDALGetDataTypeName(type);
      for (const char* predictor :
           {"PREDICTOR=2", GDALDataTypeIsFloating(type) != 0 ? "PREDICTOR=3" : "PREDICTOR=1"}) {
        const std::string packed =
            translate(dem, folder / "packed.tif", {"-co", "COMPRESS=DEFLATE", "-co", predictor});
        EXPECT_TRUE(same_bits(slope_of(packed).cells, slope_of(dem).cells))
            << GDALGetDataTypeName(type);
      }
    }
  }
}

TEST_P(StoredHeights, SixtyFourBitIntegersKeepTheirLastDigit) {
  const Folder folder;
  constexpr std::int64_t base = std::int64_t{1} << 62;
  auto cells =
      tabulate<std::int64_t>({12, 12}, [](Index x, Index y) { return base + 3 * x + 4 * y; });
  cells.at(0, 0) = cells.at(5, 6) = base - 1;  // as a double, the same as its neighbours
  const auto fill = [&](GDALDatasetH dataset) {
    GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
    ASSERT_EQ(GDALSetRasterNoDataValueAsInt64(band, base - 1), CE_None);
    ASSERT_EQ(
        GDALRasterIO(band, GF_Write, 0, 0, 12, 12, cells.cells.data(), 12, 12, GDT_Int64, 0, 0),
        CE_None);
  };
  const std::string dem =
      write_dem(folder / "dem.tif", hillside(), {.type = GDT_Int64, .finish = fill});
  EXPECT_TRUE(all_near(slope_of(dem, on_device()).cells, void_at(5, 6, degrees_of(0.5)), 1e-4, 1));
}

TEST(Heights, SignedBytesCrossZero) {
  const Folder folder;
  // Written as unsigned, then relabelled: GDALs differ in how they let one ask for signed bytes.
  const auto ramp = tabulate<double>({12, 12}, [](Index x, Index) { return (5 * x - 30) & 255; });
  std::string bytes = read_bytes(write_dem(folder / "dem.tif", ramp, {.type = GDT_Byte}));
  const std::string sample_format("\x53\x01\x03\x00\x01\x00\x00\x00", 8);
  bytes.at(bytes.find(sample_format) + sample_format.size()) = 2;
  const std::string dem = write_text(folder / "dem.tif", bytes);
  EXPECT_TRUE(all_near(slope_of(dem).cells, degrees_of(0.5), 1e-4, 1));
}

TEST(Heights, UnitsInAnyUsualSpelling) {
  const Folder folder;
  for (const auto& [name, metres] :
       std::vector<std::pair<std::string, double>>{{"Meters", 1},
                                                   {"metres above sea level", 1},
                                                   {"CM", 0.01},
                                                   {"km", 1000},
                                                   {"Feet", 0.3048},
                                                   {"US survey foot", 0.3048006},
                                                   {"Foot_US", 0.3048006},
                                                   {"feet (NAVD88)", 0.3048},
                                                   {"fathoms", 1.8288}}) {
    const Raster<double> heights = hillside({12, 12}, metres);
    EXPECT_TRUE(
        is_hillside(write_dem(folder / "a.tif", heights, {.type = GDT_Float64, .unit = name})))
        << name;
    EXPECT_TRUE(
        is_hillside(write_dem(folder / "b.tif", heights, {.type = GDT_Float64, .unit = "mm"}),
                    {.input = {.z_unit = name}}))
        << name;
  }
  for (const char* name :
       {"Kelvin", "pieds", "m/10", "feet x 100", "tenths of a metre", "m s-1", "m2"}) {
    EXPECT_THAT(refusal_of(write_dem(folder / "c.tif", hillside(), {.unit = name})),
                AllOf(HasSubstr(name), HasSubstr("--z-unit")));
  }
  for (const char* name :
       {"unspecified", "Unknown", "1", "none", "NAVD88", "metres above EGM 96", "m a.s.l."})
    EXPECT_TRUE(is_hillside(write_dem(folder / "d.tif", hillside(), {.unit = name}))) << name;
  EXPECT_THAT(refusal_of(folder / "c.tif", {.input = {.z_unit = "cubits"}}), HasSubstr("--z-unit"));
}

TEST(Heights, ScaleUnitAndFactorMultiply) {
  const Folder folder;
  const auto pack = [](GDALDatasetH dataset) {
    GDALSetRasterScale(GDALGetRasterBand(dataset, 1), -0.25);
    GDALSetRasterOffset(GDALGetRasterBand(dataset, 1), 800);
  };
  const std::string dem = write_dem(folder / "dem.tif", hillside({12, 12}, 0.25 * 0.3048 * 2),
                                    {.unit = "ft", .finish = pack});
  const Slope slope = slope_of(dem, {.input = {.z_factor = 2}});
  EXPECT_TRUE(all_near(slope.cells, 30, 1e-3, 1));
  for (const double twice : {0.3048, 0.25})
    EXPECT_THAT(refusal_of(dem, {.input = {.z_factor = twice}}), HasSubstr("a second time"));
}

TEST(Heights, AFactorFromFeetToMetresIsRefusedOnAGridInFeetToo) {
  const Folder folder;
  for (const char* unit : {"ft", "US survey foot", ""}) {
    const std::string dem = write_dem(folder / fmt::format("{}dem.tif", unit),
                                      hillside({12, 12}, 1), {.crs = "EPSG:2927", .unit = unit});
    EXPECT_THAT(refusal_of(dem, {.input = {.z_factor = 0.3048}}), HasSubstr("a second time"));
    EXPECT_NO_THROW(slope_of(dem, {.input = {.z_factor = 0.3}}));
  }
}

TEST(Heights, AVerticalCrsCountsThroughAnyDepthOfVrts) {
  const Folder folder;
  const std::string feet =
      write_dem(folder / "feet.tif", hillside({12, 12}, 0.3048006), {.crs = "EPSG:32632+6360"});
  const std::string inner = translate(feet, folder / "inner.vrt", {"-a_srs", "EPSG:32632"});
  const std::string outer =
      build_vrt(folder / "outer.vrt", {build_vrt(folder / "middle.vrt", {inner})});
  EXPECT_TRUE(is_hillside(feet));
  EXPECT_TRUE(is_hillside(outer));

  const std::string bare = write_dem(folder / "bare.tif", hillside({12, 12}, 0.3048006));
  EXPECT_TRUE(is_hillside(translate(bare, folder / "labelled.vrt", {"-a_srs", "EPSG:32632+6360"})));
  EXPECT_TRUE(is_hillside(bare, {.input = {.crs = "EPSG:32632+6360"}}));
}

TEST(Heights, AVrtThatConvertsOrMixesUnitsDoesNotInheritOne) {
  const Folder folder;
  const std::string feet =
      write_dem(folder / "feet.tif", hillside({12, 12}, 0.3048), {.unit = "ft"});
  const std::string plain = build_vrt(folder / "plain.vrt", {feet});
  EXPECT_TRUE(
      is_hillside(translate(plain, folder / "metres.vrt", {"-scale", "0", "1", "0", "0.3048"})));
  const std::string metres = write_dem(folder / "m.tif", hillside(), {.unit = "m"});
  EXPECT_THAT(refusal_of(build_vrt(folder / "mixed.vrt", {feet, metres})), HasSubstr("mixes"));
}

TEST(Heights, WithNoCrsCellsAreInTheHeightsUnitUnlessTheUserGivesOne) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside(), {.crs = "", .unit = "ft"});
  EXPECT_TRUE(all_near(slope_of(dem).cells, 30, 1e-3, 1));
  EXPECT_THAT(slope_of(dem).report.warnings, ElementsAre(HasSubstr("--z-unit")));
  EXPECT_TRUE(all_near(slope_of(dem, {.input = {.z_unit = "ft"}}).cells,
                       degrees_of(0.3048 * tangent_of(30)), 1e-3, 1));
}

TEST_P(StoredHeights, MapboxColoursWithAlpha) {
  const Folder folder;
  const auto code = [](Index x, Index y) {
    return 130'900 + 30 * x + 40 * y;
  };  // tenths; crosses 2^17
  const auto paint = [&](GDALDatasetH dataset) {
    for (int band = 1; band <= 4; ++band) {
      write_band(
          GDALGetRasterBand(dataset, band), tabulate<double>({12, 12}, [&](Index x, Index y) {
            return band == 4 ? (x == 3 && y == 8 ? 0 : 200) : code(x, y) >> (24 - 8 * band) & 255;
          }));
    }
  };
  const std::string dem =
      write_dem(folder / "dem.tif", hillside(), {.type = GDT_Byte, .bands = 4, .finish = paint});
  EXPECT_TRUE(all_near(slope_of(dem, on_device({.input = {.rgb = Rgb::mapbox}})).cells,
                       void_at(3, 8, degrees_of(0.5)), 1e-4, 1));
  EXPECT_THAT(refusal_of(dem), AllOf(HasSubstr("--rgb"), HasSubstr("--band")));
  EXPECT_THAT(refusal_of(source_dir() / "data/cone.tif", {.input = {.rgb = Rgb::mapbox}}),
              HasSubstr("--rgb"));
}

TEST(Heights, TheChosenBand) {
  const Folder folder;
  const auto second = [](GDALDatasetH dataset) {
    write_band(GDALGetRasterBand(dataset, 2), hillside());
  };
  const std::string dem =
      write_dem(folder / "dem.tif", Raster<double>({12, 12}), {.bands = 2, .finish = second});
  EXPECT_TRUE(is_hillside(dem, {.input = {.band = 2}}));
  EXPECT_THAT(refusal_of(dem, {.input = {.band = 3}}), HasSubstr("--band 3"));
}

TEST_P(StoredHeights, AMaskAndNodataBothCount) {
  const Folder folder;
  Raster<double> heights = hillside();
  heights.at(3, 3) = -99.9;
  const auto mask = [](GDALDatasetH dataset) {
    ASSERT_EQ(GDALCreateDatasetMaskBand(dataset, GMF_PER_DATASET), CE_None);
    write_band(
        GDALGetMaskBand(GDALGetRasterBand(dataset, 1)),
        tabulate<double>({12, 12}, [](Index x, Index y) { return x == 8 && y == 8 ? 0 : 255; }));
  };
  const std::string dem = write_dem(folder / "dem.tif", heights, {.nodata = -99.9, .finish = mask});
  EXPECT_TRUE(all_near(
      slope_of(dem, on_device()).cells,
      [](Index x, Index y) { return void_at(3, 3)(x, y) + void_at(8, 8, 0)(x, y); }, 1e-3, 1));
}

TEST(Heights, ANodataTagThatLostDigitsStillMatches) {
  const Folder folder;
  for (const auto& [stored, tag] :
       {std::pair<double, double>{-99.9F, -99.9}, {-2147483648.0, -2.14748e9}}) {
    Raster<double> heights = hillside();
    heights.at(3, 3) = stored;
    const std::string dem =
        write_dem(folder / "dem.tif", heights, {.type = GDT_Float64, .nodata = tag});
    EXPECT_TRUE(all_near(slope_of(dem).cells, void_at(3, 3), 1e-3, 1)) << tag;
  }
}

TEST(Heights, TheUsersNodataReplacesTheFiles) {
  const Folder folder;
  Raster<double> heights = hillside();
  heights.at(3, 3) = -32768;
  const std::string dem =
      write_dem(folder / "dem.tif", heights, {.nodata = static_cast<float>(heights.at(8, 8))});
  EXPECT_THAT(slope_of(dem).report.warnings, ElementsAre(HasSubstr("cells of -32768")));
  EXPECT_TRUE(all_near(slope_of(dem, {.input = {.nodata = -32768}}).cells, void_at(3, 3), 1e-3, 1));
}

TEST(Heights, ANodataTagOfMinusNanDoesNotVoidSeaLevel) {
  const Folder folder;
  std::string bytes =
      read_bytes(write_dem(folder / "dem.tif", Raster<double>({12, 12}, 0.0), {.nodata = -777}));
  bytes.replace(bytes.find("-777"), 4, "-nan");
  EXPECT_TRUE(all_near(slope_of(write_text(folder / "dem.tif", bytes)).cells, 0, 0));
}

TEST(ArchivesAndSubdatasets, SubdatasetsAreListedAndEachCanBeNamed) {
  const Folder folder;
  const std::string dem = write_dem(folder / "dem.tif", hillside());
  for (const char* table : {"RASTER_TABLE=bare", "RASTER_TABLE=canopy"}) {
    translate(dem, folder / "two.gpkg",
              {"-of", "GPKG", "-co", table, "-co", "APPEND_SUBDATASET=YES"});
  }
  const std::string name = fmt::format("GPKG:{}:canopy", folder / "two.gpkg");
  EXPECT_THAT(refusal_of(folder / "two.gpkg"), AllOf(HasSubstr(":bare"), HasSubstr(name)));
  EXPECT_TRUE(is_hillside(name));
  EXPECT_THROW(slope_file(name, folder / "two.gpkg", {.output = {.overwrite = true}}), OutputError);
}

TEST(ArchivesAndSubdatasets, AnArchiveOfOneRasterOpensByItsPlainPath) {
  const Folder folder;
  const std::string tiff = read_bytes(write_dem(folder / "dem.tif", hillside()));
  const std::string text = read_bytes(source_dir() / "tests/cases/title_line.asc");
  write_text("/vsizip/" + folder / "one.zip" + "/README.txt", "A survey.");
  write_text("/vsizip/" + folder / "one.zip" + "/inner/dem.tif", tiff);
  write_text("/vsizip/" + folder / "text.zip" + "/dem.asc", text);
  write_text("/vsigzip/" + folder / "dem.asc.gz", text);
  write_text("/vsigzip/" + folder / "dem.tif.gz", tiff);
  const auto before = folder.names();
  for (const char* name : {"one.zip", "text.zip", "dem.asc.gz", "dem.tif.gz"})
    EXPECT_TRUE(is_hillside(folder / name)) << name;
  EXPECT_EQ(folder.names(), before);

  write_text("/vsizip/" + folder / "two.zip" + "/a.tif", tiff);
  write_text("/vsizip/" + folder / "two.zip" + "/b.tif", tiff);
  EXPECT_THAT(refusal_of(folder / "two.zip"), AllOf(HasSubstr("a.tif"), HasSubstr("b.tif")));
}

TEST_P(StoredHeights, EveryBlockLayoutGivesTheSameBits) {
  const Folder folder;
  Raster<double> ground = rough_ground({903, 700});
  fill_cells<double>(ground.view().part({300, 300, 50, 50}), NAN);  // a sparse file leaves it out
  const std::string dem = write_dem(folder / "dem.tif", ground);
  const Raster<float> expected = slope_of(dem).cells;
  const Options options = on_device({.execution = {.threads = 4}});
  for (const auto& flags : std::vector<std::vector<std::string>>{
           {"-co", "TILED=YES", "-co", "COMPRESS=DEFLATE", "-co", "PREDICTOR=3"},
           {"-co", "TILED=YES", "-co", "BLOCKXSIZE=48", "-co", "BLOCKYSIZE=400", "-co",
            "COMPRESS=LZW", "-co", "ENDIANNESS=BIG"},
           {"-co", "BLOCKYSIZE=700", "-co", "COMPRESS=DEFLATE"},
           {"-co", "BLOCKYSIZE=37", "-co", "PREDICTOR=3", "-co", "COMPRESS=ZSTD"},
           {"-co", "TILED=YES", "-co", "PREDICTOR=3", "-co", "COMPRESS=LZW", "-a_nodata", "nan",
            "-co", "SPARSE_OK=YES", "-co", "BLOCKXSIZE=16", "-co", "BLOCKYSIZE=16"},
           {"-b", "1", "-b", "1"},
           {"-of", "VRT"},
           {"-of", "ENVI"},
           {"-of", "HFA"}}) {
    const Folder other;
    EXPECT_TRUE(same_bits(slope_of(translate(dem, other / "copy", flags), options).cells, expected))
        << flags.back();
  }
}

TEST_P(StoredHeights, HolesOfTheFileSystemAreSeaLevel) {
  const Folder folder;
  const auto sea = tabulate<double>({1024, 1024}, [](Index, Index) { return 0.0; });
  const std::string dem = write_dem(folder / "dem.tif", sea, {.nodata = -9999});
  ASSERT_EQ(run_clino({}, "exec cp --sparse=always " + dem + " " + folder / "holes.tif").status, 0);
  EXPECT_THAT(slope_of(folder / "holes.tif", on_device({})).cells.cells, ::testing::Each(0));
}

// GDAL splits a long strip of bytes into rows.
TEST_P(StoredHeights, OneLongStripIsNotSparse) {
  const Folder folder;
  const auto ramp = tabulate<double>({9, 3000}, [](Index x, Index) { return 10.0 * x; });
  const DemFile file{
      .type = GDT_Byte, .nodata = 255, .options = {"COMPRESS=LZW", "BLOCKYSIZE=3000"}};
  EXPECT_NEAR(slope_of(write_dem(folder / "dem.tif", ramp, file), on_device({})).cells.at(4, 2900),
              45, 1e-4);
}

// A row of seven 15-bit cells takes as many bytes as one of 16-bit cells.
TEST_P(StoredHeights, OddBitDepthsAreUnpacked) {
  const Folder folder;
  const auto ramp = tabulate<double>({7, 5}, [](Index x, Index) { return 10.0 * x; });
  const DemFile file{.type = GDT_UInt16, .options = {"COMPRESS=DEFLATE", "NBITS=15"}};
  EXPECT_NEAR(slope_of(write_dem(folder / "dem.tif", ramp, file), on_device({})).cells.at(3, 2), 45,
              1e-4);
}

// GDAL reads these, but does not write them.
TEST_P(StoredHeights, BitsStoredBackwardsAreNotDamage) {
  const Folder folder;
  const std::string dem = folder / "dem.tif";
  TIFF* const tiff = TIFFOpen(dem.c_str(), "w");
  ASSERT_NE(tiff, nullptr);
  for (const auto& [tag, value] : {std::pair{TIFFTAG_IMAGEWIDTH, 3},
                                   {TIFFTAG_IMAGELENGTH, 3},
                                   {TIFFTAG_BITSPERSAMPLE, 8},
                                   {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK},
                                   {TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE},
                                   {TIFFTAG_FILLORDER, FILLORDER_LSB2MSB}}) {
    EXPECT_EQ(TIFFSetField(tiff, tag, value), 1);
  }
  std::array<std::uint8_t, 9> ramp{0, 10, 20, 0, 10, 20, 0, 10, 20};
  EXPECT_EQ(TIFFWriteEncodedStrip(tiff, 0, ramp.data(), ramp.size()), 9);
  TIFFClose(tiff);
  const Options options = on_device({.input = {.cell_size = CellSize{10, 10}}});
  EXPECT_NEAR(slope_of(dem, options).cells.at(1, 1), 45, 1e-4);
}

}  // namespace
}  // namespace clino::testing
