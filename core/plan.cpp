#include "core/plan.hpp"

#include <cmath>
#include <numeric>

#include "core/pages.hpp"

namespace clino {
namespace {

constexpr Index mebibyte = Index{1} << 20;
constexpr Index usual_side = 256;
constexpr Index usual_cells = usual_side * usual_side;
constexpr Index block_step = 16;  // TIFF's rule

// `unit` repeated until it is as wide as `width` and then as large as `cells`, within the raster.
Size repeated(Size unit, Index width, Index cells, Size raster) {
  const Index across = round_up(std::min(width, raster.width), unit.width);
  return {across, round_up(std::min(ceil_div(cells, across), raster.height), unit.height)};
}

// Square, unless the raster is so thin that most of a square block would be padding.
Size usual_block(Size raster) {
  const Index height = std::min(usual_side, round_up(raster.height, block_step));
  return repeated({block_step, block_step}, round_up(usual_cells / height, block_step), usual_cells,
                  raster);
}

// The most pieces along one axis that `length` cells touch, wherever they start.
Index pieces_spanned(Index length, Index piece) {
  return ceil_div(length - 1, piece) + 1;
}

Index chunks_spanned(Index length, const Cuts& cuts) {
  const Index fresh_starts = cuts.period < cuts.length ? ceil_div(length, cuts.period) : 0;
  return std::min(pieces_spanned(length, cuts.piece) + fresh_starts, length);
}

// The most chunks along one axis that any window, `span` cells long, touches with its halo.
Index chunks_touched(Index span, Index reach, const Cuts& cuts) {
  if (cuts.period >= cuts.length) {
    const Index step = std::gcd(span, cuts.piece);  // of the places in a chunk where one can start
    const Index latest_start = cuts.piece - step + (round_up(reach, step) - reach);
    return std::min(ceil_div(latest_start + span + 2 * reach, cuts.piece), cuts.count());
  }
  Index most = 0;
  for (Index start = 0; start < cuts.length; start += span) {
    most = std::max(most, cuts.index_of(std::min(start + span + reach, cuts.length) - 1) -
                              cuts.index_of(std::max<Index>(start - reach, 0)) + 1);
  }
  return most;
}

// The most chunks that are alive at once when windows are done one by one: those of the current
// window, and those along the line where finished windows meet unfinished ones.
Index chunks_alive(const Plan& plan) {
  const Chunking& chunks = plan.chunks;
  const Size window = plan.windows.piece;
  const Reach reach = plan.reach;
  const Index wrapped =
      plan.source.wrap_columns > 0 ? 2 * chunks_spanned(reach.columns, chunks.across) : 0;
  const auto with_wrapped = [&](Index columns) {
    return std::min(columns + wrapped, chunks.across.count());
  };
  const auto columns_for = [&](Index width) {
    return with_wrapped(chunks_touched(width, reach.columns, chunks.across));
  };
  const Index across = columns_for(window.width);
  const Index down = chunks_touched(window.height, reach.rows, chunks.down);
  const bool by_columns = plan.keep_seams && plan.panel_windows < plan.windows.columns();
  if (by_columns) {
    const Index seam = with_wrapped(chunks_spanned(2 * reach.columns + 1, chunks.across));
    return std::min(across * down + seam * chunks.down.count(), chunks.count());
  }
  const Index panel = std::max(across, columns_for(plan.panel_windows * window.width));
  const Index seam = std::min(chunks_spanned(2 * reach.rows, chunks.down), chunks.down.count());
  return across * down + (panel - across) * seam;
}

// Nothing is decoded or written to a file, so there are no chunks and no order to keep.
Plan plan_in_memory(const PlanRequest& request) {
  const Tiling windows{request.source.size, request.source.block};
  const Index threads = std::min<Index>(request.threads, windows.count());
  return {.source = request.source,
          .reach = request.reach,
          .windows = windows,
          .panel_windows = windows.columns(),
          .writes_in_order = false,
          .threads = static_cast<int>(threads),
          .planes = request.planes,
          .slots = threads};
}

// Fills in everything that follows from the choice of block and panels.
Plan sized(const PlanRequest& request, Index memory, Size block, Index panel_width,
           bool keep_seams) {
  const SourceLayout& source = request.source;
  Plan plan;
  plan.source = source;
  plan.reach = request.reach;
  plan.output_block = block;
  plan.writes_in_order = request.writes_in_order;
  plan.planes = request.planes;
  plan.windows = {source.size, repeated(block, ceil_div(request.window_cells, block.height),
                                        request.window_cells, source.size)};
  const Size period = source.period.value_or(source.size);
  const Size chunk = repeated(source.block, usual_side, usual_cells, period);
  plan.chunks = {{source.size.width, chunk.width, period.width},
                 {source.size.height, chunk.height, period.height}};
  plan.panel_windows =
      std::min(ceil_div(panel_width, plan.windows.piece.width), plan.windows.columns());
  plan.keep_seams = keep_seams;
  plan.chunk_buffer = {std::min(chunk.width, period.width), std::min(chunk.height, period.height)};
  if (!keep_seams && source.wrap_columns == 0) {  // only the panel's part of a chunk is kept
    plan.chunk_buffer.width =
        std::min(plan.chunk_buffer.width,
                 plan.panel_windows * plan.windows.piece.width + 2 * plan.reach.columns);
  }

  // Two slots a thread: one to work on while the other waits for the GPU or its turn to be written.
  const Index slot_cost =
      plan.slot_bytes() + request.sink_copies * plan.windows.piece.cells() * Index{sizeof(float)};
  const bool all_may_read = plan.chunks.count() > 1;
  const Index thread_cost =
      2 * slot_cost + (all_may_read ? plan.chunk_bytes() + source.reader_bytes : 0);
  const Index standing = library_bytes + request.other_bytes + source.standing_bytes;
  const Index usable = memory - standing;
  const Index useful_threads = std::max(plan.windows.count(), plan.chunks.count());
  plan.threads = static_cast<int>(
      std::clamp<Index>(std::min(usable / 2 / thread_cost, useful_threads), 1, request.threads));
  plan.slots = std::min(2 * Index{plan.threads}, plan.windows.count());

  const Index readers = source.concurrent && all_may_read ? plan.threads : 1;
  const Index fixed = standing + plan.slots * slot_cost + readers * source.reader_bytes;
  const Index alive = chunks_alive(plan);
  const Index ahead = plan.slots * ceil_div(plan.windows.piece.cells(), plan.chunk_buffer.cells());
  const Index affordable = (memory - fixed) / plan.chunk_bytes();
  plan.chunk_buffers =
      std::clamp(affordable, alive + plan.threads - 1, alive + plan.threads + ahead);
  if (keep_seams) plan.chunk_buffers = std::min(plan.chunk_buffers, plan.chunks.count());
  plan.resident_bytes = fixed + plan.chunk_buffers * plan.chunk_bytes();
  return plan;
}

// Of device memory. The room for decoding serves again for encoding, two bytes for each.
Index gpu_slot_bytes(const Plan& plan) {
  const Index plane = plan.plane_bytes();
  const Index decoding = plan.most_decoded_bytes * 5 / 2;
  const Index encoded = plan.encodes_on_gpu ? plan.planes * plane * 7 / 4 : 0;
  return plan.slot_bytes() + std::max(decoding, 2 * plane) + encoded;
}

// A window takes the blocks of its halo too, rather than share them with its neighbours. It is
// large, so that those are few beside its own, and so that its blocks fill the GPU.
Plan decoded_on_gpu(const PlanRequest& request, Index memory, Size block, Index window_cells) {
  const SourceLayout& source = request.source;
  const Size stored = source.stored_block;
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

  // One more where tiles meet, for the last block of each may be mostly padding.
  const auto decoded = [](Index length, Index of_block, Index raster, Index beyond) {
    return of_block *
           std::min(pieces_spanned(length, of_block) + 1,
                    ceil_div(raster, of_block) + ceil_div(beyond, of_block) + (beyond > 0 ? 1 : 0));
  };
  const Size needed = grown(whole(plan.windows.piece), plan.reach).size();
  const Halo& beyond = source.beyond;
  const Index wrapped = source.wrap_columns > 0 ? 2 * plan.reach.columns : 0;
  plan.most_decoded_bytes =
      decoded(needed.width, stored.width, source.size.width, beyond.left + beyond.right + wrapped) *
      decoded(needed.height, stored.height, source.size.height, beyond.top + beyond.bottom) *
      source.cell_bytes();
  // The least allows for small tiles among neighbours with larger blocks.
  plan.most_decoded_bytes = std::max(
      static_cast<Index>(static_cast<double>(plan.most_decoded_bytes) * source.stored_padding),
      std::min(16 * mebibyte, request.gpu_memory / 16));

  // Where no cells come back, a few slots keep the GPU and the disk busy, and stay untouched.
  constexpr Index enough_slots = 8;
  constexpr Index staging_bytes = 4 * mebibyte;
  const Index standing = library_bytes + request.other_bytes + source.standing_bytes;
  const Index slot_cost =
      staging_bytes + source.reader_bytes +
      (request.cells_come_back ? plan.slot_bytes() + plan.planes * plan.plane_bytes() : 0);
  const Index wanted = request.cells_come_back ? 2 * Index{request.threads}
                                               : std::min(2 * Index{request.threads}, enough_slots);
  plan.slots =
      std::max<Index>(1, std::min({wanted, plan.windows.count(), (memory - standing) / slot_cost,
                                   request.gpu_memory / gpu_slot_bytes(plan)}));
  plan.threads = static_cast<int>(std::min<Index>(request.threads, plan.slots));
  plan.resident_bytes = standing + plan.slots * slot_cost;
  plan.gpu_bytes = plan.slots * gpu_slot_bytes(plan);
  return plan;
}

Plan in_chunks(const PlanRequest& request, Index memory, Size block) {
  const Size raster = request.source.size;

  // Candidates from best to worst. The first that fits wins; if none does, the smallest.
  Plan best = sized(request, memory, block, raster.width, true);
  const auto consider = [&](Size candidate_block, Index panel_width, bool keep_seams) {
    if (best.resident_bytes <= memory) return;
    const Plan plan = sized(request, memory, candidate_block, panel_width, keep_seams);
    // More reading is no price to pay for a sliver of memory.
    if (plan.resident_bytes <= std::max(memory, best.resident_bytes / 8 * 7)) best = plan;
  };
  consider(block, 1, true);  // down the columns of a wide, tiled raster

  // A block that is too large by itself is no smaller for being decoded again and again.
  if (request.source.reader_bytes > memory / 2) return best;

  // Wide strips: a row of windows holds all of its strips, so make the row lower.
  if (!request.output_block && request.source.block.width >= raster.width) {
    for (Index height = block.height / 2; height >= block_step; height /= 2) {
      consider({block.width, round_up(height, block_step)}, raster.width, true);
    }
  }
  for (Index panels = 2; raster.width / panels >= block.width; panels += ceil_div(panels, 4)) {
    consider(block, ceil_div(raster.width, panels), false);
  }
  return best;
}

}  // namespace

Index Plan::slot_height_bytes() const {
  return height_stride() * (windows.piece.height + 2 * reach.rows) * source.cell_bytes();
}

Index Plan::plane_bytes() const {
  return result_stride() * windows.piece.height * Index{sizeof(float)};
}

Index Plan::slot_bytes() const {
  return round_up(slot_height_bytes() + planes * plane_bytes(), Pages::granule);
}

Index Plan::chunk_bytes() const {
  return round_up(chunk_buffer.cells(), line_cells) * source.cell_bytes();
}

Index default_memory(const PlanRequest& request) {
  const Index per_thread = request.gpu_memory > 0 ? 80 : 16;  // a GPU's windows are larger
  return (208 + per_thread * request.planes * request.threads) * mebibyte + request.other_bytes / 2;
}

Plan make_plan(const PlanRequest& request) {
  if (request.source.in_memory) return plan_in_memory(request);
  const Index memory = request.memory.value_or(default_memory(request));
  const Size block = request.output_block.value_or(usual_block(request.source.size));

  if (request.gpu_memory == 0) return in_chunks(request, memory, block);

  // So that the windows, and with them the order of a file's blocks, are alike on most GPUs.
  const Index most_gpu_bytes = std::min(request.gpu_memory, 768 * mebibyte);
  constexpr Index least_cells = Index{1} << 20;
  for (Index cells = least_cells * (request.cells_come_back ? 4 : 16);
       request.source.stored_codec != Codec::none && cells >= least_cells; cells /= 2) {
    const Plan plan = decoded_on_gpu(request, memory, block, cells);
    if (gpu_slot_bytes(plan) <= most_gpu_bytes && plan.resident_bytes <= memory) return plan;
  }
  if (request.gpu_encodes) {
    PlanRequest larger = request;
    larger.window_cells = least_cells;
    larger.sink_copies = request.cells_come_back ? request.sink_copies : 1;
    Plan plan = in_chunks(larger, memory, block);
    plan.encodes_on_gpu = true;
    plan.gpu_bytes = plan.slots * gpu_slot_bytes(plan);
    if (plan.gpu_bytes <= request.gpu_memory && plan.resident_bytes <= memory) return plan;
  }
  return in_chunks(request, memory, block);
}

}  // namespace clino
