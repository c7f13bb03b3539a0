#pragma once

#include "clino/report.hpp"
#include "core/progress.hpp"
#include "core/warnings.hpp"
#include "gdal/handle.hpp"
#include "io/output/format.hpp"

namespace clino {

// Throws OutputError unless a driver's copy has the original's grid, CRS, voids and values, apart
// from any loss or regridding that `format` allows. Metadata that the format cannot store at all
// gives only a warning.
void require_faithful_copy(GDALDatasetH original, GDALDatasetH copy, const Format& format,
                           const std::string& output, Warnings& warnings,
                           const Progress& keep_going);

// Compares the cells of two files that should hold the same result in the same format.
CheckResult compare_files(const std::string& one, const std::string& other);

}  // namespace clino
