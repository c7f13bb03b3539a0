#pragma once

#include "clino/arrays.hpp"
#include "core/source.hpp"

namespace clino {

// The whole view, if a kernel can read it as it lies. Throws UsageError for an unknown type.
std::optional<AnyHeights> as_kernel_heights(const HeightView& view);

// A caller's heights on the host, of any type and strides. Any cells beyond the extent lie around
// the view in memory.
class ArraySource final : public Source {
 public:
  // `for_cpu` says that the backend can read the caller's memory; a GPU needs it pinned.
  ArraySource(const HeightView& view, const Extent& extent, bool for_cpu);

  [[nodiscard]] SourceLayout layout() const override;
  bool read(const Rect& area, const HeightBuffer& cells) override;
  [[nodiscard]] std::optional<AnyHeights> in_place() const override { return in_place_; }

 private:
  HeightView view_;
  Extent extent_;
  std::optional<AnyHeights> in_place_;
  Int128 base_;  // taken from 64-bit integers, so that they fit a double
};

}  // namespace clino
