#include "io/tiff/predictors.hpp"

#include <cstdint>

#include "core/vector_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "io/tiff/predictors.cpp"
#include <hwy/foreach_target.h>  // IWYU pragma: keep
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace clino::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

using std::uint8_t;

void apply_predictor(const uint8_t* __restrict cells, Index width, uint8_t* __restrict planes) {
  uint8_t before = 0;
  for (Index plane = 0; plane < 4; ++plane) {
    planes[plane * width] = cells[3 - plane] - before;
    before = cells[4 * width - 1 - plane];
  }
  const hn::ScalableTag<uint8_t> tag;
  constexpr Index lanes = hn::MaxLanes(hn::ScalableTag<uint8_t>());
  const auto take = [&](Index x) HWY_ATTR {
    auto first = hn::Zero(tag), second = first, third = first,
         fourth = first;  // NOLINT(*-isolate-*)
    auto first_was = first, second_was = first, third_was = first,
         fourth_was = first;  // NOLINT(*-isolate-*)
    hn::LoadInterleaved4(tag, cells + 4 * x, fourth, third, second, first);
    hn::LoadInterleaved4(tag, cells + 4 * x - 4, fourth_was, third_was, second_was, first_was);
    hn::StoreU(hn::Sub(first, first_was), tag, planes + x);
    hn::StoreU(hn::Sub(second, second_was), tag, planes + width + x);
    hn::StoreU(hn::Sub(third, third_was), tag, planes + 2 * width + x);
    hn::StoreU(hn::Sub(fourth, fourth_was), tag, planes + 3 * width + x);
  };
  if (width > lanes) {
    for (Index x = 1; x + lanes < width; x += lanes) take(x);
    return take(width - lanes);
  }
  for (Index x = 1; x < width; ++x) {
    for (Index plane = 0; plane < 4; ++plane)
      planes[plane * width + x] = cells[4 * x + 3 - plane] - cells[4 * x - 1 - plane];
  }
}

void undo_predictor(uint8_t* __restrict row, Index width, uint8_t* __restrict sums) {
  Index at = 0;
  uint8_t sum = 0;
#if HWY_TARGET != HWY_SCALAR
  // A prefix sum, 16 bytes at a time. Only the last addition depends on the bytes before.
  const hn::Full128<uint8_t> tag;
  auto carry = hn::Zero(tag);
  for (; at + 16 <= 4 * width; at += 16) {
    auto bytes = hn::LoadU(tag, row + at);
    bytes = hn::Add(bytes, hn::ShiftLeftBytes<1>(tag, bytes));
    bytes = hn::Add(bytes, hn::ShiftLeftBytes<2>(tag, bytes));
    bytes = hn::Add(bytes, hn::ShiftLeftBytes<4>(tag, bytes));
    bytes = hn::Add(bytes, hn::ShiftLeftBytes<8>(tag, bytes));
    hn::StoreU(hn::Add(bytes, carry), tag, sums + at);
    carry = hn::Add(carry, hn::TableLookupBytes(bytes, hn::Set(tag, 15)));
  }
  sum = hn::GetLane(carry);
#endif
  for (; at < 4 * width; ++at) sums[at] = sum += row[at];
  for (Index x = 0; x < width; ++x) {
    for (Index plane = 0; plane < 4; ++plane) row[4 * x + 3 - plane] = sums[plane * width + x];
  }
}

}  // namespace clino::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace clino {

HWY_EXPORT(apply_predictor);
HWY_EXPORT(undo_predictor);

void apply_floating_point_predictor(const float* cells, Index width, std::byte* planes) {
  HWY_DYNAMIC_DISPATCH(apply_predictor)(reinterpret_cast<const std::uint8_t*>(cells), width,
                                        reinterpret_cast<std::uint8_t*>(planes));
}

void undo_floating_point_predictor(std::byte* row, Index width, std::byte* scratch) {
  HWY_DYNAMIC_DISPATCH(undo_predictor)(reinterpret_cast<std::uint8_t*>(row), width,
                                       reinterpret_cast<std::uint8_t*>(scratch));
}

}  // namespace clino
#endif
