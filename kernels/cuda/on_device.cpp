// Computing on arrays that belong to the caller and are already on the GPU.

#include "kernels/backends.hpp"
#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/runtime.hpp"

namespace clino {
namespace {

using cuda::check;

// Throws UsageError for a host pointer, which in a kernel would kill the caller's whole CUDA
// context.
void require_on_device(const void* cells) {
  cudaPointerAttributes attributes{};
  check(cudaPointerGetAttributes(&attributes, cells), "looking at an array");
  if (attributes.devicePointer == nullptr) throw UsageError("An array is not in the GPU's memory.");
}

// Makes a GPU current for the calling thread, and restores the previous GPU on destruction.
class CurrentGpu {
 public:
  explicit CurrentGpu(int gpu) {
    check(cudaGetDevice(&before_), "selecting the GPU");
    check(cudaSetDevice(gpu), "selecting the GPU");
  }
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
  ~CurrentGpu() { cuda::Releaser<cudaSetDevice>()(before_); }

 private:
  int before_ = 0;
};

}  // namespace

void compute_on_device(Task task, const MetricField& metric, const BatchLayers& layers,
                       const TallyRules& classes, CUstream_st* stream) {
  std::visit([](const auto& heights) { require_on_device(heights.cells.data); }, task.heights);
  std::vector<Plane> planes(task.planes.begin(), task.planes.end());
  std::vector<cuda::StreamMemory<float>> scratch;
  for (Plane& plane : planes) {
    if (plane.out.data == nullptr) {
      plane.out.data =
          scratch.emplace_back(cuda::allocate_on<float>(stream, plane.out.size().cells())).get();
    } else {
      require_on_device(plane.out.data);
    }
  }
  task.planes = planes;
  MetricView view = metric.view();
  const auto rows = cuda::copy_on(stream, metric.rows);
  const auto patches = cuda::copy_on(stream, metric.patches);
  const auto listed = cuda::copy_on(stream, metric.listed);
  const auto true_north_patches = cuda::copy_on(stream, metric.true_north_patches);
  view.true_north_patches = true_north_patches.get();
  view.rows = rows.get();
  view.patches = patches.get();
  view.listed = listed.get();
  const auto blanks = cuda::copy_on(stream, std::vector(task.blanks.begin(), task.blanks.end()));

  const bool is_computed = cuda::compute_batch(task, view, layers, stream);
  if (is_computed && task.blanks.empty() && classes.levels <= 1) return;
  for (Index layer = 0; layer < layers.count; ++layer) {
    if (!is_computed) cuda::compute(task, view, stream);
    for (const Plane& plane : planes)
      cuda::blank(plane, blanks.get(), std::ssize(task.blanks), stream);
    if (classes.levels > 1) cuda::number_classes(planes.front().out, classes, stream);
    std::visit([&](auto& heights) { heights.cells.data += layers.height_stride; }, task.heights);
    for (std::size_t k = 0; k < planes.size(); ++k) planes[k].out.data += layers.plane_strides[k];
  }
}

void wait_for_default_stream(int gpu) {
  const CurrentGpu current(gpu);
  check(cudaStreamSynchronize(nullptr), "waiting for an array");
}

std::shared_ptr<float> fill_on_gpu(int gpu, Index cells, const std::function<void(float*)>& fill) {
  const CurrentGpu current(gpu);
  // cudaFree waits for the whole GPU, so the memory outlives any kernel that still reads the
  // results.
  std::shared_ptr<float> memory = cuda::allocate<float>(std::max<Index>(cells, 1));
  fill(memory.get());
  check(cudaStreamSynchronize(nullptr), "computing");
  return memory;
}

}  // namespace clino
