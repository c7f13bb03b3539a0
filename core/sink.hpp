#pragma once

#include <memory>

#include "core/grid.hpp"

namespace clino {

// Takes windows of results to the output, one after another. Each slot of the pipeline has one.
class SinkLane {
 public:
  virtual ~SinkLane() = default;

  // Runs beside other lanes. May change `cells`, and refer to them until write() returns.
  virtual void encode(const Rect& window, View<float> cells) = 0;

  // Instead of encode(), for a window that the source knows to be void.
  virtual void encode_void(const Rect& window) = 0;

  // Runs on one lane at a time, in the plan's order.
  virtual void write() = 0;
};

class Sink {
 public:
  virtual ~Sink() = default;
  virtual std::unique_ptr<SinkLane> open_lane() = 0;
};

}  // namespace clino
