#include "core/plan.hpp"

#include "core/pages.hpp"

namespace clino {
namespace {

constexpr Index mebibyte = Index{1} << 20;
constexpr Index usual_side = 256;
constexpr Index usual_cells = usual_side * usual_side;
constexpr Index tile_step = 16;  // TIFF's rule

// `unit` repeated until it is as wide as `width` and then as large as `cells`, within the raster.
Size repeated(Size unit, Index width, Index cells, Size raster) {
  const Index across = round_up(std::min(width, raster.width), unit.width);
  return {across, round_up(std::min(ceil_div(cells, across), raster.height), unit.height)};
}

// Square, unless the raster is so thin that most of a square tile would be padding.
Size usual_tile(Size raster) {
  const Index height = std::min(usual_side, round_up(raster.height, tile_step));
  return repeated({tile_step, tile_step}, round_up(usual_cells / height, tile_step), usual_cells,
                  raster);
}

// The most chunks along one axis that `span` cells and their halo touch.
Index chunks_touched(Index span, Index chunk, Index available) {
  Index touched = ceil_div(span + 2, chunk) + 1;
  if (span % chunk == 0) touched = span / chunk + 2;
  if (chunk % span == 0) touched = chunk == span ? 3 : 2;
  return std::min(touched, available);
}

// The most chunks that are alive at once when windows are done one by one: those of the current
// window, and the two lines of them where finished windows meet unfinished ones.
Index chunks_alive(const Plan& plan) {
  const Tiling& chunks = plan.chunks;
  const Size window = plan.windows.piece;
  const auto columns_for = [&](Index width) {
    const Index joined = plan.source.wrap_columns > 0 ? 2 : 0;
    return std::min(chunks_touched(width, chunks.piece.width, chunks.columns()) + joined,
                    chunks.columns());
  };
  const Index across = columns_for(window.width);
  const Index down = chunks_touched(window.height, chunks.piece.height, chunks.rows());
  const Index panel = columns_for(plan.panel_windows * window.width);
  const bool by_columns = plan.keep_seams && plan.panel_windows < plan.windows.columns();
  if (by_columns) return std::min(across * down + columns_for(1) * chunks.rows(), chunks.count());
  return across * down + (panel - across) * std::min<Index>(2, chunks.rows());
}

// Fills in everything that follows from the choice of tile and panels.
Plan sized(const PlanRequest& request, Index memory, Size tile, Index panel_width,
           bool keep_seams) {
  const SourceLayout& source = request.source;
  Plan plan;
  plan.source = source;
  plan.tile = tile;
  plan.planes = request.planes;
  plan.windows = {source.size, repeated(tile, ceil_div(request.window_cells, tile.height),
                                        request.window_cells, source.size)};
  plan.chunks = {source.size, repeated(source.block, usual_side, usual_cells, source.size)};
  plan.panel_windows =
      std::min(ceil_div(panel_width, plan.windows.piece.width), plan.windows.columns());
  plan.keep_seams = keep_seams;
  plan.chunk_buffer = {std::min(plan.chunks.piece.width, source.size.width),
                       std::min(plan.chunks.piece.height, source.size.height)};
  if (!keep_seams && source.wrap_columns == 0) {  // only the panel's part of a chunk is kept
    plan.chunk_buffer.width =
        std::min(plan.chunk_buffer.width, plan.panel_windows * plan.windows.piece.width + 2);
  }

  // Two slots a thread: one to work on while the other waits for the GPU or its turn to be written.
  const Index slot_cost =
      plan.slot_bytes() + request.sink_copies * plan.windows.piece.cells() * Index{sizeof(float)};
  const Index thread_cost = 2 * slot_cost + plan.chunk_bytes() + source.reader_bytes;
  const Index standing = library_bytes + request.other_bytes + source.standing_bytes;
  const Index usable = memory - standing;
  const Index useful_threads = std::max(plan.windows.count(), plan.chunks.count());
  plan.threads = static_cast<int>(
      std::clamp<Index>(std::min(usable / 2 / thread_cost, useful_threads), 1, request.threads));
  plan.slots = std::min(2 * Index{plan.threads}, plan.windows.count());

  const Index readers = source.concurrent ? plan.threads : 1;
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

}  // namespace

Index Plan::slot_height_bytes() const {
  return height_stride() * (windows.piece.height + 2) * source.cell_bytes();
}

Index Plan::plane_bytes() const {
  return result_stride() * windows.piece.height * Index{sizeof(float)};
}

Index Plan::slot_bytes() const {
  return round_up(slot_height_bytes() + planes * plane_bytes(), Pages::granule);
}

Index Plan::chunk_bytes() const {
  return round_up(chunk_buffer.cells(), margin) * source.cell_bytes();
}

Index default_memory(const PlanRequest& request) {
  return (208 + 16 * request.planes * request.threads) * mebibyte + request.other_bytes / 2;
}

Plan make_plan(const PlanRequest& request) {
  const Size raster = request.source.size;
  const Index memory = request.memory.value_or(default_memory(request));
  const Size tile = request.tile.value_or(usual_tile(raster));

  // Candidates from best to worst. The first that fits wins; if none does, the smallest.
  Plan best = sized(request, memory, tile, raster.width, true);
  const auto consider = [&](Size candidate_tile, Index panel_width, bool keep_seams) {
    if (best.resident_bytes <= memory) return;
    const Plan plan = sized(request, memory, candidate_tile, panel_width, keep_seams);
    // More reading is no price to pay for a sliver of memory.
    if (plan.resident_bytes <= std::max(memory, best.resident_bytes / 8 * 7)) best = plan;
  };
  consider(tile, 1, true);  // down the columns of a wide, tiled raster

  // Wide strips: a row of windows holds all of its strips, so make the row lower.
  if (!request.tile && request.source.block.width >= raster.width) {
    for (Index height = tile.height / 2; height >= tile_step; height /= 2) {
      consider({tile.width, round_up(height, tile_step)}, raster.width, true);
    }
  }
  for (Index panels = 2; raster.width / panels >= tile.width; panels += ceil_div(panels, 4)) {
    consider(tile, ceil_div(raster.width, panels), false);
  }
  return best;
}

// Measured with an H100: a cell that the CPU need not compute saves it 0.45 ns, and starting and
// ending CUDA takes 0.3 s, or more on a machine with no persistence daemon.
bool gpu_pays(Index cells, int threads) {
  constexpr double saved_seconds_per_cell = 0.45e-9;
  constexpr double start_seconds = 0.6;
  return static_cast<double>(cells) * saved_seconds_per_cell / threads > start_seconds;
}

}  // namespace clino
