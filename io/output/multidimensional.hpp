#pragma once

// GDAL's view of netCDF and Zarr as groups of named arrays.

#include "core/platform/path.hpp"
#include "gdal/calls.hpp"

namespace clino {

using MdGroup = std::unique_ptr<GDALGroupHS, Closer<GDALGroupRelease>>;
using MdArray = std::unique_ptr<GDALMDArrayHS, Closer<GDALMDArrayRelease>>;
using MdType = std::unique_ptr<GDALExtendedDataTypeHS, Closer<GDALExtendedDataTypeRelease>>;
using MdAttribute = std::unique_ptr<GDALAttributeHS, Closer<GDALAttributeRelease>>;

// Returns null if GDAL fails. The file is written when the group and all its arrays are released.
inline MdGroup open_for_update(const Path& file) {
  const Dataset dataset(GDALOpenEx(file.string().c_str(), GDAL_OF_MULTIDIM_RASTER | GDAL_OF_UPDATE,
                                   nullptr, nullptr, nullptr));
  return MdGroup(dataset ? GDALDatasetGetRootGroup(dataset.get()) : nullptr);
}

// Leaves out those that are empty, and keeps any that the array has.
inline bool add_attributes(GDALMDArrayH array, const std::map<std::string, std::string>& attributes,
                           GDALExtendedDataTypeSubType kind = GEDTST_NONE) {
  const MdType text(GDALExtendedDataTypeCreateStringEx(0, kind));
  return array != nullptr && std::ranges::all_of(attributes, [&](const auto& item) {
           const auto& [name, value] = item;
           if (const GdalLog suppressed;
               value.empty() || MdAttribute(GDALMDArrayGetAttribute(array, name.c_str())))
             return true;
           const MdAttribute made(
               GDALMDArrayCreateAttribute(array, name.c_str(), 0, nullptr, text.get(), nullptr));
           return made && GDALAttributeWriteString(made.get(), value.c_str()) != 0;
         });
}

}  // namespace clino
