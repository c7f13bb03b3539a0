#include "jobs/gdaldem/edges.hpp"

#include <array>

#include "kernels/cpu/kernels.hpp"
#include "kernels/neighbourhood.hpp"

namespace clino::like_gdaldem {
namespace {

using Nine = std::array<double, 9>;

// Returns the 3x3 window that gdaldem makes up for a cell at an edge or beside a void. Returns
// nullopt if the cell is void, or if its window is complete and so has been computed already.
template <class Height>
std::optional<Nine> made_up_window(const Heights<Height>& heights, Index x, Index y) {
  const auto at = [&](Index column, Index row) -> double {
    return heights.or_nan(heights.cells.at(column, row));
  };
  const double centre = at(x, y);
  if (std::isnan(centre)) return std::nullopt;
  const Halo& halo = heights.halo;
  const Neighbours across = neighbours(x, heights.cells.width, halo.left, halo.right);
  const Neighbours down = neighbours(y, heights.cells.height, halo.top, halo.bottom);
  const bool in_end_row = down.after - down.before != 2;

  Nine window{};
  bool whole_window = !in_end_row && across.after - across.before == 2;
  for (int k = 0; k < 9; ++k) {
    const Index column = std::array{across.before, x, across.after}.at(k % 3);
    const Index row = std::array{down.before, y, down.after}.at(k / 3);
    const bool past_side = column != x + k % 3 - 1;
    const bool past_end = row != y + k / 3 - 1;
    // A missing row or column is extrapolated as 2 * edge - inner. The exception is in the first
    // and last rows, where gdaldem clamps the columns.
    const Index used = past_side && in_end_row ? x : column;
    double height = at(used, row);
    if (past_end) height = 2 * at(used, y) - height;
    if (past_side && !in_end_row) height = 2 * at(x, row) - height;
    whole_window = whole_window && !std::isnan(height);
    window.at(k) = std::isnan(height) ? centre : height;
  }
  return whole_window ? std::nullopt : std::optional(window);
}

class EdgeExecutor final : public Executor {
 public:
  void start(const Task& task, const MetricField& metric) override {
    cpu::compute(task, metric.view());
    const Plane& plane = task.planes.front();
    for (Index y = 0; y < plane.out.height; ++y) {
      float* row = plane.out.row(y);
      if (std::count(row, row + plane.out.width, plane.nodata) == 0) continue;
      for (Index x = 0; x < plane.out.width; ++x) {
        if (row[x] != plane.nodata) continue;
        const auto window =
            std::visit([&](const auto& all) { return made_up_window(all, x, y); }, task.heights);
        if (!window) continue;
        places_.push_back(row + x);
        heights_.insert(heights_.end(), window->begin(), window->end());
        if (places_.size() == batch) compute_batch(task, metric);
      }
    }
    compute_batch(task, metric);
  }

 private:
  static constexpr std::size_t batch = 1024;

  // Lays the 3x3 windows side by side in a raster of three rows, and computes its middle row.
  void compute_batch(const Task& task, const MetricField& metric) {
    const Index width = 3 * std::ssize(places_);
    std::vector<double> strip(heights_.size());
    for (Index k = 0; k < std::ssize(heights_); ++k)
      strip[k % 9 / 3 * width + k / 9 * 3 + k % 3] = heights_[k];
    std::vector<float> results(width);
    Plane plane = task.planes.front();
    plane.out = dense_view(results.data(), {width, 1});
    const Heights<double> middle{{strip.data() + width, width, 1, width}, {.top = 1, .bottom = 1}};
    cpu::compute({middle, task.stencil, {&plane, 1}, task.step}, metric.view());
    for (std::size_t k = 0; k < places_.size(); ++k) *places_[k] = results[3 * k + 1];
    places_.clear();
    heights_.clear();
  }

  std::vector<float*> places_;
  std::vector<double> heights_;
};

struct EdgeComputing final : Backend {
  std::unique_ptr<Executor> open_executor(std::span<std::byte> /*memory*/) override {
    return std::make_unique<EdgeExecutor>();
  }
  [[nodiscard]] bool may_use_callers_thread() const override { return true; }
  [[nodiscard]] DeviceUsed used() const override { return {Device::cpu, cpu::target_name()}; }
};

}  // namespace

std::unique_ptr<Backend> make_edge_computing_backend() {
  return std::make_unique<EdgeComputing>();
}

}  // namespace clino::like_gdaldem
