#pragma once

// Workarounds for differences between GDAL's versions, and for cases that only the wording of a
// GDAL message tells apart. Each names the versions that need it, so that it can be removed when
// those are dropped. tests/input/quirks_test.cpp tests the ones that need no netCDF file or server.

#include <gdal.h>

#include <string_view>

namespace clino {

// Whether a message is about a TIFF tag that nothing reads, or about GDAL's guess at a netCDF
// file's axes, which clino reads itself. All versions.
bool is_harmless_message(std::string_view message);

// Whether a failure to open a GeoPackage means that it is damaged, and not that it is locked. GDAL
// passes on SQLite's words but not its error code. All versions.
bool means_damaged_database(std::string_view message);

// Whether a band of type Byte really holds Int8. Before GDAL 3.7, which added that type.
bool has_signed_bytes(GDALRasterBandH band);

// Whether the dataset must be opened with HONOUR_VALID_RANGE=NO. If valid_range is in unpacked
// units but is whole numbers, the netCDF driver mistakes it for packed values, so clino applies the
// range itself. All versions.
bool may_misapply_valid_range(GDALDatasetH dataset);

// GDAL 3.11 merged the vector driver "Memory" into "MEM".
inline constexpr const char* memory_vector_driver =
    GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 11, 0) ? "MEM" : "Memory";

// Before GDAL 3.10, an upload to Azure appends to the blob, so a failure leaves a truncated blob.
inline constexpr bool uploads_to_azure_whole = GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 10, 0);

}  // namespace clino
