#pragma once

// Checks of the views that a caller gives, and their layers. These throw UsageError.

#include <optional>
#include <span>

#include "clino/arrays.hpp"
#include "clino/terrain.hpp"
#include "io/input/dem.hpp"

namespace clino {

// The position of an array that is only part of its grid, such as a Dask chunk. The view of the
// heights then covers that part alone, and the halo lies around the view in memory.
struct Placement {
  Index x = 0;
  Index y = 0;
  Halo halo;
};

// Returns the size of one layer.
Size checked_size(const HeightView& heights, const Dem& dem, bool is_part);

// Requires room for results of that size, none of which overlaps another or any `heights`.
void require_separate(std::span<const ResultView> out, Size size,
                      const HeightView* heights = nullptr);

Index layer_stride_of(const HeightView& heights);
Index layer_stride_of(const ResultView& out, Size size);
HeightView layer_of(HeightView heights, Index layer);
View<float> layer_of(const ResultView& out, Size size, Index layer);

// --trust-heights may be given for one call, as well as when the grid is made.
HeightRules height_rules_of(const Dem& dem, const Options& options);

// Throws UsageError unless the window has cells, and all lie within `size`.
void require_within(const Window& window, Size size);

}  // namespace clino
