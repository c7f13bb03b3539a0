#pragma once

#include <memory>
#include <optional>

#include "core/grid.hpp"

namespace clino {

// Takes windows of results to a sink, one after another. Each slot of the pipeline has a writer for
// each sink. Window coordinates are relative to the corner of the pass's area.
class WindowWriter {
 public:
  virtual ~WindowWriter() = default;

  // Runs concurrently with other writers. It may change `cells`, and may refer to them until
  // write() returns.
  virtual void encode(const Rect& window, View<float> cells) = 0;

  // Called instead of encode() for a window that is known to be void.
  virtual void encode_void(const Rect& window) = 0;

  // If the plan writes in order, this runs on one writer at a time, in the order of the windows.
  virtual void write() {}
};

// Where one product's results go.
class Sink {
 public:
  virtual ~Sink() = default;
  virtual std::unique_ptr<WindowWriter> open_writer() = 0;

  // Whether a window that is known to be void may be skipped.
  [[nodiscard]] virtual bool ignores_voids() const { return false; }

  // Returns a buffer for the pass's whole area, if the backend should put its results directly
  // there.
  [[nodiscard]] virtual std::optional<View<float>> results_in_place() const { return std::nullopt; }
};

}  // namespace clino
