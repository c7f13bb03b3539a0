#pragma once

#include <optional>

#include "core/pipeline/chunking.hpp"
#include "core/pipeline/source.hpp"

namespace clino {

struct PlanRequest {
  SourceLayout source;
  std::optional<Size> output_block;  // unset to let the plan choose
  int threads = 1;
  std::optional<Index> memory;  // resident bytes of the whole process
  Index planes = 1;             // the number of products
  Index sink_copies = 0;        // copies of a plane that a slot's sinks or its kernel may make
  Index padded_copies = 0;      // copies of a window with its halo that a kernel may make
  double samples = 0;           // see Footprint
  Index other_bytes = 0;        // other memory that is held for the whole job
  Index window_cells = Index{1} << 17;
  Reach reach;  // the longest of any product
  bool writes_in_order = true;

  Index gpu_memory = 0;          // see Backend::codec_memory
  bool gpu_encodes = false;      // whether the GPU can encode at least one product
  bool host_needs_cells = true;  // whether the host needs any product's cells back from the GPU

  Index usable_memory = INT64_MAX;  // bytes that the whole process may use

  // The part of the memory that this pass may use, if others run beside it.
  std::optional<Index> memory_share;
};

// How a job is cut up and how much of it is in memory at once. docs/internals.md explains it.
struct Plan {
  SourceLayout source;
  Reach reach;
  Size output_block;
  Tiling windows;   // computed at once: whole output blocks
  Chunking chunks;  // read at once: whole input blocks

  // Windows are taken panel by panel from the left, and row by row within a panel.
  Index panel_windows = 0;  // the width of a panel, in windows
  bool keep_seams = true;   // if false, a chunk that two panels need is read once for each

  bool writes_in_order = true;

  bool encodes_on_gpu = false;
  Index most_decoded_bytes = 0;  // the limit for one window's blocks; 0 unless a GPU decodes
  Index gpu_bytes = 0;           // the most device memory used, if a GPU decodes or encodes

  [[nodiscard]] bool has_chunks() const {
    return !source.is_in_memory() && most_decoded_bytes == 0;
  }

  // How many cells ahead of the reading a remote source is prefetched.
  [[nodiscard]] Index prefetch_cells() const { return Index{std::min(threads + 1, 8)} << 22; }

  int threads = 0;
  Index planes = 1;
  Index slots = 0;
  Index chunk_buffers = 0;
  Size chunk_buffer;

  Index resident_bytes = 0;  // an estimate; exceeds the budget only if nothing smaller works

  // A slot holds a window's heights with their halo, then its results. The margin on either side of
  // the heights keeps their rows aligned to cache lines.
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

// The memory that GDAL and PROJ occupy before any raster is read.
inline constexpr Index library_bytes = 64 * mebibyte;

// Returns the memory budget in bytes for a request that sets none. A job that gains from more than
// the usual budget passes `wanted`, which is granted up to half of the usable memory.
Index default_memory(const PlanRequest& request, Index wanted = 0);

// The chunks in which a source is read, with any halo that it reads likewise.
Chunking chunks_of(const SourceLayout& source);

Plan make_plan(const PlanRequest& request);

}  // namespace clino
