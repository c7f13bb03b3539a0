#pragma once

#include "clino/report.hpp"
#include "core/progress.hpp"
#include "core/warnings.hpp"
#include "gdal/handle.hpp"
#include "io/output/format.hpp"

namespace clino {

// Throws OutputError unless a driver's copy has the original's grid, CRS, voids and cells, as far
// as `format` says that it should. What the format merely has no place for is a warning.
void require_faithful_copy(GDALDatasetH original, GDALDatasetH copy, const Format& format,
                           const std::string& output, Warnings& warnings,
                           const Progress& keep_going);

// How the cells of two files differ, which should hold the same result in the same format.
CheckResult compare_files(const std::string& one, const std::string& other);

}  // namespace clino
