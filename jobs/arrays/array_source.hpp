#pragma once

#include "clino/arrays.hpp"
#include "core/pipeline/source.hpp"
#include "io/input/height_check.hpp"

namespace clino {

// The whole view, if a kernel can read it as it lies. Throws UsageError for an unknown type.
std::optional<AnyHeights> as_kernel_heights(const HeightView& view);

// Has kernels take the usual fills for voids by their value alone. That is all that can be done for
// an array on a GPU without reading it twice or waiting for it.
void void_fills_by_value(AnyHeights& heights, const HeightRules& rules);

// How a backend gets a caller's heights.
enum class Access {
  by_cpu,     // where they lie, if their type and strides allow
  by_copy,    // to memory that a GPU has pinned
  on_device,  // they are in the GPU's memory, and as_kernel_heights() takes them
};

// A caller's heights, of any type and strides. Any cells beyond the extent lie around the view in
// memory.
class ArraySource final : public Source {
 public:
  ArraySource(const HeightView& view, const Extent& extent, Access access, const HeightRules& rules,
              Warnings& warnings);

  [[nodiscard]] SourceLayout layout() const override;
  bool read(const Rect& area, const HeightBuffer& cells) override;
  std::optional<AnyHeights> in_place(const Rect& area) override;

 private:
  void convert(const Rect& area, const HeightBuffer& cells) const;

  HeightView view_;
  Extent extent_;
  bool on_device_;
  std::optional<AnyHeights> in_place_;
  Int128 base_;  // taken from 64-bit integers, so that they fit a double
  HeightCheck check_;
};

}  // namespace clino
