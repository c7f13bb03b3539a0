#include "core/pipeline/gpu_plan.hpp"

#include <cmath>

namespace clino {
namespace {

// Each window decodes the blocks of its halo too, rather than share them with its neighbours.
// Windows are large, so that halo blocks are a small part of the work, and so that a window has
// enough blocks to fill the GPU.
Plan decoded_on_gpu(const PlanRequest& request, Index memory, Size block, Index window_cells) {
  const SourceLayout& source = request.source;
  const Size stored = source.compressed.size;
  const auto side = static_cast<Index>(std::sqrt(window_cells));
  Plan plan{.source = source,
            .reach = request.reach,
            .output_block = block,
            .windows = {source.size,
                        repeated(block, std::max(side, stored.width), window_cells, source.size)},
            .writes_in_order = request.writes_in_order,
            .encodes_on_gpu = request.gpu_encodes,
            .planes = request.planes};
  plan.panel_windows = plan.windows.columns();

  // Allow one more block where tiles meet, because each tile's last block may be mostly padding.
  const auto decoded = [](Index length, Index of_block, Index raster, Index beyond) {
    return of_block *
           std::min(pieces_spanned(length, of_block) + 1,
                    ceil_div(raster, of_block) + ceil_div(beyond, of_block) + (beyond > 0 ? 2 : 0));
  };
  const Size needed = grown(whole(plan.windows.piece), plan.reach).size();
  const Halo& beyond = source.beyond;
  const Index wrapped = source.wrap_columns > 0 ? 2 * plan.reach.columns : 0;
  plan.most_decoded_bytes =
      decoded(needed.width, stored.width, source.size.width, beyond.left + beyond.right + wrapped) *
      decoded(needed.height, stored.height, source.size.height, beyond.top + beyond.bottom) *
      source.cell_bytes();
  // The lower bound allows for small tiles whose neighbours have larger blocks.
  plan.most_decoded_bytes = std::max(
      static_cast<Index>(static_cast<double>(plan.most_decoded_bytes) * source.compressed.padding),
      std::min(16 * mebibyte, request.gpu_memory / 16));

  // If no cells are copied back to the host, a few slots keep the GPU and the disk busy, and their
  // host memory is never touched.
  constexpr Index enough_slots = 8;
  constexpr Index staging_bytes = 4 * mebibyte;
  const Index standing = library_bytes + request.other_bytes + source.fixed_bytes;
  const Index slot_cost =
      staging_bytes + source.reader_bytes +
      (request.host_needs_cells ? plan.slot_bytes() + plan.planes * plan.plane_bytes() : 0);
  const Index wanted = request.host_needs_cells
                           ? 2 * Index{request.threads}
                           : std::min(2 * Index{request.threads}, enough_slots);
  plan.slots =
      std::max<Index>(1, std::min({wanted, plan.windows.count(), (memory - standing) / slot_cost,
                                   request.gpu_memory / gpu_slot_bytes(plan)}));
  plan.threads = static_cast<int>(std::min<Index>(request.threads, plan.slots));
  plan.resident_bytes = standing + plan.slots * slot_cost;
  plan.gpu_bytes = plan.slots * gpu_slot_bytes(plan);
  return plan;
}

}  // namespace

// The scratch space for decoding is reused for encoding, which needs twice a plane's bytes.
Index gpu_slot_bytes(const Plan& plan) {
  const Index plane = plan.plane_bytes();
  const Index decoding = plan.most_decoded_bytes * 5 / 2;
  const Index encoded = plan.encodes_on_gpu ? plan.planes * plane * 7 / 4 : 0;
  return plan.slot_bytes() + std::max(decoding, 2 * plane) + encoded;
}

std::optional<Plan> plan_gpu_decoding(const PlanRequest& request, Index memory, Size block) {
  // The cap makes the windows, and hence the order of a file's blocks, the same on most GPUs.
  const Index most_gpu_bytes = std::min(request.gpu_memory, 768 * mebibyte);
  for (Index cells = least_gpu_window * (request.host_needs_cells ? 4 : 16);
       request.source.compressed.codec != Codec::none && cells >= least_gpu_window; cells /= 2) {
    const Plan plan = decoded_on_gpu(request, memory, block, cells);
    if (gpu_slot_bytes(plan) <= most_gpu_bytes && plan.resident_bytes <= memory) return plan;
  }
  return std::nullopt;
}

}  // namespace clino
