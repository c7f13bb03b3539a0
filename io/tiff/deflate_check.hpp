#pragma once

// libtiff takes a damaged DEFLATE block for a good one if it inflates too far. So where GDAL does
// the decoding, behind a VRT or among several bands, each block is inflated here too, once.

#include <mutex>
#include <optional>

#include "gdal/calls.hpp"
#include "geo/georeference.hpp"

namespace clino {

// A GeoTIFF that an input is read from.
struct DeflateSource {
  std::string path;
  Size size;
  int band;                              // 0 for all
  std::optional<GeoTransform> to_input;  // of columns and rows; nothing if it is warped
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
  std::vector<Done> done_;  // or begun
};

}  // namespace clino
