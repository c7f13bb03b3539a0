#include <cmath>

#include "core/text.hpp"
#include "geo/crs.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/files.hpp"

namespace clino::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Strings = std::vector<std::string>;

class Outputs : public ::testing::Test {
 protected:
  Dataset written(const std::string& format, const Strings& options,
                  const std::string& name = "out.tif") {
    out = folder / name;
    slope_file(dem, out,
               {.output = {.format = format, .creation_options = options, .overwrite = true},
                .execution = {.threads = 3}});
    return open_file(out);
  }

  static GDALRasterBandH band(const Dataset& dataset) {
    return GDALGetRasterBand(dataset.get(), 1);
  }

  static std::string structure(const Dataset& dataset, const char* key) {
    return text_of(GDALGetMetadataItem(dataset.get(), key, "IMAGE_STRUCTURE"));
  }

  static Index tile_item(GDALRasterBandH level, const char* item, Index x, Index y) {
    return std::stoll("0" + text_of(GDALGetMetadataItem(
                                level, fmt::format("BLOCK_{}_{}_{}", item, x, y).c_str(), "TIFF")));
  }

  Folder folder;
  std::string dem = write_dem(folder / "dem.tif", rough_ground({701, 533}));
  std::string out;
};

TEST_F(Outputs, TheDefaultIsATiledGeoTiffOnTheInputsGridWithNoneOfItsBaggage) {
  const GeoTransform grid{500000.123456789, 0.3, 0.1, 5100000.987654321, 0.1, -0.3};
  const auto baggage = [](GDALDatasetH dataset) {
    GDALSetRasterScale(GDALGetRasterBand(dataset, 1), 0.1);
    GDALSetRasterOffset(GDALGetRasterBand(dataset, 1), 50);
    GDALSetRasterStatistics(GDALGetRasterBand(dataset, 1), 1, 2, 3, 4);
  };
  write_dem(dem, rough_ground({701, 533}),
            {.crs = "EPSG:32632+5773", .transform = grid, .finish = baggage});
  const Dataset result = written("", {});
  GeoTransform transform{};
  ASSERT_EQ(GDALGetGeoTransform(result.get(), transform.data()), CE_None);
  EXPECT_EQ(transform, grid);
  EXPECT_TRUE(OSRIsSame(GDALGetSpatialRef(result.get()), parse_crs("EPSG:32632").get()));
  EXPECT_EQ(GDALGetRasterDataType(band(result)), GDT_Float32);
  EXPECT_EQ(block_size(band(result)), (Size{256, 256}));
  EXPECT_EQ(structure(result, "COMPRESSION"), "");
  EXPECT_EQ(GDALGetRasterNoDataValue(band(result), nullptr), -9999);
  EXPECT_STREQ(GDALGetRasterUnitType(band(result)), "degrees");
  EXPECT_EQ(GDALGetRasterScale(band(result), nullptr), 1);
  EXPECT_EQ(GDALGetRasterOffset(band(result), nullptr), 0);
  EXPECT_STRNE(GDALGetMetadataItem(band(result), "STATISTICS_MEAN", nullptr), "3");
  EXPECT_THAT(strings_of(GDALGetMetadata(result.get(), nullptr)),
              ::testing::IsSupersetOf({"CLINO_METHOD=horn", "CLINO_EDGES=extrapolate",
                                       "CLINO_DISTANCE=map", "CLINO_Z_UNIT=m"}));
  EXPECT_THAT(folder.names(), ElementsAre("dem.tif", "out.tif"));
}

TEST_F(Outputs, EachCodecAndPredictorReadsBackBitForBit) {
  const Raster<float> expected = slope_of(dem).cells;
  for (const std::string codec : {"DEFLATE", "ZSTD", "LZW"}) {
    for (const std::string predictor : {"1", "2", "3"}) {
      const Dataset result = written("", {"compress=" + codec, "PREDICTOR=" + predictor});
      EXPECT_TRUE(same_bits(read_band(band(result)), expected)) << codec << predictor;
      EXPECT_EQ(structure(result, "COMPRESSION"), codec);
      EXPECT_EQ(structure(result, "PREDICTOR"), predictor == "1" ? "" : predictor);
    }
  }
}

