#pragma once

#include "core/pipeline/source.hpp"
#include "io/output/format.hpp"

namespace clino {

// As much of a file job as decides which device does it sooner.
struct Workload {
  Index cells = 0;  // that are stored
  SourceLayout source;
  std::vector<Format> outputs;
  Index files = 1;  // of each output
  Family family = Family::three_by_three;
  int planes = 1;
  int histograms = 0;  // for percentiles, that each cell is counted in
  bool has_zones = false;
};

// Estimates, from measurements with an H100 and its host's cores.
double seconds_on_cpu(const Workload& job, int threads);
double seconds_on_gpu(const Workload& job, int threads);

}  // namespace clino
