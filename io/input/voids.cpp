#include "io/input/voids.hpp"

#include "core/pipeline/task.hpp"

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

}  // namespace

double nodata_slack(double nodata, GDALDataType type) {
  if (GDALDataTypeIsFloating(type) == 0) return 0;
  return std::abs(nodata) * (std::abs(nodata) > 1e8 ? 1e-5 : 4e-7);
}

template <class Height>
void mark_voids(View<Height> cells, const Bands& bands) {
  const auto mark = [&](double value) {
    if (!(std::abs(value) <= height_limit)) return;  // such a value already counts as void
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

template void mark_voids(View<float>, const Bands&);
template void mark_voids(View<double>, const Bands&);

}  // namespace clino