TEST_F(Outputs, OptionsAreHonouredByOurWriterOrByGdals) {
  const Raster<float> expected = slope_of(dem).cells;
  const auto with = [&](const Strings& options) {
    Dataset result = written("", options);
    EXPECT_TRUE(same_bits(read_band(band(result)), expected)) << options.front();
    return result;
  };
  EXPECT_EQ(block_size(band(with({"BLOCKXSIZE=48", "BLOCKYSIZE=512"}))), (Size{48, 512}));
  EXPECT_EQ(block_size(band(with({"TILED=NO", "BLOCKYSIZE=7"}))), (Size{701, 7}));
  EXPECT_EQ(structure(with({"COMPRESS=PACKBITS"}), "COMPRESSION"), "PACKBITS");
  const auto bytes_with = [&](const Strings& options) { return with(options), read_bytes(out); };
  EXPECT_EQ(bytes_with({"BIGTIFF=YES", "COMPRESS=LZW"}).substr(0, 3), "II+");
  EXPECT_EQ(bytes_with({"ENDIANNESS=BIG"}).substr(0, 2), "MM");
  EXPECT_LT(bytes_with({"COMPRESS=DEFLATE", "ZLEVEL=12"}).size(),
            bytes_with({"COMPRESS=DEFLATE"}).size());
  EXPECT_NE(bytes_with({"COMPRESS=ZSTD", "ZSTD_LEVEL=15"}).size(),
            bytes_with({"COMPRESS=ZSTD"}).size());
  EXPECT_EQ(bytes_with({"COMPRESS=ZSTD", "NUM_THREADS=1"}), bytes_with({"COMPRESS=ZSTD"}));
  with({"TFW=YES"});
  EXPECT_THAT(folder.names(), ElementsAre("dem.tif", "out.tfw", "out.tif"));
}

TEST_F(Outputs, AnOptionThatWouldBeIgnoredIsRefused) {
  for (const Strings& options : std::vector<Strings>{{"COMPRES=LZW"},
                                                     {"COMPRESS=ZIP"},
                                                     {"COMPRESS"},
                                                     {"PREDICTOR=3"},
                                                     {"ZLEVEL=9", "COMPRESS=ZSTD"},
                                                     {"ZLEVEL=40", "COMPRESS=DEFLATE"},
                                                     {"PREDICTOR=4", "COMPRESS=LZW"},
                                                     {"BLOCKXSIZE=100"},
                                                     {"MAX_Z_ERROR=1"},
                                                     {"JPEG_QUALITY=5"},
                                                     {"NBITS=7"},
                                                     {"APPEND_SUBDATASET=YES"},
                                                     {"TILED=YES", "TILED=NO"},
                                                     {"BLOCKXSIZE=64", "TILED=NO"}}) {
    EXPECT_THAT(refusal_of(dem, {.output = {.creation_options = options}}),
                HasSubstr(options.front().substr(0, 5)));
  }
  for (const char* format : {"PNG", "VRT", "GeoJSON", "Nonesuch"}) {
    EXPECT_THAT(refusal_of(dem, {.output = {.format = format}}), HasSubstr(format));
  }
}

TEST_F(Outputs, OtherFormatsByExtensionOrName) {
  const Raster<float> expected = slope_of(dem).cells;
  for (const auto& [format, name, driver] :
       std::vector<std::array<std::string, 3>>{{"", "a.img", "HFA"},
                                               {"", "b.asc", "AAIGrid"},
                                               {"", "c.gpkg", "GPKG"},
                                               {"envi", "d.raw", "ENVI"},
                                               {"", "e.suppressed", "GTiff"}}) {
    const Dataset result = written(format, {}, name);
    EXPECT_EQ(driver_of(result.get()), driver);
    EXPECT_NE(GDALGetSpatialRef(result.get()), nullptr) << driver;
    EXPECT_TRUE(same_bits(read_band(band(result)), expected)) << driver;
  }
}

TEST_F(Outputs, PrecisionRoundsToThePowerOfTwoBelow) {
  const Raster<float> exact = slope_of(dem).cells;
  EXPECT_TRUE(all_near(
      slope_of(dem, {.output = {.precision = 0.01}}).cells,
      [&](Index x, Index y) { return std::nearbyint(exact.at(x, y) * 128) / 128; }, 0));
  EXPECT_TRUE(all_near(
      slope_of(dem, {.output = {.precision = 4}}).cells,
      [&](Index x, Index y) { return std::nearbyint(exact.at(x, y) / 4) * 4; }, 0));
}

