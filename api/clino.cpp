#include "clino/clino.hpp"

#include "api/slope_job.hpp"
#include "core/cores.hpp"
#include "kernels/backends.hpp"
#include "kernels/cpu/slope.hpp"

namespace clino {

Report slope_file(const std::string& input, const std::string& output, const Options& options) {
  return run_slope_job(input, output, options, this_machine());
}

Devices devices() {
  GpuSearch gpus = find_gpus();
  return {cpu::target_name(), usable_cores(), std::move(gpus.found), std::move(gpus.why_none)};
}

std::string_view version() {
  return CLINO_VERSION;
}

}  // namespace clino
