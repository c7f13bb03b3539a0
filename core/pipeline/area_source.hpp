#pragma once

#include <functional>

#include "core/pipeline/source.hpp"

namespace clino {

// Part of a raster, with its halo from the rest. If the raster wraps, the part may run over its
// east or west edge.
class AreaSource final : public Source {
 public:
  // Cells for which `is_needed`, if given, says false are not read.
  AreaSource(Source& all, const Rect& area, Reach reach,
             std::function<bool(const Rect&)> is_needed);

  [[nodiscard]] SourceLayout layout() const override { return layout_; }
  bool read(const Rect& area, const HeightBuffer& cells) override;
  void expect(const std::vector<Rect>& areas) override;

  std::optional<std::vector<Rect>> occupied() override;

 private:
  // Each with `at` counted from the area's corner.
  [[nodiscard]] std::vector<SourceRect> parts_of(const Rect& area) const;

  Source& all_;
  Extent extent_;
  Rect area_;
  Reach reach_;
  std::function<bool(const Rect&)> is_needed_;
  SourceLayout layout_;
};

}  // namespace clino
