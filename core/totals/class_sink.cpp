#include "core/totals/class_sink.hpp"

#include <vector>

namespace clino {
namespace {

class ClassLane final : public SinkLane {
 public:
  ClassLane(const TallyRules& rules, std::unique_ptr<SinkLane> next)
      : rules_(rules), next_(std::move(next)) {}

  void encode(const Rect& window, View<float> cells) override {
    for (Index y = 0; y < cells.height; ++y) {
      float* row = cells.row(y);
      values_.assign(row, row + cells.width);
      std::fill_n(row, cells.width, 0.0F);
      for (int level = 0; level < rules_.levels; ++level) {
        const float from = rules_.thresholds[level];
        std::transform(values_.begin(), values_.end(), row, row, [from](float value, float number) {
          return number + (value >= from ? 1.0F : 0.0F);
        });
      }
    }
    next_->encode(window, cells);
  }

  void encode_void(const Rect& window) override { next_->encode_void(window); }
  void write() override { next_->write(); }

 private:
  const TallyRules& rules_;
  std::unique_ptr<SinkLane> next_;
  std::vector<float> values_;
};

}  // namespace

std::unique_ptr<SinkLane> ClassSink::open_lane() {
  return std::make_unique<ClassLane>(rules_, next_.open_lane());
}

std::optional<Encoding> ClassSink::encoding(const Rect& window) {
  std::optional<Encoding> encoding = next_.encoding(window);
  if (encoding) encoding->classes = &rules_;
  return encoding;
}

}  // namespace clino
