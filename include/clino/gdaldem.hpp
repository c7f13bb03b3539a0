#pragma once

#include <string>
#include <vector>

#include "clino/errors.hpp"
#include "clino/report.hpp"

#pragma GCC visibility push(default)
namespace clino {

/// Does what gdaldem does with the same arguments, which start with the mode. See
/// docs/from-gdaldem.md. The report has no statistics.
Report gdaldem(const std::vector<std::string>& arguments, const Progress& progress = {});

}  // namespace clino
#pragma GCC visibility pop
