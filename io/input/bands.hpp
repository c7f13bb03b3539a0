#pragma once

#include <optional>
#include <string>

#include "clino/options.hpp"
#include "core/warnings.hpp"
#include "gdal/calls.hpp"
#include "geo/cf/values.hpp"

namespace clino {

// Which bands of a dataset hold the heights, and how its voids are marked.
struct Bands {
  int heights = 1;
  bool rgb = false;  // bands 1 to 3 are one 24-bit number
  GDALDataType type = GDT_Unknown;
  bool signed_bytes = false;
  double scale = 1;                      // heights per stored step
  double rgb_offset = 0;                 // the height of black
  std::optional<double> nodata;          // as stored
  std::optional<Int128> integer_nodata;  // nodata held exactly, if it is a whole number
  bool nodata_given = false;             // whether the user gave nodata
  VoidRules other_voids;                 // further voids, from the variable's CF attributes
  bool masked = false;
  int alpha = 0;
};

// Throws InputError if the band scale is 0 or not finite.
void require_usable_scale(const std::string& path, double scale);

// Throws InputError if the dataset has no usable band of heights, or the options do not suit it.
Bands choose_bands(const std::string& path, GDALDatasetH dataset, const InputOptions& options);

// Warns if band 1 of several was chosen by default and its name does not identify it as the
// heights.
void warn_of_other_bands(const std::string& path, GDALDatasetH dataset, const Bands& bands,
                         const InputOptions& options, Warnings& warnings);

}  // namespace clino
