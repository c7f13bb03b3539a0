#pragma once

#include <string>
#include <vector>

#include "gdal/calls.hpp"

namespace clino {

// ENVI and classic netCDF files read as zeros past their end, with no error. Throws InputError if
// the dataset is one of those and is shorter than its header says.
void refuse_if_truncated(GDALDatasetH dataset, const std::vector<std::string>& files);

}  // namespace clino
