#pragma once

// libtiff accepts a damaged DEFLATE block if it inflates to more than the expected size. So where
// GDAL does the decoding (behind a VRT, or in a file with several bands), DeflateCheck also
// inflates each block once, to verify it.

#include <mutex>
#include <optional>

#include "gdal/calls.hpp"
#include "geo/georeference.hpp"

namespace clino {

// A GeoTIFF that an input is read from.
struct DeflateSource {
  std::string path;
  Size size;
  int band;                              // 0 for all bands
  std::optional<GeoTransform> to_input;  // to the input's columns and rows; nullopt if warped
};

bool is_deflate_tiff(GDALDatasetH dataset);

class DeflateCheck {
 public:
  explicit DeflateCheck(std::vector<DeflateSource> sources)
      : sources_(std::move(sources)), done_(sources_.size()) {}

  // Throws InputError if a block under that area of the input is damaged. Any thread may call it.
  void verify(const Rect& area);

 private:
  struct Done {
    bool all = false;
    std::vector<bool> blocks;
  };

  void verify(std::size_t source, const Rect& cells);

  std::vector<DeflateSource> sources_;
  std::mutex mutex_;
  std::vector<Done> done_;  // for each source, the blocks that are verified or being verified
};

}  // namespace clino
