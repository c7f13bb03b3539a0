#pragma once

#include "clino/arrays.hpp"
#include "jobs/arrays/array_source.hpp"
#include "jobs/arrays/views.hpp"
#include "jobs/job.hpp"

namespace clino {

struct Grid::State {
  Dem dem;  // has no source; its size is 0 if the grid fits any array
  std::vector<std::string> warnings;
};

// A job on an array, either whole or in parts. Parts may be run in this process or in others, and
// any number of threads may run parts at once.
class ArrayJob {
 public:
  // `size` is the size of the whole array.
  ArrayJob(const Request& request, const Grid& grid, Size size);

  // Computes the array, or one part of it. `out` has a buffer for each product, or is empty.
  // Returns the totals serialised as words, or an empty vector if the request needs no totals.
  std::vector<Word> run(const HeightView& heights, std::span<const ResultView> out,
                        const std::optional<Placement>& placement, const Progress& progress);

  // Like run(), but the heights are on the job's GPU and only the totals are produced. It first
  // waits for the default CUDA stream.
  std::vector<Word> count_on_device(const HeightView& heights,
                                    const std::optional<Placement>& placement,
                                    const Progress& progress);

  // Adds up the totals that the parts returned, writes any report file, and returns the report.
  Report finish(const std::vector<std::vector<Word>>& parts);

 private:
  std::unique_ptr<Totals> run_pass(Access access, const HeightView& heights,
                                   std::span<const View<float>> out,
                                   const std::optional<Placement>& placement,
                                   const Progress& progress);

  Size size_;
  Warnings warnings_;
  OpenTerrain terrain_;
  Job job_;
};

// Runs an ArrayJob in one step. The report has statistics if the request has questions.
Report run_array_job(const Request& request, const HeightView& heights,
                     std::span<const ResultView> out, const Grid& grid,
                     const std::optional<Placement>& placement, const Progress& progress);

// Queues the kernels on `stream`, from device memory to device memory, and returns without waiting.
void queue_array_job(const Request& request, const HeightView& heights,
                     std::span<const ResultView> out, const Grid& grid,
                     const std::optional<Placement>& placement, CUstream_st* stream);

}  // namespace clino
