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
  std::optional<bool> sparse;  // whether to omit all-nodata blocks; by default, follows the input

  bool cloud_optimised = false;
  std::optional<int> overviews;  // by default, as many as it takes to fit in one block

  std::vector<std::string> tag_options;  // options that concern only the tags, which GDAL writes
};

using CreationOptions = std::map<std::string, std::string>;  // keys in upper case

struct Format {
  std::string driver;
  CreationOptions options;
  CellFormat cells;
  std::optional<TiffLayout> own;  // if unset, GDAL's driver converts a plain GeoTIFF
  std::optional<int> threads;     // from NUM_THREADS

  // Whether the user asked for lossy storage, or for resampling to another grid. Either may follow
  // from a creation option or from the format itself.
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

// Returns the KEY of KEY=VALUE, in upper case.
std::string key_of(const std::string& pair);

// Returns the name of the GDAL driver for an output: the one given by --format, or else the one for
// the path's extension. Throws UsageError if the extension's format cannot be written.
std::string driver_for(const std::string& path, const OutputOptions& options);

// Validates the driver and its creation options, and fills in the defaults. Throws UsageError if
// the driver cannot store these cells, and CreationOptionError for a bad option.
Format choose_format(const std::string& output, const std::string& driver_name,
                     const std::vector<std::string>& creation_options, const CellFormat& cells);

std::vector<std::string> as_pairs(const CreationOptions& options);

}  // namespace clino
