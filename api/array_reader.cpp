#include "api/array_reader.hpp"

namespace clino {

template <class Use>
void ArrayReader::with_type(Use use) const {
  const auto fits = [&]<class T>(const T* first) {
    const bool same = HeightView(first, 0, 0).kind == view_.kind && view_.cell_bytes == sizeof(T);
    if (same) use(first);
    return same;
  };
  const auto any_of = [&](auto... types) {
    return (fits(static_cast<const decltype(types)*>(view_.data)) || ...);
  };
  if (!any_of(float{}, double{}, std::int8_t{}, std::int16_t{}, std::int32_t{}, std::int64_t{},
              std::uint8_t{}, std::uint16_t{}, std::uint32_t{}, std::uint64_t{})) {
    throw UsageError("Heights must be float, double, or integers of up to 64 bits.");
  }
}

ArrayReader::ArrayReader(const HeightView& view) : view_(view) {
  with_type([](const auto* /*first*/) {});
}

std::optional<AnyHeights> ArrayReader::in_place() const {
  if (!floating() || (view_.column_stride != 1 && view_.width > 1)) return std::nullopt;
  const auto as = [&]<class T>(const T* first) -> AnyHeights {
    const double nodata = view_.nodata.value_or(NAN);
    return Heights<T>{{first, view_.width, view_.height, view_.row_stride},
                      {},
                      static_cast<T>(std::abs(nodata) <= height_limit ? nodata : NAN)};
  };
  return wide() ? as(static_cast<const double*>(view_.data))
                : as(static_cast<const float*>(view_.data));
}

void ArrayReader::find_base() {
  if (floating() || view_.cell_bytes < 8) return;
  with_type([&](const auto* first) {
    for (Index y = 0; y < view_.height; ++y) {
      for (Index x = 0; x < view_.width; ++x) {
        const auto height = first[y * view_.row_stride + x * view_.column_stride];
        if (static_cast<double>(height) == view_.nodata) continue;
        if (std::abs(static_cast<double>(height)) >= 0x1p52) base_ = height;
        return;
      }
    }
  });
}

void ArrayReader::read(const Rect& area, const HeightBuffer& cells) const {
  with_type([&]<class T>(const T* first) {
    using Height = std::conditional_t<(sizeof(T) > 2 && !std::is_same_v<T, float>), double, float>;
    const View<Height> to = std::get<View<Height>>(cells);
    const double given = view_.nodata.value_or(NAN);
    const auto nodata = static_cast<Height>(std::abs(given) <= height_limit ? given : NAN);
    const Index step = view_.column_stride;
    const auto fill = [&](Index y, auto height_at) {
      Height* row = to.row(y);
      for (Index x = 0; x < area.width; ++x) {
        const auto [plain, height] = height_at(x);
        row[x] = plain == nodata ? not_a_number<Height> : height;
      }
    };
    for (Index y = 0; y < area.height; ++y) {
      const T* from = first + (area.y + y) * view_.row_stride + area.x * step;
      using Pair = std::pair<Height, Height>;
      if (base_ != 0) {
        fill(y, [&](Index x) { return Pair(from[x * step], from[x * step] - base_); });
      } else if (step == 1) {  // apart, so that it is vectorised
        fill(y, [&](Index x) { return Pair(from[x], from[x]); });
      } else {
        fill(y, [&](Index x) { return Pair(from[x * step], from[x * step]); });
      }
    }
  });
}

}  // namespace clino
