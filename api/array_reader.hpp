#pragma once

#include "clino/arrays.hpp"
#include "core/source.hpp"
#include "core/task.hpp"

namespace clino {

// A caller's heights, of any type and strides, as the kernels need them.
class ArrayReader {
 public:
  // Throws UsageError for a type that there is none of.
  explicit ArrayReader(const HeightView& view);

  // The whole view, if a kernel can read it where it lies.
  [[nodiscard]] std::optional<AnyHeights> in_place() const;

  // Whether read() gives doubles.
  [[nodiscard]] bool wide() const { return view_.cell_bytes > (floating() ? 4 : 2); }

  // With nodata as NaN. Only on the host. The area may reach into a halo.
  void read(const Rect& area, const HeightBuffer& cells) const;

  // Finds what to take from 64-bit integers, so that they fit a double. Only on the host.
  void find_base();

 private:
  [[nodiscard]] bool floating() const { return view_.kind == HeightView::Kind::floating; }

  template <class Use>
  void with_type(Use use) const;

  HeightView view_;
  long double base_ = 0;
};

}  // namespace clino
