#include "core/pipeline/plan.hpp"

#include <cmath>
#include <numeric>
#include <utility>

#include "core/pipeline/gpu_plan.hpp"
#include "core/platform/pages.hpp"

namespace clino {
namespace {

constexpr Index usual_side = 256;
constexpr Index usual_cells = usual_side * usual_side;
constexpr Index block_step = 16;  // TIFF requires a tile's sides to be multiples of 16

// The default output block is square, unless the raster is so thin that most of a square block
// would be padding.
Size usual_block(Size raster) {
  const Index height = std::min(usual_side, round_up(raster.height, block_step));
  return repeated({block_step, block_step}, round_up(usual_cells / height, block_step), usual_cells,
                  raster);
}

Index chunks_spanned(Index length, const AxisCuts& cuts) {
  const Index fresh_starts =
      cuts.origin + cuts.period < cuts.length ? ceil_div(length, cuts.period) : 0;
  return std::min(pieces_spanned(length, cuts.piece) + fresh_starts, length);
}

// The most chunks along one axis that any window, `span` cells long, touches with its halo.
Index chunks_touched(Index span, Index reach, const AxisCuts& cuts) {
  if (cuts.is_plain()) {
    const Index step = std::gcd(span, cuts.piece);  // windows start at multiples of this in a chunk
    const Index latest_start = cuts.piece - step + (round_up(reach, step) - reach);
    return std::min(ceil_div(latest_start + span + 2 * reach, cuts.piece), cuts.count());
  }
  Index most = 0;
  for (Index start = 0; start < cuts.length; start += span) {
    most = std::max(most, cuts.index_of(std::min(start + span + reach, cuts.length) - 1) -
                              cuts.index_of(std::max(start - reach, cuts.begin)) + 1);
  }
  return most;
}

// Returns the most chunks that are alive at once when windows are done one by one: the current
// window's chunks, and the chunks along the line between finished and unfinished windows.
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

// Returns a window size that makes the halo a small overhead, up to what memory usually allows. A
// long search outweighs the copying of a larger halo, and smaller windows keep more threads busy.
Size ample_window(const PlanRequest& request) {
  const double reaches = std::min(8.0, 2 / (std::sqrt(1.001 + request.samples / 1000) - 1));
  const auto side = [&](Index reach) {
    return std::clamp<Index>(std::llround(reaches * static_cast<double>(reach)),
                             std::min<Index>(8 * reach, 512), 2048);
  };
  return {side(request.reach.columns), side(request.reach.rows)};
}

// Grows `window` by whole blocks until it is as large as `least`, or covers the raster.
Size at_least(Size window, Size least, Size block, Size raster) {
  return {std::max(window.width, round_up(std::min(least.width, raster.width), block.width)),
          std::max(window.height, round_up(std::min(least.height, raster.height), block.height))};
}

// Nothing is decoded or written to a file, so there are no chunks and no order to keep.
Plan plan_in_memory(const PlanRequest& request) {
  Tiling windows{request.source.size, request.source.block};
  if (const Size ample = ample_window(request);
      request.source.residence != Residence::gpu_memory && (ample.width > 8 || ample.height > 8))
    windows.piece =
        at_least({1, 1}, {std::max<Index>(ample.width, 1024), std::max(ample.height, usual_side)},
                 {1, 1}, windows.raster);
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
Plan sized(const PlanRequest& request, Index memory, Size block, Size least_window,
           Index panel_width, bool keep_seams) {
  const SourceLayout& source = request.source;
  Plan plan;
  plan.source = source;
  plan.reach = request.reach;
  plan.output_block = block;
  plan.writes_in_order = request.writes_in_order;
  plan.planes = request.planes;
  const Size window = repeated(block, ceil_div(request.window_cells, block.height),
                               request.window_cells, source.size);
  plan.windows = {source.size, at_least(window, least_window, block, source.size)};
  const Rect read = grown(whole(source.size), source.in_chunks().beyond);
  plan.chunks = chunks_of(source);
  const auto& [across, down] = plan.chunks;
  plan.panel_windows =
      std::min(ceil_div(panel_width, plan.windows.piece.width), plan.windows.columns());
  plan.keep_seams = keep_seams;
  plan.chunk_buffer = {std::min({across.piece, across.period, read.width}),
                       std::min({down.piece, down.period, read.height})};
  if (!keep_seams && source.wrap_columns == 0) {  // only the panel's part of a chunk is kept
    plan.chunk_buffer.width =
        std::min(plan.chunk_buffer.width,
                 plan.panel_windows * plan.windows.piece.width + 2 * plan.reach.columns);
  }

  // Each thread has two slots, so that it can work on one while the other waits for the GPU or for
  // its turn to be written.
  const Index slot_cost =
      plan.slot_bytes() + request.sink_copies * plan.windows.piece.cells() * Index{sizeof(float)};
  const bool all_may_read = plan.chunks.count() > 1;
  const Index kernel_cost = request.padded_copies * plan.slot_height_bytes();
  const Index thread_cost =
      2 * slot_cost + kernel_cost + (all_may_read ? plan.chunk_bytes() + source.reader_bytes : 0);
  const Index standing = library_bytes + request.other_bytes + source.fixed_bytes;
  const Index usable = memory - standing;
  const Index useful_threads = std::max(plan.windows.count(), plan.chunks.count());
  plan.threads = static_cast<int>(
      std::clamp<Index>(std::min(usable / 2 / thread_cost, useful_threads), 1, request.threads));
  plan.slots = std::min(2 * Index{plan.threads}, plan.windows.count());

  const Index readers = source.concurrent && all_may_read ? plan.threads : 1;
  const Index fixed = standing + plan.slots * slot_cost + plan.threads * kernel_cost +
                      readers * source.reader_bytes;
  const Index alive = chunks_alive(plan);
  const Index ahead = plan.slots * ceil_div(plan.windows.piece.cells(), plan.chunk_buffer.cells());
  const Index affordable = (memory - fixed) / plan.chunk_bytes();
  plan.chunk_buffers =
      std::clamp(affordable, alive + plan.threads - 1, alive + plan.threads + ahead);
  if (keep_seams) plan.chunk_buffers = std::min(plan.chunk_buffers, plan.chunks.count());
  plan.resident_bytes = fixed + plan.chunk_buffers * plan.chunk_bytes();
  return plan;
}

Plan in_panels(const PlanRequest& request, Index memory, Size block, Size least_window) {
  const Size raster = request.source.size;

  // Candidates are tried from best to worst. The first plan that fits wins, or else the smallest.
  Plan best = sized(request, memory, block, least_window, raster.width, true);
  const auto consider = [&](Size candidate_block, Index panel_width, bool keep_seams) {
    if (best.resident_bytes <= memory) return;
    const Plan plan =
        sized(request, memory, candidate_block, least_window, panel_width, keep_seams);
    // A plan that still does not fit must save an eighth of the memory to justify its extra
    // reading.
    if (plan.resident_bytes <= std::max(memory, best.resident_bytes / 8 * 7)) best = plan;
  };
  consider(block, 1, true);  // down the columns of a wide, tiled raster

  // If one input block is too large by itself, panels would only decode it repeatedly.
  if (request.source.reader_bytes > memory / 2) return best;

  // With a striped input, a row of windows holds all of its strips, so try lower output blocks.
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

// With a long reach, smaller windows save memory, but their halos take more time.
Plan in_chunks(const PlanRequest& request, Index memory, Size block) {
  Size least = ample_window(request);
  Plan plan = in_panels(request, memory, block, least);
  while (std::max(least.width, least.height) > usual_side) {
    least = {least.width / 2, least.height / 2};
    const Plan smaller = in_panels(request, memory, block, least);
    const bool pays = least.width >= 2 * request.reach.columns &&
                      least.height >= 2 * request.reach.rows && smaller.threads > plan.threads;
    if (plan.resident_bytes > memory ? smaller.resident_bytes < plan.resident_bytes
                                     : pays && smaller.resident_bytes <= memory)
      plan = smaller;
  }
  return plan;
}

// The order of a GeoTIFF's blocks follows from the windows and the panels. So that the same job
// always gives the same bytes, those are chosen as if for two threads, however many there are.
Plan in_fixed_order(PlanRequest request, Index memory, Size block) {
  const int threads = std::exchange(request.threads, 2);
  const Plan shape = in_chunks(request, request.memory.value_or(default_memory(request)), block);
  for (request.threads = threads;;) {
    const Plan plan = sized(request, memory, shape.output_block, shape.windows.piece,
                            shape.panel_windows * shape.windows.piece.width, shape.keep_seams);
    // Fewer threads are no use if the blocks themselves are what does not fit.
    if (plan.resident_bytes <= memory || plan.threads == 1 || shape.resident_bytes > memory)
      return plan;
    request.threads = plan.threads - 1;
  }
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

Index default_memory(const PlanRequest& request, Index wanted) {
  const Rect window = whole(ample_window(request));
  const Index halo =
      (grown(window, request.reach).cells() - window.cells()) * request.source.cell_bytes();
  const auto with = [&](Index per_thread) {
    return (208 +
            (per_thread * request.planes + (4 + 2 * request.padded_copies) * halo / mebibyte) *
                request.threads) *
               mebibyte +
           request.other_bytes / 2;
  };
  if (request.gpu_memory > 0) wanted = std::max(wanted, with(80));  // a GPU's windows are larger
  return std::max(with(16), std::min(wanted, request.usable_memory / 2));
}

Chunking chunks_of(const SourceLayout& source) {
  const Rect read = grown(whole(source.size), source.in_chunks().beyond);
  const Size period =
      source.period.value_or(Size{source.x + read.right(), source.y + read.bottom()});
  const Size chunk = repeated(source.block, usual_side, usual_cells, period);
  return {{read.right(), chunk.width, period.width, read.x, -source.x},
          {read.bottom(), chunk.height, period.height, read.y, -source.y}};
}

Plan make_plan(const PlanRequest& request) {
  if (request.source.is_in_memory()) return plan_in_memory(request);
  const Index memory =
      request.memory_share.value_or(request.memory.value_or(default_memory(request)));
  const Size block = request.output_block.value_or(usual_block(request.source.size));

  if (request.gpu_memory == 0)
    return request.writes_in_order ? in_fixed_order(request, memory, block)
                                   : in_chunks(request, memory, block);

  if (const std::optional<Plan> plan = plan_gpu_decoding(request, memory, block)) return *plan;
  if (request.gpu_encodes) {
    PlanRequest larger = request;
    larger.window_cells = least_gpu_window;
    larger.sink_copies = request.host_needs_cells ? request.sink_copies : 1;
    Plan plan = in_chunks(larger, memory, block);
    plan.encodes_on_gpu = true;
    plan.gpu_bytes = plan.slots * gpu_slot_bytes(plan);
    if (plan.gpu_bytes <= request.gpu_memory && plan.resident_bytes <= memory) return plan;
  }
  return in_chunks(request, memory, block);
}

}  // namespace clino
