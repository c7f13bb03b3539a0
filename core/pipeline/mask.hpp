#pragma once

#include <functional>
#include <vector>

#include "core/pipeline/task.hpp"
#include "core/totals/shared_ground.hpp"

namespace clino {

// Which cells of a window are written, and which count in the totals. Rectangles are in the whole
// raster's columns and rows, and may reach beyond the window.
struct WindowMask {
  // These cells are nodata in every output, and so do not count either. They lie outside --clip, or
  // beside a tile that could not be read. The rectangles may overlap.
  std::vector<Rect> unwritten;

  // A cell that fails any of these conditions is unwritten too. Condition::plane is an index into
  // the pass's targets.
  std::vector<Condition> conditions;

  // These cells are written, but another pass of the job counts them, as where tiles overlap.
  SharedGround uncounted;
};

// Returns a window's mask. It is called from any thread, after the window's heights have been read.
// `with_parts` also asks for the split cells, of which another pass counts only a part.
using MaskSource = std::function<WindowMask(const Rect& window, bool with_parts)>;

}  // namespace clino
