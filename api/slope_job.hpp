#pragma once

#include <functional>
#include <memory>

#include "clino/report.hpp"
#include "core/backend.hpp"

namespace clino {

// slope_file with its devices laid open, so that tests can bring a faulty one.
struct Machine {
  std::function<std::unique_ptr<Backend>()> cpu;
  std::function<std::unique_ptr<Backend>(int gpu)> cuda;
  std::function<bool()> has_gpu;
  std::function<bool(Size raster, int threads)> gpu_pays;
};

Machine this_machine();

Report run_slope_job(const std::string& input, const std::string& output, const Options& options,
                     const Machine& machine);

}  // namespace clino
