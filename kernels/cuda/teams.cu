// Runs work with a thread block for each team.

#include <cub/block/block_scan.cuh>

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
  using Scan = cub::BlockScan<std::uint64_t, size, cub::BLOCK_SCAN_WARP_SCANS>;

  template <class Body>
  __device__ __forceinline__ void each(Body body) const {
    __syncthreads();
    body(static_cast<int>(threadIdx.x));
    __syncthreads();
  }

  template <class ValueOf, class Add, class Use>
  __device__ __forceinline__ std::uint64_t scan(ValueOf value_of, Add add, Use use) const {
    const auto member = static_cast<int>(threadIdx.x);
    __syncthreads();
    const std::uint64_t own = value_of(member);
    std::uint64_t before = 0;
    std::uint64_t sum = 0;
    Scan(for_scan).ExclusiveScan(own, before, std::uint64_t{0}, add, sum);
    __syncthreads();
    use(member, before, own);
    __syncthreads();
    return sum;
  }

  typename Scan::TempStorage& for_scan;
};

template <class Work>
__global__ void __launch_bounds__(Work::team_size, std::min(1024 / Work::team_size, 16))
    team_kernel(const __grid_constant__ Work work) {
  extern __shared__ std::uint64_t shared[];
  using Team = DeviceTeam<Work::team_size>;
  __shared__ typename Team::Scan::TempStorage for_scan;
  work.run(Team{for_scan}, *reinterpret_cast<typename Work::Shared*>(shared), blockIdx.x);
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
