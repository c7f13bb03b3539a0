#include "core/pipeline/wrapped.hpp"

namespace clino {
namespace {

class WrappedMetric final : public MetricSource {
 public:
  WrappedMetric(std::unique_ptr<MetricSource> own, const Extent& raster)
      : own_(std::move(own)), raster_(raster) {}

  [[nodiscard]] MetricField over(const Rect& window) const override {
    const std::vector<SourceRect> parts = source_rects(window, {0, 0}, raster_);
    MetricField field = own_->over(parts.front().from);
    if (parts.size() == 1 || field.patches.empty()) return field;

    // The two sides' patches do not line up, so every cell is listed.
    const Tiling patches{window.size(), {patch_size, patch_size}};
    field = {.patches = std::vector<Patch>(patches.count()),
             .listed = std::vector<float>(4 * patch_cells * patches.count()),
             .patches_across = patches.columns()};
    for (Index k = 0; k < patches.count(); ++k) field.patches[k].listed = 4 * patch_cells * k;
    const MetricView view = field.view();
    for (const auto& [at, from] : parts) {
      const MetricField side = own_->over(from);
      for (Index k = 0; k < at.cells(); ++k) {
        const Metric metric = side.view().at(k % at.width, k / at.width);
        const Index x = at.x - window.x + k % at.width;
        const Index y = k / at.width;
        float* entry = &field.listed[view.patch_at(x, y).listed + view.patch_y(y) * patch_size +
                                     view.patch_x(x)];
        entry[0] = metric.east_per_column;
        entry[patch_cells] = metric.east_per_row;
        entry[2 * patch_cells] = metric.north_per_column;
        entry[3 * patch_cells] = metric.north_per_row;
      }
    }
    return field;
  }

 private:
  std::unique_ptr<MetricSource> own_;
  Extent raster_;
};

class WrappedZones final : public Zones {
 public:
  WrappedZones(std::unique_ptr<Zones> own, const Extent& raster)
      : own_(std::move(own)), raster_(raster) {}

  void cover(const Rect& window, Tally& tally) override {
    for (const auto& [at, from] : source_rects(window, {0, 0}, raster_)) {
      tally.count_columns_from(at.x - window.x);
      own_->cover(from, tally);
    }
  }
  [[nodiscard]] bool are_cells() const override { return own_->are_cells(); }
  [[nodiscard]] bool take_parts() const override { return own_->take_parts(); }
  [[nodiscard]] Index count() const override { return own_->count(); }

  [[nodiscard]] std::vector<ZoneName> list(std::vector<ZoneId> met) const override {
    return own_->list(std::move(met));
  }

 private:
  std::unique_ptr<Zones> own_;
  Extent raster_;
};

}  // namespace

std::unique_ptr<MetricSource> wrapped(std::unique_ptr<MetricSource> metric, const Extent& raster) {
  return std::make_unique<WrappedMetric>(std::move(metric), raster);
}

std::unique_ptr<Zones> wrapped(std::unique_ptr<Zones> zones, const Extent& raster) {
  return std::make_unique<WrappedZones>(std::move(zones), raster);
}

}  // namespace clino
