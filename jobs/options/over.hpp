#pragma once

// The rules of --over, and how a distance becomes cells.

#include "io/input/dem.hpp"

namespace clino {

// These throw UsageError.
void validate_over(const Stencil& stencil);
void require_over_is_possible(const Product& product, const Stencil& stencil);
[[noreturn]] void refuse_method_with_over();
[[noreturn]] void refuse_edges_with_over();

inline bool is_over_a_distance(const Stencil& stencil) {
  return stencil.over && stencil.over->metres != 0;
}

// The metres between the centres of a window's outermost cells, at the centre of the job's area.
// Nothing without --over, which must be in cells, or if the DEM does not say how large its cells
// are.
std::optional<CellSize> span_of(const Stencil& stencil, const Dem& dem);

// With any distance as the DEM's cells, which the rest of a job goes by. Throws UsageError if they
// are too many.
Stencil in_cells(Stencil stencil, const Dem& dem, Warnings& warnings);

}  // namespace clino
