#include "jobs/options/over.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "geo/length_unit.hpp"
#include "io/area.hpp"

namespace clino {
namespace {

CellSize sides_of(const Matrix& steps) {
  return {std::hypot(steps.a, steps.c), std::hypot(steps.b, steps.d)};
}

// Returns the window width or height, in metres, that is furthest from the requested `metres`. The
// cell size is sampled on a lattice over the job's area.
double worst_span(const Dem& dem, const Over& cells, double metres) {
  double worst = metres;
  for (const Matrix& steps : sample_ground_steps(dem, cells_wanted(dem), dem.cell_area ? 1 : 8)) {
    const CellSize cell = sides_of(steps);
    for (const double span : {(cells.columns - 1) * cell.x, (cells.rows - 1) * cell.y}) {
      if (std::abs(span - metres) > std::abs(worst - metres)) worst = span;
    }
  }
  return worst;
}

}  // namespace

CellSize typical_sides(const Dem& dem) {
  return sides_of(typical_steps(dem));
}

void refuse_method_with_over() {
  throw UsageError("--over fits a surface to all of its cells, so it cannot go with --method.",
                   "over", ErrorCode::conflicting_options);
}

void refuse_edges_with_over() {
  throw UsageError(
      "--over cuts its window at the raster's edge and pads nothing, so --edges can only be "
      "nodata.",
      "over");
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
                    Over::most_cells),
        "over");
  }
  if (stencil.method != Stencil().method) refuse_method_with_over();
}

void require_over_is_possible(const Product& product, const Stencil& stencil) {
  if (!stencil.over || product.takes("over") || product.is_elevation() || product.has_rays())
    return;
  throw UsageError(
      fmt::format("{} is defined for 3x3 cells alone, so it cannot go with --over.", product.name),
      "over", ErrorCode::conflicting_options);
}

std::optional<CellSize> over_span_of(const Stencil& stencil, const Dem& dem) {
  if (!stencil.over || !dem.has_distances) return std::nullopt;
  const CellSize cell = typical_sides(dem);
  // The metric is in Float32, so further digits would be noise.
  const auto rounded = [](double metres) {
    const double scale = std::pow(10, 5 - std::floor(std::log10(metres)));
    return scale >= 1 ? std::round(metres * scale) / scale : std::round(metres);
  };
  return CellSize{rounded((stencil.over->columns - 1) * cell.x),
                  rounded((stencil.over->rows - 1) * cell.y)};
}

CellSize cell_sides_for_distance(std::string_view option, const Dem& dem, Warnings& warnings) {
  if (dem.map_unit_is_assumed) {
    warnings.add(
        fmt::format("{0} has no CRS, so for --{1} its cells are taken to be in metres; give --crs, "
                    "or --{1} in cells.",
                    dem.name, option));
  }
  return typical_sides(dem);
}

double cells_in(double metres, double side) {
  return std::max(1.0, std::round(metres / side * (1 + 1e-5)));
}

bool is_far_from(double spanned, double asked) {
  return std::abs(spanned / asked - 1) > 0.25 + 1e-5;
}

Stencil with_over_in_cells(Stencil stencil, const Dem& dem, Warnings& warnings) {
  if (!is_over_a_distance(stencil)) return stencil;
  const double metres = stencil.over->metres;
  const CellSize cell = cell_sides_for_distance("over", dem, warnings);
  const double columns = 2 * cells_in(metres / 2, cell.x) + 1;
  const double rows = 2 * cells_in(metres / 2, cell.y) + 1;
  if (!(std::max(columns, rows) <= Over::most_cells)) {
    throw UsageError(
        fmt::format("--over {:.6g} m would take {:.0f} x {:.0f} cells of {}, and the limit is {} "
                    "each way; give "
                    "a shorter distance, or resample it with gdalwarp -r average.",
                    metres, columns, rows, dem.name, Over::most_cells),
        "over");
  }
  stencil.over = {static_cast<int>(columns), static_cast<int>(rows)};

  if (const double span = worst_span(dem, *stencil.over, metres); is_far_from(span, metres)) {
    warnings.add(fmt::format(
        "--over {:.6g} m is {} x {} cells of {}, which span {:.4g} m{}; give --over in cells to "
        "choose them yourself.",
        metres, columns, rows, dem.name, span, dem.cell_area ? "" : " in places"));
  }
  return stencil;
}

}  // namespace clino
