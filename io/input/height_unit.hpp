#pragma once

#include <string>
#include <vector>

#include "clino/options.hpp"
#include "core/product.hpp"
#include "io/input/survey.hpp"

namespace clino {

// Everything that can indicate the unit of an input's heights.
struct HeightClues {
  const InputOptions& options;
  OGRSpatialReferenceH user_crs;      // may be null
  OGRSpatialReferenceH crs;           // the horizontal CRS in use; may be null
  std::optional<double> axis_metres;  // see Georeference
  const StatedHeights& stated;
};

struct HeightScale {
  HeightStep step;  // signed; with no CRS and no stated unit, map units count as metres
  std::string unit;
  bool is_assumed = false;  // neither the file nor an option states the unit
  double map_metres = 1;    // with no CRS, the cells are taken to be in the heights' stated unit
};

// Throws an InputError saying that the unit spelt `words` is unknown.
[[noreturn]] void refuse_unknown_unit(const std::string& path, const std::string& words);

// Works out what one stored step of height means. Throws InputError if the file's units are unknown
// or mixed, or if --z-factor repeats a conversion. Throws UsageError for an unknown --z-unit.
HeightScale height_scale(const std::string& path, const HeightClues& clues, Warnings& warnings);

}  // namespace clino
