#pragma once

#include <optional>
#include <string>

#include "clino/options.hpp"
#include "core/warnings.hpp"
#include "gdal/calls.hpp"
#include "geo/cf/values.hpp"

namespace clino {

// Which bands of a dataset hold the heights, and which say where there are none.
struct Bands {
  int heights = 1;
  bool rgb = false;  // bands 1 to 3 are one 24-bit number
  GDALDataType type = GDT_Unknown;
  bool signed_bytes = false;
  double scale = 1;                      // heights per stored step
  double rgb_offset = 0;                 // the height of black
  std::optional<double> nodata;          // as stored
  std::optional<Int128> integer_nodata;  // the same with every digit, if it is a whole number
  bool nodata_given = false;             // by the user
  VoidRules other_voids;                 // that the variable's attributes give
  bool masked = false;
  int alpha = 0;
};

void require_usable_scale(const std::string& path, double scale);

Bands choose_bands(const std::string& path, GDALDatasetH dataset, const InputOptions& options);

// If band 1 was taken from several without being asked for, and is not named as the heights.
void warn_of_other_bands(const std::string& path, GDALDatasetH dataset, const Bands& bands,
                         const InputOptions& options, Warnings& warnings);

}  // namespace clino
