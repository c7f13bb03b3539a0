#include "gdal/quirks/quirks.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "gdal/calls.hpp"

namespace clino {

bool is_harmless_message(std::string_view message) {
  const auto marks = {"for \"ResolutionUnit\"",
                      "for \"XResolution\"",
                      "for \"YResolution\"",
                      "Unknown field with tag",
                      "ASCII value for tag",
                      "tags are not sorted",
                      "Sum of Photometric type-related",
                      "Nonstandard tile",
                      "is not a Longitude/X",
                      "is not a Latitude/Y",
                      "is not a Time",
                      "grid not spaced evenly",
                      "No UNIDATA NC_GLOBAL:Conventions",
                      "No 1D variable is indexed by",
                      "is not the same as the one from the EPSG registry"};
  return std::any_of(marks.begin(), marks.end(),
                     [&](const char* mark) { return contains(message, mark); });
}

bool means_damaged_database(std::string_view message) {
  return contains(message, "malformed") || contains(message, "not a database");
}

bool has_signed_bytes([[maybe_unused]] GDALRasterBandH band) {
#if GDAL_VERSION_NUM < GDAL_COMPUTE_VERSION(3, 7, 0)
  return text_of(GDALGetMetadataItem(band, "PIXELTYPE", "IMAGE_STRUCTURE")) == "SIGNEDBYTE";
#else
  return false;
#endif
}

bool may_misapply_valid_range(GDALDatasetH dataset) {
  return GDALGetRasterCount(dataset) > 0 && driver_of(dataset) == "netCDF" &&
         GDALGetMetadataItem(GDALGetRasterBand(dataset, 1), "valid_range", nullptr) != nullptr;
}

}  // namespace clino
