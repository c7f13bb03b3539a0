#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/pipeline/sink.hpp"

namespace clino {

// A regular subsample of a raster: every cell of a small raster, and never more than a few million
// cells. The samples do not depend on how the raster is divided into windows.
class Samples {
 public:
  Samples(Size raster, Size most);

  // Returns a sink that samples the part of the raster that starts at (x, y). `nodata` marks the
  // voids in that part.
  std::unique_ptr<Sink> sink(Index x, Index y, float nodata);

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] const std::vector<float>& cells() const { return cells_; }  // NaN for nodata

 private:
  class SamplingSink;

  void take(const Rect& window, View<const float> cells, float nodata);

  Size raster_;
  Size size_;
  std::vector<float> cells_;
  std::unique_ptr<std::mutex> mutex_ = std::make_unique<std::mutex>();  // tiles may overlap
};

}  // namespace clino
