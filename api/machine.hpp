#pragma once

#include <functional>
#include <memory>

#include "core/backend.hpp"
#include "core/warnings.hpp"

namespace clino {

// The devices laid open, so that tests can bring a faulty one.
struct Machine {
  std::function<std::unique_ptr<Backend>()> cpu;
  std::function<std::unique_ptr<Backend>(int gpu)> cuda;
  std::function<bool()> has_gpu;
  std::function<bool(Index cells, int threads)> gpu_pays;

  // Returns at once: a GPU starts in the background. `cells` matters only to Device::automatic.
  [[nodiscard]] std::unique_ptr<Backend> start(const ExecutionOptions& execution, Index cells,
                                               Warnings& warnings) const;
};

const Machine& this_machine();

int threads_of(const ExecutionOptions& execution);

}  // namespace clino
