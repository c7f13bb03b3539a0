#pragma once

// Validation of --over, and the conversion of its distance to a window in cells.

#include "io/input/dem.hpp"

namespace clino {

// These throw UsageError if --over is invalid, or conflicts with the product or another option.
void validate_over(const Stencil& stencil);
void require_over_is_possible(const Product& product, const Stencil& stencil);
[[noreturn]] void refuse_method_with_over();
[[noreturn]] void refuse_edges_with_over();

inline bool is_over_a_distance(const Stencil& stencil) {
  return stencil.over && stencil.over->metres != 0;
}

// Returns the distance in metres between the centres of the window's outermost cells, at the centre
// of the job's area. --over must already be in cells. Returns nullopt without --over, or if the
// DEM's cell size is unknown.
std::optional<CellSize> over_span_of(const Stencil& stencil, const Dem& dem);

// The width and height of a cell in metres, at the centre of the job's area. The second form is for
// an option that gives a distance, and warns if the DEM's unit is only assumed.
CellSize typical_sides(const Dem& dem);
CellSize cell_sides_for_distance(std::string_view option, const Dem& dem, Warnings& warnings);

// Returns the nearest whole number of cells, and at least 1. A half rounds up, even if rounding in
// the metric, or the difference between the international and US survey foot, leaves it just short.
double cells_in(double metres, double side);

// Whether whole cells miss the distance that was asked for by enough to warn of it.
bool is_far_from(double spanned, double asked);

// Returns the stencil with any --over distance converted to the DEM's cells, which the rest of the
// job works in. Throws UsageError if the window would exceed Over::most_cells.
Stencil with_over_in_cells(Stencil stencil, const Dem& dem, Warnings& warnings);

}  // namespace clino
