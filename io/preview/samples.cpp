#include "io/preview/samples.hpp"

#include "core/pipeline/task.hpp"

namespace clino {
namespace {

// Where `count` samples fall along `length` cells.
struct Axis {
  Index length;
  Index count;

  [[nodiscard]] Index cell(Index sample) const { return (2 * sample + 1) * length / (2 * count); }

  [[nodiscard]] Index first_from(Index cell_index) const {
    Index sample = cell_index * count / length;
    while (cell(sample) < cell_index) ++sample;
    return sample;
  }
};

}  // namespace

// SamplingSink keeps no state between windows, so it serves as both the sink and its writers.
class Samples::SamplingSink final : public Sink, public WindowWriter {
 public:
  SamplingSink(Samples& samples, Index x, Index y, float nodata)
      : samples_(samples), x_(x), y_(y), nodata_(nodata) {}

  std::unique_ptr<WindowWriter> open_writer() override {
    return std::make_unique<SamplingSink>(*this);
  }

  void encode(const Rect& window, View<float> cells) override {
    samples_.take(window.moved(x_, y_), cells.read_only(), nodata_);
  }
  void encode_void(const Rect& /*window*/) override {}

 private:
  Samples& samples_;
  Index x_;
  Index y_;
  float nodata_;
};

Samples::Samples(Size raster, Size most)
    : raster_(raster),
      size_{std::min(raster.width, most.width), std::min(raster.height, most.height)},
      cells_(size_.cells(), not_a_number<float>) {}

std::unique_ptr<Sink> Samples::sink(Index x, Index y, float nodata) {
  return std::make_unique<SamplingSink>(*this, x, y, nodata);
}

void Samples::take(const Rect& window, View<const float> cells, float nodata) {
  const std::scoped_lock lock(*mutex_);
  const Axis across{raster_.width, size_.width};
  const Axis down{raster_.height, size_.height};
  const Index first = across.first_from(window.x);
  std::vector<Index> columns;
  for (Index k = first; across.cell(k) < window.right(); ++k) {
    columns.push_back(across.cell(k) - window.x);
  }
  for (Index row = down.first_from(window.y); down.cell(row) < window.bottom(); ++row) {
    const float* from = cells.row(down.cell(row) - window.y);
    std::transform(columns.begin(), columns.end(), cells_.data() + row * size_.width + first,
                   [&](Index x) { return from[x] == nodata ? not_a_number<float> : from[x]; });
  }
}

}  // namespace clino
