#include "api/workload.hpp"

namespace clino {
double seconds_on_cpu(const Workload& job, int threads) {
  return job.cells * 1e-8 / threads;
}
double seconds_on_gpu(const Workload& job, int threads) {
  return 0.5 + job.cells * 1e-9 + threads * 0;
}
}  // namespace clino
