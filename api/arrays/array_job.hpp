#pragma once

#include "api/request.hpp"
#include "clino/arrays.hpp"

namespace clino {

struct Grid::State {
  Dem dem;  // with no source; its size is 0 if it fits any array
  std::vector<std::string> warnings;
};

// Where an array lies in its grid, if it is only part of it, as one of Dask's chunks is. The view
// of its heights is then of that part alone, and its halo lies around it in memory.
struct Placement {
  Index x = 0;
  Index y = 0;
  Halo halo;
};

// From host memory to host memory. The report has statistics if the request has questions.
Report run_array_job(const Request& request, const HeightView& heights, const ResultView& out,
                     const Grid& grid, const std::optional<Placement>& placement);

// From device memory to device memory: queues the kernels, and returns.
void queue_array_job(const Request& request, const HeightView& heights, const ResultView& out,
                     const Grid& grid, const std::optional<Placement>& placement,
                     CUstream_st* stream);

}  // namespace clino
