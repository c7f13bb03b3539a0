#include "io/input/voids.hpp"

#include "core/fills.hpp"

namespace clino {
namespace {

template <class Height, class IsVoid>
void mark_where(View<Height> cells, IsVoid is_void) {
  for (Index y = 0; y < cells.height; ++y) {
    Height* row = cells.row(y);
    for (Index x = 0; x < cells.width; ++x)
      row[x] = is_void(row[x]) ? not_a_number<Height> : row[x];
  }
}

template <class Height>
std::optional<double> likely_fill_in_row(const Height* row, Index width) {
  // Few rows have any such step.
  constexpr Height least_step = least_fill_step;
  int steps = 0;
  for (Index x = 1; x < width; ++x)
    steps |= -static_cast<int>(std::abs(row[x] - row[x - 1]) > least_step);
  if (steps == 0) {
    const bool all_fill = width > 2 && row[0] == row[width - 1] &&
                          std::abs(row[0]) > deepest_ground && is_usual_fill(row[0]) &&
                          std::count(row, row + width, row[0]) == width;
    return all_fill ? std::optional<double>(row[0]) : std::nullopt;
  }
  for (Index x = 0; x < width; ++x) {
    const Height before = row[std::max<Index>(x - 1, 0)];
    const Height after = row[std::min(x + 1, width - 1)];
    const Height step = std::abs(row[x]) / 4;
    if (step < least_step - 1 ||
        !(std::abs(before - row[x]) > step || std::abs(after - row[x]) > step))
      continue;
    // On a coarse grid, real ground has such steps beside a lone 999.
    const bool could_be_ground = row[x] > -deepest_ground && row[x] < 10'000;
    const bool repeated = (x > 0 && before == row[x]) || (x + 1 < width && after == row[x]);
    if (is_usual_fill(row[x]) &&
        (repeated || !could_be_ground || std::abs(before - row[x]) > 4 * step))
      return row[x];
  }
  return std::nullopt;
}

}  // namespace

double nodata_slack(double nodata, GDALDataType type) {
  if (GDALDataTypeIsFloating(type) == 0) return 0;
  return std::abs(nodata) * (std::abs(nodata) > 1e8 ? 1e-5 : 4e-7);
}

template <class Height>
void mark_voids(View<Height> cells, const Bands& bands) {
  const auto mark = [&](double value) {
    if (!(std::abs(value) <= height_limit)) return;  // it is void as it stands
    const auto nodata = static_cast<Height>(value);
    const auto slack = static_cast<Height>(nodata_slack(nodata, bands.type));
    mark_where(cells, [=](Height cell) { return std::abs(cell - nodata) <= slack; });
  };
  if (bands.nodata) mark(*bands.nodata);
  for (const double value : bands.other_voids.marks) {
    if (value != bands.nodata) mark(value);
  }
  if (bands.other_voids.has_range()) {
    const auto lowest =
        static_cast<Height>(std::max<double>(bands.other_voids.lowest, -height_limit));
    const auto highest =
        static_cast<Height>(std::min<double>(bands.other_voids.highest, height_limit));
    mark_where(cells, [=](Height cell) { return cell < lowest || cell > highest; });
  }
}

template <class Height>
std::optional<double> likely_fill_in(View<Height> cells) {
  for (Index y = 0; y < cells.height; ++y) {
    if (const auto fill = likely_fill_in_row(cells.row(y), cells.width)) return fill;
  }
  return std::nullopt;
}

template void mark_voids(View<float>, const Bands&);
template void mark_voids(View<double>, const Bands&);
template std::optional<double> likely_fill_in(View<float>);
template std::optional<double> likely_fill_in(View<double>);

}  // namespace clino
