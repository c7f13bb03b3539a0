#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "clino/errors.hpp"
#include "clino/options.hpp"
#include "io/output/description.hpp"
#include "io/tiff/block_encoder.hpp"

namespace clino {

// A tiled TIFF that clino encodes and writes itself, in parallel.
struct TiffLayout {
  std::optional<Size> block;
  Compression compression;
  std::optional<bool> big;
  std::optional<bool>
      sparse;  // whether to leave out all-nodata blocks; by default, as the input does

  bool cloud_optimised = false;
  std::optional<int> overviews;  // by default, halve until a block holds it all

  std::vector<std::string> passed_on;  // options that concern only the tags, which GDAL writes
};

using CreationOptions = std::map<std::string, std::string>;  // keys in upper case

struct Format {
  std::string driver;
  CreationOptions options;
  CellFormat cells;
  std::optional<TiffLayout> own;  // else GDAL's driver copies from a plain GeoTIFF
  std::optional<int> threads;     // from NUM_THREADS

  // What the user asked for, by an option or by the format itself.
  bool lossy = false;
  bool regrids = false;
};

// A creation option that would be ignored, or is wrong.
class CreationOptionError : public UsageError {
 public:
  // `pair` is KEY=VALUE, or the key alone; `reason` is the rest of the sentence.
  CreationOptionError(const std::string& pair, const std::string& reason);

  [[nodiscard]] const std::string& key() const { return key_; }

 private:
  std::string key_;
};

// Of KEY=VALUE, in upper case.
std::string key_of(const std::string& pair);

// The GDAL driver that would write that output.
std::string driver_for(const std::string& path, const OutputOptions& options);

// Throws UsageError if the driver cannot store these cells, or else CreationOptionError.
Format choose_format(const std::string& output, const std::string& driver_name,
                     const std::vector<std::string>& creation_options, const CellFormat& cells);

std::vector<std::string> as_pairs(const CreationOptions& options);

}  // namespace clino
