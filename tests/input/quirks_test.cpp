// Each of gdal/quirks/quirks.hpp, provoked from the GDAL that is linked.

#include "gdal/quirks/quirks.hpp"

#include <gmock/gmock.h>

#include "tests/support/files.hpp"

namespace clino::testing {
namespace {

// All that GDAL says as it opens the file.
std::vector<std::string> messages_on_opening(const std::string& path) {
  register_drivers();
  std::vector<std::string> messages;
  CPLPushErrorHandlerEx(
      [](CPLErr, CPLErrorNum, const char* message) {
        static_cast<std::vector<std::string>*>(CPLGetErrorHandlerUserData())->emplace_back(message);
      },
      &messages);
  Dataset(GDALOpenEx(path.c_str(), GDAL_OF_VERBOSE_ERROR, nullptr, nullptr, nullptr)).reset();
  CPLPopErrorHandler();
  return messages;
}

TEST(GdalQuirks, ABadTagThatNothingReadsIsHarmlessAndAMissingFileIsNot) {
  const auto messages = messages_on_opening(source_dir() / "tests/faults/odd_tag.tif");
  EXPECT_THAT(messages, ::testing::Each(::testing::Truly(is_harmless_message)));
  EXPECT_THAT(messages, ::testing::Not(::testing::IsEmpty()));
  EXPECT_FALSE(is_harmless_message(messages_on_opening("absent.tif").at(0)));
}

TEST(GdalQuirks, ADamagedGeoPackageIsKnownBySqlitesWords) {
  const Folder folder;
  const std::string whole = read_bytes(source_dir() / "tests/defaults/small_lot.gpkg");
  write_text(folder / "cut.gpkg", whole.substr(0, 5000));
  EXPECT_THAT(messages_on_opening(folder / "cut.gpkg"),
              ::testing::Contains(::testing::Truly(means_damaged_database)));
}

TEST(GdalQuirks, SignedBytesAreKnownOnEveryVersion) {
  const Folder folder;
  const std::string path = write_dem(folder / "signed.tif", Raster<double>({2, 2}, 1),
                                     {.type = GDT_Byte, .options = {"PIXELTYPE=SIGNEDBYTE"}});
  const Dataset file = open_file(path);
  GDALRasterBandH band = GDALGetRasterBand(file.get(), 1);
  EXPECT_NE(has_signed_bytes(band), GDALDataTypeIsSigned(GDALGetRasterDataType(band)) != 0);
}

TEST(GdalQuirks, TheDriverForLayersInMemoryHasThatName) {
  ASSERT_TRUE(has_driver(memory_vector_driver));
  EXPECT_NE(
      GDALGetMetadataItem(GDALGetDriverByName(memory_vector_driver), GDAL_DCAP_VECTOR, nullptr),
      nullptr);
}

}  // namespace
}  // namespace clino::testing
