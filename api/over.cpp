#include "api/over.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "geo/length_unit.hpp"

namespace clino {
namespace {

// Without a CRS, the engine takes cells and heights to be in one unit, and calls that metres.
double true_metres(const Dem& dem, Warnings& warnings) {
  if (!dem.place.crs.empty() || dem.place.axis_metres) return 1;
  if (const auto unit = length_unit_named(dem.height_unit))
    return unit->metres * dem.step.in_unit / dem.step.in_metres;
  if (dem.place.transform) {
    warnings.add(fmt::format(
        "{} has no CRS, so for --over its cells are taken to be in metres; give --crs, or --over "
        "in cells.",
        dem.name));
  }
  return 1;
}

CellSize sides_of(const Matrix& steps) {
  return {std::hypot(steps.a, steps.c), std::hypot(steps.b, steps.d)};
}

// A half goes up, even where the metric's rounding, or the other kind of foot, leaves it just
// short.
double radius_for(double metres, double side) {
  return std::max(1.0, std::round(metres / (2 * side) * (1 + 1e-5)));
}

// The window's width or height that is furthest from the one asked for, on a net over the raster.
double worst_span(const Dem& dem, const Over& cells, double metres, double per_unit) {
  double worst = metres;
  const auto consider = [&](CellSize cell) {
    for (const double span :
         {(cells.columns - 1) * cell.x * per_unit, (cells.rows - 1) * cell.y * per_unit}) {
      if (std::abs(span - metres) > std::abs(worst - metres)) worst = span;  // not NaN
    }
  };
  consider(sides_of(typical_steps(dem)));
  constexpr Index meshes = 8;
  const auto [width, height] = dem.place.size;
  for (Index down = 0; down <= meshes && !dem.cell_area; ++down) {
    for (Index across = 0; across <= meshes; ++across) {
      const Matrix per_step =
          metric_at(dem, (width - 1) * across / meshes, (height - 1) * down / meshes);
      consider(sides_of(gradient_matrix(per_step, dem.step.in_metres)));
    }
  }
  return worst;
}

}  // namespace

void refuse_method_with_over() {
  throw UsageError("--over fits a surface to all of its cells, so it cannot go with --method.");
}

void refuse_edges_with_over() {
  throw UsageError(
      "--over cuts its window at the raster's edge and pads nothing, so --edges can only be "
      "nodata.");
}

void validate_over(const Stencil& stencil) {
  if (!stencil.over) return;
  const auto [columns, rows, metres] = *stencil.over;
  const auto is_side = [](int cells) {
    return cells >= 3 && cells <= Over::most_cells && cells % 2 == 1;
  };
  if (metres == 0 ? !is_side(columns) || !is_side(rows)
                  : !(std::isfinite(metres) && metres > 0) || columns != 0 || rows != 0) {
    throw UsageError(
        fmt::format("--over must be odd numbers of cells from 3 to {}, or else a distance above 0.",
                    Over::most_cells));
  }
  if (stencil.method != Stencil().method) refuse_method_with_over();
  if (stencil.edges == Edges::extrapolate) refuse_edges_with_over();
}

Stencil in_cells(Stencil stencil, const Dem& dem, Warnings& warnings) {
  if (!is_over_a_distance(stencil)) return stencil;
  const double metres = stencil.over->metres;
  const double per_unit = true_metres(dem, warnings);
  const CellSize cell = sides_of(typical_steps(dem) * per_unit);
  const double columns = 2 * radius_for(metres, cell.x) + 1;
  const double rows = 2 * radius_for(metres, cell.y) + 1;
  if (!(std::max(columns, rows) <= Over::most_cells)) {
    throw UsageError(
        fmt::format("--over {:.6g} m would take {:.0f} x {:.0f} cells of {}, and the limit is {} "
                    "each way; give "
                    "a shorter distance, or resample it with gdalwarp -r average.",
                    metres, columns, rows, dem.name, Over::most_cells));
  }
  stencil.over = {static_cast<int>(columns), static_cast<int>(rows)};

  constexpr double tolerated = 0.25 + 1e-5;
  if (const double span = worst_span(dem, *stencil.over, metres, per_unit);
      std::abs(span / metres - 1) > tolerated) {
    warnings.add(fmt::format(
        "--over {:.6g} m is {} x {} cells of {}, which span {:.4g} m{}; give --over in cells to "
        "choose them yourself.",
        metres, columns, rows, dem.name, span, dem.cell_area ? "" : " in places"));
  }
  return stencil;
}

}  // namespace clino
