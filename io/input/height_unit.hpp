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
};

HeightScale height_scale(const std::string& path, const HeightClues& clues, Warnings& warnings);

}  // namespace clino
