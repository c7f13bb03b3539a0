#pragma once

#include <string>
#include <vector>

#include "clino/options.hpp"
#include "core/product.hpp"
#include "io/input/survey.hpp"

namespace clino {

struct HeightClues {
  const InputOptions& options;
  OGRSpatialReferenceH user_crs;      // may be null
  OGRSpatialReferenceH crs;           // the horizontal one in use; may be null
  std::optional<double> axis_metres;  // see Georeference
  const StatedHeights& stated;
};

struct HeightScale {
  HeightStep step;  // signed; with no CRS and no stated unit, map units count as metres
  std::string unit;
  bool is_assumed = false;  // neither the file nor an option states the unit
  double map_metres = 1;    // with no CRS, the cells are taken to be in the heights' stated unit
};

// Throws InputError.
[[noreturn]] void refuse_unknown_unit(const std::string& path, const std::string& words);

HeightScale height_scale(const std::string& path, const HeightClues& clues, Warnings& warnings);

}  // namespace clino
