#pragma once

#include <memory>
#include <optional>

#include "core/blocks.hpp"

namespace clino {

// Takes windows of results to the output, one after another. Each slot of the pipeline has one.
class SinkLane {
 public:
  virtual ~SinkLane() = default;

  // Runs beside other lanes. May change `cells`, and refer to them until write() returns.
  virtual void encode(const Rect& window, View<float> cells) = 0;

  // Instead of encode(), for a window that the source knows to be void.
  virtual void encode_void(const Rect& window) = 0;

  // If the plan writes in order, runs on one lane at a time.
  virtual void write() = 0;
};

class Sink {
 public:
  virtual ~Sink() = default;
  virtual std::unique_ptr<SinkLane> open_lane() = 0;

  // Whether a window that is known to be void may be passed over.
  [[nodiscard]] virtual bool ignores_voids() const { return false; }

  // Room for the whole raster, if the backend is to put results straight there.
  [[nodiscard]] virtual std::optional<View<float>> results_in_place() const { return std::nullopt; }

  // If a GPU may take a lane's place for this window.
  [[nodiscard]] virtual std::optional<Encoding> encoding(const Rect& /*window*/) {
    return std::nullopt;
  }
};

}  // namespace clino
