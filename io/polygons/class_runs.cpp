#include "io/polygons/class_runs.hpp"

#include "core/totals/class_sink.hpp"

namespace clino {

// RunSink keeps no state between windows, so it serves as both the sink and its writers.
class ClassRuns::RunSink final : public Sink, public WindowWriter {
 public:
  RunSink(ClassRuns& all, Index x, Index y, const TallyRules& rules)
      : all_(all), x_(x), y_(y), rules_(rules) {}

  std::unique_ptr<WindowWriter> open_writer() override { return std::make_unique<RunSink>(*this); }
  [[nodiscard]] bool ignores_voids() const override { return true; }
  void encode_void(const Rect& /*window*/) override {}

  void encode(const Rect& window, View<float> cells) override {
    std::vector<ClassRun> runs;
    std::vector<float> numbers(cells.width);
    const auto column = [&](Index x) { return static_cast<std::int32_t>(x_ + window.x + x); };
    for (Index y = 0; y < cells.height; ++y) {
      number_classes({cells.row(y), numbers.size()}, rules_, numbers.data());
      for (Index begin = 0, end = 0; begin < cells.width; begin = end) {
        while (end < cells.width && numbers[end] == numbers[begin]) ++end;
        if (const auto number = static_cast<int>(numbers[begin]); number >= all_.first_kept_)
          runs.push_back(
              {static_cast<std::int32_t>(y_ + window.y + y), column(begin), column(end), number});
      }
    }
    runs.shrink_to_fit();
    const std::scoped_lock lock(all_.mutex_);
    if (!runs.empty()) all_.by_window_.push_back(std::move(runs));
  }

 private:
  ClassRuns& all_;
  Index x_;
  Index y_;
  const TallyRules& rules_;
};

std::unique_ptr<Sink> ClassRuns::sink(Index x, Index y, const TallyRules& rules) {
  return std::make_unique<RunSink>(*this, x, y, rules);
}

// Windows whose rows overlap are sorted together, which is one row of windows at a time.
std::vector<ClassRun> ClassRuns::take_in_order() {
  std::ranges::sort(by_window_, {}, [](const auto& runs) { return runs.front().y; });
  std::size_t count = 0;
  for (const auto& runs : by_window_) count += runs.size();
  std::vector<ClassRun> all;
  all.reserve(count);
  for (auto next = by_window_.begin(); next != by_window_.end();) {
    std::vector<ClassRun> band;
    for (int bottom = next->back().y; next != by_window_.end() && next->front().y <= bottom;
         ++next) {
      bottom = std::max(bottom, next->back().y);
      band.insert(band.end(), next->begin(), next->end());
      *next = std::vector<ClassRun>();
    }
    std::ranges::stable_sort(band, {},
                             [](const ClassRun& run) { return Index{run.y} << 32 | run.begin; });
    for (const ClassRun& run : band) {
      const bool joins = !all.empty() && all.back().y == run.y && all.back().end >= run.begin &&
                         all.back().number == run.number;
      joins ? void(all.back().end = std::max(all.back().end, run.end)) : all.push_back(run);
    }
  }
  by_window_.clear();
  return all;
}

}  // namespace clino
