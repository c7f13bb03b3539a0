#pragma once

#include <optional>

#include "core/pipeline/chunking.hpp"
#include "core/pipeline/source.hpp"

namespace clino {

struct PlanRequest {
  SourceLayout source;
  std::optional<Size> output_block;  // if it is not the plan's to choose
  int threads = 1;
  std::optional<Index> memory;  // resident bytes of the whole process
  Index planes = 1;             // products
  Index sink_copies = 0;  // how many times over a slot's sinks, or its kernel, may copy a plane
  Index other_bytes = 0;  // held for the whole job
  Index window_cells = Index{1} << 17;
  Reach reach;  // the longest of any product
  bool writes_in_order = true;

  Index gpu_memory = 0;         // see Backend::codec_memory
  bool gpu_encodes = false;     // some product
  bool cells_come_back = true;  // from a GPU, of some product

  Index usable_memory = INT64_MAX;  // by the whole process
};

// How a job is cut up and how much of it is in memory at once. docs/architecture.md explains it.
struct Plan {
  SourceLayout source;
  Reach reach;
  Size output_block;
  Tiling windows;   // computed at once: whole output blocks
  Chunking chunks;  // read at once: whole input blocks

  // Windows are taken panel by panel from the left, and row by row within a panel.
  Index panel_windows = 0;  // across
  bool keep_seams = true;   // else, chunks that two panels need are read for each

  bool writes_in_order = true;

  bool encodes_on_gpu = false;
  Index most_decoded_bytes = 0;  // of a window's blocks, if a GPU decodes them
  Index gpu_bytes = 0;           // at most, if it decodes or encodes

  [[nodiscard]] bool has_chunks() const {
    return !source.is_in_memory() && most_decoded_bytes == 0;
  }

  // How far ahead of the reading a remote source is fetched.
  [[nodiscard]] Index lead_cells() const { return Index{std::min(threads + 1, 8)} << 22; }

  int threads = 0;
  Index planes = 1;
  Index slots = 0;
  Index chunk_buffers = 0;
  Size chunk_buffer;

  Index resident_bytes = 0;  // an estimate; over the request only if nothing smaller works

  // A slot holds a window's heights with their halo, then its results. The margin on either side
  // of the heights keeps their rows on cache lines.
  static constexpr Index line_cells = 16;
  [[nodiscard]] Index margin() const { return round_up(reach.columns, line_cells); }
  [[nodiscard]] Index height_stride() const { return result_stride() + 2 * margin(); }
  [[nodiscard]] Index result_stride() const { return round_up(windows.piece.width, line_cells); }
  [[nodiscard]] Index slot_height_bytes() const;
  [[nodiscard]] Index plane_bytes() const;
  [[nodiscard]] Index slot_bytes() const;
  [[nodiscard]] Index chunk_bytes() const;
};

inline constexpr Index mebibyte = Index{1} << 20;

// Resident before any raster is: GDAL, PROJ.
inline constexpr Index library_bytes = 64 * mebibyte;

// A job that gains by more than the usual amount has `wanted`, but not over half of what is usable.
Index default_memory(const PlanRequest& request, Index wanted = 0);

Plan make_plan(const PlanRequest& request);

}  // namespace clino
