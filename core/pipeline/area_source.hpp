#pragma once

#include <functional>

#include "core/pipeline/source.hpp"

namespace clino {

// A source for one area of a larger raster, which also supplies the area's halo. If the raster
// wraps, the area may run over its east or west edge.
class AreaSource final : public Source {
 public:
  // `is_needed` may be empty. A rectangle for which it returns false is void, and is not read.
  AreaSource(Source& all, const Rect& area, Reach reach,
             std::function<bool(const Rect&)> is_needed);

  [[nodiscard]] SourceLayout layout() const override { return layout_; }
  bool read(const Rect& area, const HeightBuffer& cells) override;
  void expect(const std::vector<Rect>& areas) override;

  std::optional<std::vector<Rect>> occupied() override;

 private:
  // Returns where to read `area` in the larger raster. Each `at` is relative to `area`'s corner.
  [[nodiscard]] std::vector<SourceRect> parts_of(const Rect& area) const;

  Source& all_;
  Extent extent_;
  Rect area_;
  Reach reach_;
  std::function<bool(const Rect&)> is_needed_;
  SourceLayout layout_;
};

}  // namespace clino
