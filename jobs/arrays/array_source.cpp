#include "jobs/arrays/array_source.hpp"

namespace clino {
namespace {

// Calls use() with a pointer to the view's first cell, cast to the cells' actual type.
template <class Use>
void with_type(const HeightView& view, Use use) {
  const auto fits = [&]<class T>(const T* first) {
    const bool same = HeightView(first, 0, 0).kind == view.kind && view.cell_bytes == sizeof(T);
    if (same) use(first);
    return same;
  };
  const auto any_of = [&](auto... types) {
    return (fits(static_cast<const decltype(types)*>(view.data)) || ...);
  };
  if (!any_of(float{}, double{}, std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{},
              std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{})) {
    throw UsageError("Heights must be float, double, or integers of up to 64 bits.");
  }
}

// The height type for cells of type T: float if that holds every T exactly, otherwise double.
template <class T>
using HeightFor = std::conditional_t<(sizeof(T) > 2 && !std::is_same_v<T, float>), double, float>;

template <class T>
constexpr bool is_64_bit_integer = std::is_integral_v<T> && sizeof(T) == 8;

template <class Height>
Height nodata_as(const HeightView& view) {
  const double nodata = view.nodata.value_or(NAN);
  return static_cast<Height>(std::abs(nodata) <= height_limit ? nodata : NAN);
}

bool is_masked(const HeightView& view, Index x, Index y) {
  return view.mask != nullptr && view.mask[y * view.mask_row_stride + x * view.mask_column_stride];
}

// Returns an offset to subtract from 64-bit integer heights, so that the differences between
// neighbours survive conversion to double. The offset is the first valid height if that is too
// large for a double, and otherwise 0.
Int128 base_of(const HeightView& view) {
  Int128 base = 0;
  with_type(view, [&]<class T>(const T* first) {
    if constexpr (is_64_bit_integer<T>) {
      for (Index k = 0; k < view.width * view.height; ++k) {
        const T height =
            first[k / view.width * view.row_stride + k % view.width * view.column_stride];
        if (static_cast<double>(height) == view.nodata ||
            is_masked(view, k % view.width, k / view.width))
          continue;
        if (std::abs(static_cast<double>(height)) >= 0x1p52) base = height;
        return;
      }
    }
  });
  return base;
}

HeightRules rules_for(const HeightView& view, HeightRules rules, Int128 base) {
  if (base != 0) rules.mode = HeightRules::Mode::trust;
  with_type(view,
            [&]<class T>(const T*) { rules.is_double = std::is_same_v<HeightFor<T>, double>; });
  rules.whole_numbers = view.kind != HeightView::Kind::floating;
  return rules;
}

}  // namespace

std::optional<AnyHeights> as_kernel_heights(const HeightView& view) {
  std::optional<AnyHeights> heights;
  with_type(view, [&]<class T>(const T* first) {
    if constexpr (std::is_floating_point_v<T>) {
      if ((view.column_stride != 1 && view.width > 1) || view.mask != nullptr) return;
      heights =
          Heights<T>{{first, view.width, view.height, view.row_stride}, {}, nodata_as<T>(view)};
    }
  });
  return heights;
}

void treat_fills_as_voids(AnyHeights& heights, const HeightRules& rules) {
  if (rules.mode != HeightRules::Mode::apply) return;
  // Real heights in centimetres, and packed heights, can equal the smaller fill values, so the
  // threshold rises for them.
  const double step = std::abs(rules.metres_per_step);
  const double least = least_distant_fill / (step > 0.25 ? 1 : step);
  std::visit(
      [&]<class Height>(Heights<Height>& all) { all.least_fill = static_cast<Height>(least); },
      heights);
}

ArraySource::ArraySource(const HeightView& view, const Extent& extent, Access access,
                         const HeightRules& rules, Warnings& warnings)
    : view_(view),
      extent_(extent),
      on_device_(access == Access::on_device),
      in_place_(access != Access::by_copy && extent.wrap_columns == 0 ? as_kernel_heights(view)
                                                                      : std::nullopt),
      base_(base_of(view)),
      check_(
          rules.input, rules_for(view, rules, base_), grown(whole(extent.size), extent.beyond),
          [this](const Rect& area, const HeightBuffer& cells) {
            return convert(area, cells), true;
          },
          warnings) {
  if (on_device_) treat_fills_as_voids(in_place_.value(), rules);
}

std::optional<AnyHeights> ArraySource::in_place(const Rect& area) {
  if (!in_place_ || on_device_) return in_place_;
  const bool has_fills = std::visit(
      [&](const auto& all) {
        return check_.inspect(area, all.cells.part(area), all.nodata).has_value();
      },
      *in_place_);
  return has_fills ? std::nullopt : in_place_;
}

SourceLayout ArraySource::layout() const {
  // On the host, blocks are whole rows if those are short enough, so that no two threads fault in
  // the same pages. On a GPU, blocks are squares large enough to keep it busy.
  const Index widest = on_device_ ? 1 << 11 : in_place_ ? 1 << 16 : 1 << 12;
  const Index cells = on_device_ ? 1 << 22 : in_place_ ? 1 << 20 : 1 << 18;
  const Index width = std::clamp<Index>(view_.width, 1, widest);
  return {.size = extent_.size,
          .block = {width, std::clamp<Index>(view_.height, 1, ceil_div(cells, width))},
          .is_double = view_.cell_bytes > (view_.kind == HeightView::Kind::floating ? 4 : 2),
          .wrap_columns = extent_.wrap_columns,
          .beyond = extent_.beyond,
          .residence = on_device_ ? Residence::gpu_memory : Residence::host_memory};
}

bool ArraySource::read(const Rect& area, const HeightBuffer& cells) {
  convert(area, cells);
  std::visit([&](auto view) { check_.apply(area, view); }, cells);
  return true;
}

void ArraySource::convert(const Rect& area, const HeightBuffer& cells) const {
  with_type(view_, [&]<class T>(const T* first) {
    using Height = HeightFor<T>;
    const View<Height> to = std::get<View<Height>>(cells);
    const auto nodata = nodata_as<Height>(view_);
    const auto fill = [&](Index step, auto height_of) {
      for (Index y = 0; y < area.height; ++y) {
        const T* from = first + (area.y + y) * view_.row_stride + area.x * step;
        Height* row = to.row(y);
        for (Index x = 0; x < area.width; ++x) {
          const T stored = from[x * step];
          row[x] = static_cast<Height>(stored) == nodata ? not_a_number<Height> : height_of(stored);
        }
        for (Index x = 0; view_.mask != nullptr && x < area.width; ++x) {
          if (is_masked(view_, area.x + x, area.y + y)) row[x] = not_a_number<Height>;
        }
      }
    };
    if constexpr (is_64_bit_integer<T>) {
      if (base_ != 0)
        return fill(view_.column_stride, [&](T one) { return static_cast<Height>(one - base_); });
    }
    const auto as_it_is = [](T one) { return static_cast<Height>(one); };
    view_.column_stride == 1 ? fill(1, as_it_is)
                             : fill(view_.column_stride, as_it_is);  // a constant 1 vectorises
  });
}

}  // namespace clino
