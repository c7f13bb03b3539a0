#include "jobs/arrays/views.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

// The half-open range of addresses that a view's cells span.
std::pair<std::intptr_t, std::intptr_t> addresses_of(const HeightView& view) {
  auto begin = reinterpret_cast<std::intptr_t>(view.data);
  std::intptr_t end = begin + view.cell_bytes;
  for (const Index cells :
       {(view.width - 1) * view.column_stride, (view.height - 1) * view.row_stride,
        (view.layers - 1) * layer_stride_of(view)})
    (cells < 0 ? begin : end) += cells * view.cell_bytes;
  return {begin, end};
}

HeightView as_heights(const ResultView& out, Size size, Index layers) {
  HeightView view(out.data, size.width, size.height, out.row_stride);
  view.layers = layers;
  view.layer_stride = out.layer_stride;
  return view;
}

// Whether rows and layers keep clear of each other, whichever of the two has the longer stride.
bool has_distinct_cells(const HeightView& view) {
  std::array<std::pair<Index, Index>, 2> axes{
      {{std::abs(view.row_stride), view.height}, {std::abs(layer_stride_of(view)), view.layers}}};
  std::ranges::sort(axes);
  Index span = view.width;
  for (const auto& [stride, count] : axes) {
    if (count > 1 && stride < span) return false;
    span += (count - 1) * stride;
  }
  return true;
}

// Results side by side in one wider array have overlapping ranges of addresses, but share no cell.
bool may_share_cells(const HeightView& one, const HeightView& other) {
  const auto [begin, end] = addresses_of(one);
  const auto [other_begin, other_end] = addresses_of(other);
  if (begin >= other_end || other_begin >= end) return false;
  const auto keeps_apart = [&](Index stride, Index span) {
    const Index gap = std::abs(begin - other_begin) / one.cell_bytes % std::max<Index>(stride, 1);
    return gap >= span && stride - gap >= span;
  };
  if (one.cell_bytes != other.cell_bytes || one.column_stride != 1 ||
      one.row_stride != other.row_stride || one.row_stride < one.width ||
      layer_stride_of(one) != layer_stride_of(other))
    return true;
  return !((layer_stride_of(one) % one.row_stride == 0 && keeps_apart(one.row_stride, one.width)) ||
           keeps_apart(layer_stride_of(one), one.height * one.row_stride));
}

}  // namespace

Size checked_size(const HeightView& heights, const Dem& dem, bool is_part) {
  const Size size{heights.width, heights.height};
  if (size.width < 0 || size.height < 0 || heights.layers < 0)
    throw UsageError("An array's size cannot be negative.");
  if (!is_part && dem.place.size.cells() > 0 && size != dem.place.size) {
    throw UsageError(fmt::format("The array has {} x {} cells and its grid {} x {}.", size.width,
                                 size.height, dem.place.size.width, dem.place.size.height));
  }
  if (size.cells() > 0 && heights.layers > 0 && heights.data == nullptr)
    throw UsageError("An array has no data.");
  return size;
}

void require_within(const Window& window, Size size) {
  const auto [column, row, columns, rows] = window;
  if (column < 0 || row < 0 || columns < 1 || rows < 1 || columns > size.width - column ||
      rows > size.height - row) {
    throw UsageError(fmt::format("The window of {} x {} cells at column {}, row {} is not within "
                                 "the terrain's {} x {} cells.",
                                 columns, rows, column, row, size.width, size.height),
                     {}, ErrorCode::bad_value);
  }
}

void require_separate(std::span<const ResultView> out, Size size, const HeightView* heights) {
  const Index layers = heights != nullptr ? heights->layers : 1;
  for (std::size_t k = 0; k < out.size() && size.cells() > 0 && layers > 0; ++k) {
    if (out[k].data == nullptr) throw UsageError("An array has no data.");
    const HeightView results = as_heights(out[k], size, layers);
    const auto overlaps = [&](const ResultView& other) {
      return may_share_cells(as_heights(other, size, layers), results);
    };
    if (!has_distinct_cells(results) ||
        (heights != nullptr && may_share_cells(*heights, results)) ||
        std::ranges::any_of(out.first(k), overlaps))
      throw UsageError("The results would overlap the heights, or each other.");
  }
}

Index layer_stride_of(const HeightView& heights) {
  return heights.layer_stride != 0 ? heights.layer_stride : heights.row_stride * heights.height;
}

Index layer_stride_of(const ResultView& out, Size size) {
  return layer_stride_of(as_heights(out, size, 1));
}

HeightView layer_of(HeightView heights, Index layer) {
  heights.data = static_cast<const std::byte*>(heights.data) +
                 layer * layer_stride_of(heights) * heights.cell_bytes;
  if (heights.mask != nullptr) heights.mask += layer * heights.mask_layer_stride;
  heights.layers = 1;
  return heights;
}

View<float> layer_of(const ResultView& out, Size size, Index layer) {
  return {out.data + layer * layer_stride_of(out, size), size.width, size.height,
          out.row_stride != 0 ? out.row_stride : size.width};
}

HeightRules height_rules_of(const Dem& dem, const Options& options) {
  HeightRules rules = dem.height_rules;
  if (options.input.trust_heights) rules.mode = HeightRules::Mode::trust;
  return rules;
}

}  // namespace clino
