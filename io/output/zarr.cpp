#include "io/output/zarr.hpp"

#include <fmt/ranges.h>

#include "gdal/calls.hpp"
#include "geo/crs.hpp"
#include "geo/matrix.hpp"
#include "io/output/description.hpp"
#include "io/output/multidimensional.hpp"

namespace clino {

void describe_zarr_by_cf(const Path& store, GDALDatasetH original, const std::string& failure) {
  const GdalLog log;
  {
    const MdGroup root = open_for_update(store);
    log.require<OutputError>(root != nullptr, failure);
    // The arrays of a stack are named for their bands.
    const auto band_of = [&](const std::string& array) {
      int number = GDALGetRasterCount(original);
      while (number > 1 &&
             variable_name_of(GDALGetDescription(GDALGetRasterBand(original, number))) != array)
        --number;
      return GDALGetRasterBand(original, number);
    };
    OGRSpatialReferenceH crs = GDALGetSpatialRef(original);
    const std::string mapping = crs != nullptr ? "spatial_ref" : "";
    bool good = true;
    for (const std::string& name : take_strings(GDALGroupGetMDArrayNames(root.get(), nullptr))) {
      const MdArray array(GDALGroupOpenMDArray(root.get(), name.c_str(), nullptr));
      if (name == "X" || name == "Y") {
        good &= add_attributes(array.get(), {{"axis", name}});
      } else {
        GDALRasterBandH band = band_of(name);
        good &= add_attributes(array.get(), {{"long_name", text_of(GDALGetDescription(band))},
                                             {"units", text_of(GDALGetRasterUnitType(band))},
                                             {"grid_mapping", mapping},
                                             {"coordinates", mapping}});
      }
    }
    if (crs != nullptr) {
      GeoTransform transform{};
      const bool is_placed = GDALGetGeoTransform(original, transform.data()) == CE_None;
      const MdType number(GDALExtendedDataTypeCreate(GDT_Int32));
      const MdArray scalar(
          GDALGroupCreateMDArray(root.get(), mapping.c_str(), 0, nullptr, number.get(), nullptr));
      const std::int32_t zero = 0;
      // xarray needs every array to list its dimensions, and GDAL leaves out an empty list.
      good &=
          add_attributes(scalar.get(), {{"_ARRAY_DIMENSIONS", "[]"}}, GEDTST_JSON) &&
          add_attributes(
              scalar.get(),
              {{"crs_wkt", wkt_of(crs)},
               {"GeoTransform", is_placed ? fmt::format("{}", fmt::join(transform, " ")) : ""}}) &&
          GDALMDArrayWrite(scalar.get(), nullptr, nullptr, nullptr, nullptr, number.get(), &zero,
                           nullptr, 0) != 0;
    }
    log.require<OutputError>(good, failure);
  }
  log.require_no_failure<OutputError>(failure);  // the store is written as it closes
}

}  // namespace clino
