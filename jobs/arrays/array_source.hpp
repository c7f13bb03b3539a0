#pragma once

#include "clino/arrays.hpp"
#include "core/pipeline/source.hpp"
#include "io/input/height_check.hpp"

namespace clino {

// Returns the view as kernel input if a kernel can read it in place, and otherwise nullopt. Throws
// UsageError for an unsupported cell type.
std::optional<AnyHeights> as_kernel_heights(const HeightView& view);

// Makes the kernels treat the usual fill values as voids, judging by the value alone. A fuller
// check of an array on a GPU would mean reading it twice or waiting for it.
void treat_fills_as_voids(AnyHeights& heights, const HeightRules& rules);

// How a backend gets a caller's heights.
enum class Access {
  by_cpu,     // read in place, if their type and strides allow
  by_copy,    // copied to pinned memory for a GPU
  on_device,  // already in GPU memory, in a form that as_kernel_heights() accepts
};

// A Source over a caller's heights, of any type and strides. Any halo cells beyond the extent lie
// around the view in memory.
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
  Int128 base_;  // subtracted from 64-bit integer heights, so that they fit a double
  HeightCheck check_;
};

}  // namespace clino
