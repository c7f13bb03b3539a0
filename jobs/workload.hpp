#pragma once

#include "core/pipeline/source.hpp"
#include "io/output/format.hpp"

namespace clino {

// The properties of a file job that decide which device finishes it sooner.
struct Workload {
  Index cells = 0;  // only the cells that the input actually stores
  SourceLayout source;
  std::vector<Format> outputs;
  Index files = 1;  // files per output
  bool fits_windows = false;
  double samples = 0;  // that each cell reads along rays
  int planes = 1;
  int histograms = 0;  // the percentile histograms that each cell is counted in
  bool has_zones = false;
};

// Estimate the job's duration. The model is fitted to measurements on an H100 and its host's cores.
double seconds_on_cpu(const Workload& job, int threads);
double seconds_on_gpu(const Workload& job, int threads);

}  // namespace clino
