#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/runtime.hpp"

namespace clino::cuda {
namespace {

// Most are one row high, but some are a whole window.
__global__ void blank_kernel(View<float> cells, float nodata, const Rect* blanks) {
  const Rect area = blanks[blockIdx.x];
  for (Index y = area.y + blockIdx.y; y < area.bottom(); y += gridDim.y) {
    for (Index x = area.x + threadIdx.x; x < area.right(); x += blockDim.x) cells.at(x, y) = nodata;
  }
}

}  // namespace

void blank(const Plane& plane, const Rect* blanks, Index count, cudaStream_t stream) {
  if (count == 0) return;
  blank_kernel<<<dim3(count, 16), 256, 0, stream>>>(plane.out, plane.nodata, blanks);
  check(cudaGetLastError(), "launching the blanking kernel");
}

}  // namespace clino::cuda
