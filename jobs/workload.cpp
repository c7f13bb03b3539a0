#include "jobs/workload.hpp"

#include <cmath>
#include "io/output/raster_writer.hpp"

namespace clino {
namespace {

// Costs in nanoseconds per cell on one core, unless the name says seconds. `bench/run gpu` shows
// how well the model fits.
constexpr double to_read = 1;
constexpr double to_compute = 3;  // per plane, including its totals
constexpr double to_bin = 4.5;    // per histogram for percentiles
constexpr double to_total_by_zone = 3;
constexpr double to_fit_window = 4;          // the extra cost of a fitted (--over) window
constexpr double to_sample = 0.06;           // along a ray
constexpr double to_sample_on_gpu = 0.0005;  // for the GPU as a whole
constexpr double to_write = 1;               // only one thread at a time can write to a file
constexpr double to_copy_for_gpu = 3;
constexpr double gpu_start_seconds = 0.33;  // includes shutting down
constexpr double gpu_lead_seconds = 0.07;   // the delay until the first window is ready to write

double to_decode(Codec codec) {
  return codec == Codec::none ? 0 : codec == Codec::zstd ? 5.5 : 9;
}

// Nanoseconds per cell for the GPU as a whole. Large blocks keep less of the GPU busy, and so do
// tiles that are computed one by one, since each has few blocks.
double to_decode_on_gpu(const Workload& job) {
  const SourceLayout& source = job.source;

  const double slowness = std::sqrt(static_cast<double>(source.compressed.size.cells())) / 256;
  return (source.compressed.codec == Codec::zstd ? 0.35 : 0.17) * std::max(1.0, slowness) *
         (job.files > 1 ? 3 : 1);
}

struct OutputCost {
  double encoding;
  double writing;
  bool on_gpu;
};

OutputCost cost_of(const Format& format) {
  const TiffLayout layout = format.own.value_or(TiffLayout());
  const Compression& compression = layout.compression;
  const double size = static_cast<double>(format.cells.cell_bytes()) / sizeof(float) *
                      (layout.cloud_optimised ? 1.5 : 1);
  const double encoding = compression.codec == Codec::none                      ? 0
                          : compression.level || compression.codec > Codec::lzw ? 40
                          : compression.codec == Codec::deflate                 ? 6
                                                                                : 12;
  return {encoding * size, to_write * size, needs_of(format).gpu_can_encode};
}

// Returns the job's duration in seconds. `shared` is the cost per cell that the cores divide
// between them, and `unshared` is the cost that more cores do not reduce.
double seconds(const Workload& job, int threads, double shared, double unshared) {
  double writing = 0;
  for (const Format& format : job.outputs) writing += cost_of(format).writing;
  shared += writing + to_read;
  unshared = std::max(unshared, writing / static_cast<double>(std::min<Index>(job.files, threads)));
  // Speed grows less than linearly, because many threads seldom have a whole core each.
  const double cores = std::min<double>(threads, 4 * std::pow(threads / 4.0, 0.8));
  return static_cast<double>(job.cells) * 1e-9 * std::max(shared / cores, unshared);
}

}  // namespace

double seconds_on_cpu(const Workload& job, int threads) {
  double work = to_decode(job.source.compressed.codec) + to_compute * job.planes +
                (job.fits_windows ? to_fit_window : 0) + to_sample * job.samples +
                to_bin * job.histograms + (job.has_zones ? to_total_by_zone : 0);
  for (const Format& format : job.outputs) work += cost_of(format).encoding;
  return seconds(job, threads, work, 0);
}

double seconds_on_gpu(const Workload& job, int threads) {
  const bool decodes = job.source.compressed.codec != Codec::none;
  double work = decodes ? 0 : to_copy_for_gpu;
  for (const Format& format : job.outputs) {
    const OutputCost cost = cost_of(format);
    if (!cost.on_gpu) work += cost.encoding + to_copy_for_gpu;
  }
  const double on_gpu = (decodes ? to_decode_on_gpu(job) : 0) + to_sample_on_gpu * job.samples;
  // The seconds to pin the host memory through which cells are copied.
  const double pinning = work > 0 ? 0.025 * threads : 0;
  // Handing a file to the GPU has a fixed cost, and a small file cannot keep the GPU busy.
  constexpr double seconds_for_a_file = 0.003;
  return gpu_start_seconds + pinning + (job.outputs.empty() ? 0 : gpu_lead_seconds) +
         std::max(seconds(job, threads, work, on_gpu),
                  seconds_for_a_file * static_cast<double>(job.files));
}

}  // namespace clino