TEST_F(Outputs, ACogsOverviewsAverageTheValidCells) {
  const Dataset cog = written("COG", {"BLOCKSIZE=128", "PREDICTOR=YES"});
  EXPECT_EQ(structure(cog, "LAYOUT"), "COG");
  EXPECT_EQ(structure(cog, "PREDICTOR"), "3");
  EXPECT_TRUE(OSRIsSame(GDALGetSpatialRef(cog.get()), parse_crs("EPSG:32632").get()));
  EXPECT_STREQ(GDALGetRasterUnitType(band(cog)), "degrees");
  GeoTransform transform{};
  ASSERT_EQ(GDALGetGeoTransform(cog.get(), transform.data()), CE_None);
  EXPECT_EQ(transform, DemFile().transform);
  Raster<float> finer = read_band(band(cog));
  EXPECT_TRUE(same_bits(finer, slope_of(dem).cells));
  ASSERT_EQ(GDALGetOverviewCount(band(cog)), 3);
  for (int level = 0; level < 3; ++level) {
    const Raster<float> overview = read_band(GDALGetOverview(band(cog), level));
    const auto mean = [&](Index x, Index y) {
      double sum = 0;
      double count = 0;
      // The part of a finer cell that lies under this one, when both levels cover the same ground.
      const auto share = [](Index fine, Index fine_count, Index coarse, Index coarse_count) {
        return std::max<Index>(0, std::min((fine + 1) * coarse_count, (coarse + 1) * fine_count) -
                                      std::max(fine * coarse_count, coarse * fine_count));
      };
      Tiling{finer.size, {1, 1}}.for_each_in(
          intersection({2 * x - 1, 2 * y - 1, 3, 3}, whole(finer.size)), [&](Index i, Index j) {
            const auto weight =
                static_cast<double>(share(i, finer.size.width, x, overview.size.width) *
                                    share(j, finer.size.height, y, overview.size.height));
            if (!std::isnan(finer.at(i, j))) sum += weight * finer.at(i, j), count += weight;
          });
      return count > 0 ? sum / count : NAN;
    };
    EXPECT_TRUE(all_near(overview, mean, 1e-5)) << level;
    finer = overview;
  }
  EXPECT_THAT(folder.names(), ElementsAre("dem.tif", "out.tif"));
}

TEST_F(Outputs, ACogHasItsDirectoriesFirstThenFramedTilesFromCoarseToFine) {
  for (const char* option :
       {"COMPRESS=NONE", "COMPRESS=LZW", "BIGTIFF=YES", "RESAMPLING=NEAREST"}) {
    const Dataset cog = written("COG", {"BLOCKSIZE=256", option});
    const std::string bytes = read_bytes(out);
    const std::vector levels{GDALGetOverview(band(cog), 1), GDALGetOverview(band(cog), 0),
                             band(cog)};
    Index end = tile_item(levels.front(), "OFFSET", 0, 0) - 4;
    EXPECT_LT(end, 4096);
    for (GDALRasterBandH level : levels) {
      EXPECT_LT(std::stoll(GDALGetMetadataItem(level, "IFD_OFFSET", "TIFF")), 4096);
      const Size size{GDALGetRasterBandXSize(level), GDALGetRasterBandYSize(level)};
      Tiling{size, {256, 256}}.for_each_in(whole(size), [&](Index x, Index y) {
        const auto length = static_cast<std::uint32_t>(tile_item(level, "SIZE", x, y));
        ASSERT_EQ(tile_item(level, "OFFSET", x, y), end + 4);
        EXPECT_EQ(bytes.substr(end, 4), std::string(reinterpret_cast<const char*>(&length), 4));
        end += length + 8;
        EXPECT_EQ(bytes.substr(end - 8, 4), bytes.substr(end - 4, 4));
      });
    }
    EXPECT_EQ(end, std::ssize(bytes)) << option;
  }
}

TEST_F(Outputs, WhatASparseInputLeavesOutStaysLeftOut) {
  const auto one_corner = [](GDALDatasetH dataset) {
    write_band(GDALGetRasterBand(dataset, 1), hillside({512, 256}));
  };
  Raster<double> nothing;
  nothing.size = {2000, 1500};
  write_dem(dem, nothing,
            {.nodata = -1, .options = {"TILED=YES", "SPARSE_OK=YES"}, .finish = one_corner});
  const Raster<float> expected = slope_of(translate(dem, folder / "dense.tif", {})).cells;
  for (const auto& [format, option, left_out] :
       std::vector<std::tuple<std::string, std::string, bool>>{{"GTiff", "COMPRESS=NONE", true},
                                                               {"GTiff", "SPARSE_OK=NO", false},
                                                               {"COG", "COMPRESS=ZSTD", true},
                                                               {"COG", "SPARSE_OK=NO", false}}) {
    const Dataset result = written(format, {option});
    EXPECT_TRUE(same_bits(read_band(band(result)), expected));
    EXPECT_EQ(tile_item(band(result), "SIZE", 2, 2) == 0, left_out) << format << " " << option;
  }
}

}  // namespace
}  // namespace clino::testing
