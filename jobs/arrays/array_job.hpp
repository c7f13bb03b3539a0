#pragma once

#include "clino/arrays.hpp"
#include "jobs/arrays/array_source.hpp"
#include "jobs/job.hpp"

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

// A job on an array, or on all of its parts in turn, here or elsewhere. Any
// number of threads may run parts at once.
class ArrayJob {
 public:
  // `size` is of the whole array.
  ArrayJob(const Request& request, const Grid& grid, Size size);

  // `out` has room for each product's results, or for none. Returns the totals as words, if there
  // are any.
  std::vector<Word> run(const HeightView& heights, std::span<const ResultView> out,
                        const std::optional<Placement>& placement, const Progress& progress);

  // As run(), for the totals alone, of heights on the job's GPU. It first waits for the default
  // stream.
  std::vector<Word> count_on_device(const HeightView& heights,
                                    const std::optional<Placement>& placement,
                                    const Progress& progress);

  // Writes any file that the questions ask for. `parts` are the totals of each.
  Report finish(const std::vector<std::vector<Word>>& parts);

 private:
  std::vector<Word> run_pass(Access access, const HeightView& heights,
                             std::span<const ResultView> out,
                             const std::optional<Placement>& placement, const Progress& progress);

  Size size_;
  Warnings warnings_;
  OpenTerrain terrain_;
  Job job_;
};

// All of that, for a whole array. The report has statistics if the request has questions.
Report run_array_job(const Request& request, const HeightView& heights,
                     std::span<const ResultView> out, const Grid& grid,
                     const std::optional<Placement>& placement);

// From device memory to device memory: queues the kernels, and returns.
void queue_array_job(const Request& request, const HeightView& heights,
                     std::span<const ResultView> out, const Grid& grid,
                     const std::optional<Placement>& placement, CUstream_st* stream);

}  // namespace clino
