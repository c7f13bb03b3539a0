#pragma once

// Where the cells of a variable with coordinates lie. Files and xarray's DataArrays are both read
// here, and so get the same answer.

#include "clino/options.hpp"
#include "geo/cf/axes.hpp"
#include "geo/georeference.hpp"

namespace clino {

struct CfVariable {
  std::string name;  // for messages
  Size size;
  CfAxis rows;  // in the order of storing, so either may be x
  CfAxis columns;
  Attributes attributes;
  Attributes mapping;  // of its grid mapping variable

  // A rotated grid may list each cell's x and y instead. These are x along the first row and down
  // the first column, and then the same of y.
  std::array<std::vector<double>, 4> listed;
};

struct CfPlacement {
  Georeference place;  // its transform is for the cells as they are stored
  std::string crs;     // in full, with any vertical part
  std::string uneven;  // if there is no transform for that reason, the sentence that says so
  double slack = 0;    // in cells: how far the rounding of coordinates may have moved one
};

// The transform is in the unit of the CRS: that of `options`, or else `known_crs` unless it is
// empty, or else the variable's own.
CfPlacement placement_of(const CfVariable& variable, const std::string& known_crs,
                         const InputOptions& options);

}  // namespace clino
