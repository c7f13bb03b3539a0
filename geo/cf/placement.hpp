#pragma once

// Georeferences a variable from its CF coordinates. Files and xarray's DataArrays both go through
// this code, and so get the same answer.

#include "clino/options.hpp"
#include "geo/cf/axes.hpp"
#include "geo/georeference.hpp"

namespace clino {

struct CfVariable {
  std::string name;  // for messages
  Size size;
  CfAxis rows;  // the dimensions are in storage order, so either may be x
  CfAxis columns;
  Attributes attributes;
  Attributes mapping;  // the attributes of the grid mapping variable

  // A rotated grid may have 2-D coordinates instead of 1-D axes. These are, in order: x along the
  // first row, x down the first column, y along the first row, and y down the first column.
  std::array<std::vector<double>, 4> listed;
};

struct CfPlacement {
  Georeference place;  // its transform is for the cells as they are stored
  std::string crs;     // in full, with any vertical part
  std::string uneven;  // the error message, if the coordinates give no even grid
  double slack = 0;    // how far rounding of the coordinates may have moved a cell, in cells
};

// Returns the variable's CRS and transform. The CRS is the first available of `options.crs`,
// `known_crs` and the variable's own, and the transform is in that CRS's unit. Throws InputError if
// the variable's CRS is unknown, or is projected while the axes are in degrees.
CfPlacement placement_of(const CfVariable& variable, const std::string& known_crs,
                         const InputOptions& options);

}  // namespace clino
