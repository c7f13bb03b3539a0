#include "io/input/height_extremes.hpp"

#include <array>

#include "core/vector_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/input/height_extremes.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clino::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

template <class Height>
HeightExtremes find_extremes(View<const Height> cells, Height nodata) {
  const hn::ScalableTag<Height> tag;
  constexpr Index lanes = hn::MaxLanes(hn::ScalableTag<Height>());
  const auto none = hn::Set(tag, INFINITY);
  auto lowest = none;
  auto highest = hn::Neg(none);
  auto least_magnitude = none;
  auto least_nonzero = none;
  const auto take = [&](const Height* first) HWY_ATTR {
    const auto heights = hn::LoadU(tag, first);
    const auto sizes = hn::Abs(heights);
    const auto valid = hn::AndNot(hn::Eq(heights, hn::Set(tag, nodata)),
                                  hn::Le(sizes, hn::Set(tag, Height{height_limit})));
    const auto valid_sizes = hn::IfThenElse(valid, sizes, none);
    lowest = hn::Min(lowest, hn::IfThenElse(valid, heights, none));
    highest = hn::Max(highest, hn::IfThenElse(valid, heights, hn::Neg(none)));
    least_magnitude = hn::Min(least_magnitude, valid_sizes);
    least_nonzero =
        hn::Min(least_nonzero, hn::IfThenElse(hn::Eq(sizes, hn::Zero(tag)), none, valid_sizes));
  };
  std::array<Height, lanes> padded{};
  padded.fill(not_a_number<Height>);
  for (Index y = 0; y < cells.height; ++y) {
    const Height* row = cells.row(y);
    for (Index x = 0; x + lanes < cells.width; x += lanes) take(row + x);
    if (cells.width < lanes) std::copy_n(row, cells.width, padded.begin());
    take(cells.width < lanes ? padded.data() : row + cells.width - lanes);
  }
  return {hn::GetLane(hn::MinOfLanes(tag, lowest)), hn::GetLane(hn::MaxOfLanes(tag, highest)),
          hn::GetLane(hn::MinOfLanes(tag, least_magnitude)),
          hn::GetLane(hn::MinOfLanes(tag, least_nonzero))};
}

HeightExtremes extremes_of_floats(View<const float> cells, float nodata) {
  return find_extremes(cells, nodata);
}

HeightExtremes extremes_of_doubles(View<const double> cells, double nodata) {
  return find_extremes(cells, nodata);
}

}  // namespace clino::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clino {

HWY_EXPORT(extremes_of_floats);
HWY_EXPORT(extremes_of_doubles);

HeightExtremes extremes_of(View<const float> cells, float nodata) {
  return HWY_DYNAMIC_DISPATCH(extremes_of_floats)(cells, nodata);
}

HeightExtremes extremes_of(View<const double> cells, double nodata) {
  return HWY_DYNAMIC_DISPATCH(extremes_of_doubles)(cells, nodata);
}

}  // namespace clino
#endif
