#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clino/options.hpp"
#include "io/output/description.hpp"
#include "io/output/tile_encoder.hpp"

namespace clino {

// A tiled TIFF that clino encodes and writes itself, in parallel.
struct TiffLayout {
  std::optional<Size> tile;
  Compression compression;
  std::optional<bool> big;
  std::optional<bool>
      sparse;  // whether to leave out all-nodata tiles; by default, as the input does

  bool cloud_optimised = false;
  std::optional<int> overviews;  // by default, halve until a tile holds it all

  std::vector<std::string> passed_on;  // options that concern only the tags, which GDAL writes
};

using CreationOptions = std::map<std::string, std::string>;  // keys in upper case

struct Format {
  std::string driver;
  CreationOptions options;
  CellFormat cells;
  std::optional<TiffLayout> own;  // else GDAL's driver copies from a plain GeoTIFF
  std::optional<int> threads;     // from NUM_THREADS
};

// Throws UsageError for a format that cannot hold the result, or an option that would be ignored.
Format choose_format(const std::string& output, const OutputOptions& options,
                     const CellFormat& cells);

std::vector<std::string> as_pairs(const CreationOptions& options);

}  // namespace clino
