#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/pipeline/sink.hpp"

namespace clino {

// Cells of a raster at even steps: all of a small one, and never more than a few million. They are
// the same whatever the windows.
class Samples {
 public:
  Samples(Size raster, Size most);

  // For a part of the raster that starts at (x, y), and has this for nodata.
  std::unique_ptr<Sink> sink(Index x, Index y, float nodata);

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] const std::vector<float>& cells() const { return cells_; }  // NaN for nodata

 private:
  class Taker;

  void take(const Rect& window, View<const float> cells, float nodata);

  Size raster_;
  Size size_;
  std::vector<float> cells_;
  std::unique_ptr<std::mutex> mutex_ = std::make_unique<std::mutex>();  // for tiles may overlap
};

}  // namespace clino
