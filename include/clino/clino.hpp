#pragma once

#include <string>
#include <string_view>

#include "clino/devices.hpp"
#include "clino/errors.hpp"
#include "clino/options.hpp"
#include "clino/report.hpp"

namespace clino {

/// Writes the slope of the DEM at `input` to `output`, whole or not at all.
///
/// `input` is anything that GDAL opens, or a text grid. Throws an Error if the job fails or is
/// cancelled. Prints nothing: warnings are in the report.
Report slope_file(const std::string& input, const std::string& output, const Options& options = {});

std::string_view version();

}  // namespace clino
