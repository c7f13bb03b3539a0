#pragma once

// The stages around the kernels that a GPU can take over from the CPU: decoding a window's blocks,
// adding up its weighted totals, and encoding its results.
//
// Every stage is optional, and they share one fallback. An executor that cannot finish a window
// throws Declined, and its caller redoes the window with none of these stages. A damaged block is
// therefore reported by the same code as on the CPU.

#include <exception>
#include <optional>
#include <vector>

#include "core/pipeline/backend.hpp"
#include "core/pipeline/blocks.hpp"
#include "core/pipeline/stored.hpp"

namespace clino {

class Declined : public std::exception {};

// Which stages the GPU does for one window.
struct Offload {
  enum class Input {
    host_heights,    // the task's heights are copied to the GPU
    gpu_heights,     // the heights are on the GPU already
    stored_blocks,   // the heights are decoded from `blocks`
    finished_cells,  // there is nothing to compute; the planes are copied to the GPU, to be encoded
  };

  struct Output {
    std::optional<Encoding> encoding;
    bool weighs = false;        // whether to fill in the tally's weighted totals
    bool returns_cells = true;  // whether the host needs the plane's cells
  };

  Input input = Input::host_heights;
  StoredLayers blocks;
  std::vector<Output> outputs;  // one for each plane of the task

  [[nodiscard]] bool encodes() const {
    return std::ranges::any_of(outputs, [](const Output& one) { return one.encoding.has_value(); });
  }
  [[nodiscard]] bool uses_codecs() const { return input == Input::stored_blocks || encodes(); }
};

// The executor of a backend that has these stages. wait() and store_blocks() may throw Declined.
class OffloadExecutor : public Executor {
 public:
  // `offload` belongs to the executor until the next task starts.
  virtual void start_with(const Task& task, const MetricField& metric, const Offload& offload) = 0;

  // After wait(), hands the blocks that were encoded to their Encoding::store.
  virtual void store_blocks() = 0;

  void start(const Task& task, const MetricField& metric) final {
    plain_.outputs.resize(task.planes.size());
    start_with(task, metric, plain_);
  }

 private:
  Offload plain_;
};

}  // namespace clino
