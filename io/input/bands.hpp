#pragma once

#include <optional>
#include <string>

#include "clino/options.hpp"
#include "gdal/calls.hpp"

namespace clino {

// Which bands of a dataset hold the heights, and which say where there are none.
struct Bands {
  int heights = 1;
  bool rgb = false;  // bands 1 to 3 are one 24-bit number
  GDALDataType type = GDT_Unknown;
  bool signed_bytes = false;             // before GDAL 3.7, Int8 passes for Byte
  double scale = 1;                      // heights per stored step; an offset changes no difference
  std::optional<double> nodata;          // as stored
  std::optional<Int128> integer_nodata;  // the same with every digit, if it is a whole number
  bool nodata_given = false;             // by the user
  bool masked = false;
  int alpha = 0;
};

Bands choose_bands(const std::string& path, GDALDatasetH dataset, const InputOptions& options);

}  // namespace clino
