// Runs work with a thread block for each team.

#include "kernels/codecs/decode_work.hpp"
#include "kernels/codecs/encode_work.hpp"
#include "kernels/cuda/kernels.hpp"
#include "kernels/cuda/runtime.hpp"
#include "kernels/weighted_totals/work.hpp"

namespace clino::cuda {
namespace {

// A team as a CUDA thread block. HostTeam in core/team.hpp documents the interface.
template <int Members>
struct DeviceTeam {
  static constexpr int size = Members;

  template <class Body>
  __device__ __forceinline__ void each(Body body) const {
    __syncthreads();
    body(static_cast<int>(threadIdx.x));
    __syncthreads();
  }

  template <class ValueOf, class Add, class Use>
  __device__ __forceinline__ std::uint64_t scan(ValueOf value_of, Add add, Use use) const {
    const auto member = static_cast<int>(threadIdx.x);
    const int lane = member % warp_size;
    __syncthreads();
    const std::uint64_t own = value_of(member);
    std::uint64_t up_to = own;
    for (int step = 1; step < warp_size; step *= 2) {
      const std::uint64_t earlier = __shfl_up_sync(~0U, up_to, step);
      if (lane >= step) up_to = add(earlier, up_to);
    }
    std::uint64_t before = __shfl_up_sync(~0U, up_to, 1);
    if (lane == 0) before = 0;
    std::uint64_t sum = 0;
    if constexpr (size == warp_size) {
      sum = __shfl_sync(~0U, up_to, warp_size - 1);
      __syncthreads();
    } else {
      if (lane == warp_size - 1) of_warps[member / warp_size] = up_to;
      __syncthreads();
      for (int warp = 0; warp < size / warp_size; ++warp) {
        if (warp == member / warp_size) before = add(sum, before);
        sum = add(sum, of_warps[warp]);
      }
    }
    use(member, before, own);
    __syncthreads();
    return sum;
  }

  std::uint64_t* of_warps;
};

template <class Work>
__global__ void __launch_bounds__(Work::team_size, std::min(1024 / Work::team_size, 16))
    team_kernel(const __grid_constant__ Work work) {
  extern __shared__ std::uint64_t shared[];
  __shared__ std::uint64_t of_warps[Work::team_size / 32];
  work.run(DeviceTeam<Work::team_size>{of_warps}, *reinterpret_cast<typename Work::Shared*>(shared),
           blockIdx.x);
}

}  // namespace

template <class Work>
void run_on_teams(const Work& work, Index items, cudaStream_t stream) {
  constexpr int shared = sizeof(typename Work::Shared);
  static_assert(shared < 63 << 10, "the oldest GPUs have 64 KB");
  if (items == 0) return;
  if (shared > 47 << 10) {
    check(cudaFuncSetAttribute(team_kernel<Work>, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               shared),
          "asking for shared memory");
  }
  team_kernel<<<items, Work::team_size, shared, stream>>>(work);
  check(cudaGetLastError(), "launching a kernel");
}

template void run_on_teams(const codecs::InflateWork&, Index, cudaStream_t);
template void run_on_teams(const codecs::UnlzwWork&, Index, cudaStream_t);
template void run_on_teams(const codecs::UnzstdWork&, Index, cudaStream_t);
template void run_on_teams(const codecs::RowWork&, Index, cudaStream_t);
template void run_on_teams(const codecs::PredictWork&, Index, cudaStream_t);
template void run_on_teams(const codecs::DeflateWork&, Index, cudaStream_t);
template void run_on_teams(const weighted_totals::WeightWork&, Index, cudaStream_t);
template void run_on_teams(const weighted_totals::HistogramWork&, Index, cudaStream_t);

}  // namespace clino::cuda
