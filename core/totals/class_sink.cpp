#include "core/totals/class_sink.hpp"

#include <vector>

namespace clino {
namespace {

class ClassWriter final : public WindowWriter {
 public:
  ClassWriter(const TallyRules& rules, std::unique_ptr<WindowWriter> next)
      : rules_(rules), next_(std::move(next)) {}

  void encode(const Rect& window, View<float> cells) override {
    for (Index y = 0; y < cells.height; ++y) {
      float* row = cells.row(y);
      values_.assign(row, row + cells.width);
      number_classes(values_, rules_, row);
    }
    next_->encode(window, cells);
  }

  void encode_void(const Rect& window) override { next_->encode_void(window); }
  void write() override { next_->write(); }

 private:
  const TallyRules& rules_;
  std::unique_ptr<WindowWriter> next_;
  std::vector<float> values_;
};

}  // namespace

void number_classes(std::span<const float> values, const TallyRules& rules, float* numbers) {
  std::fill_n(numbers, values.size(), 0.0F);
  for (int level = 0; level < rules.levels; ++level) {
    const float from = rules.thresholds[level];
    std::transform(
        values.begin(), values.end(), numbers, numbers,
        [from](float value, float number) { return number + (value >= from ? 1.0F : 0.0F); });
  }
  if (rules.wraps)
    std::replace(numbers, numbers + values.size(), static_cast<float>(rules.levels), 1.0F);
}

std::unique_ptr<WindowWriter> ClassSink::open_writer() {
  return std::make_unique<ClassWriter>(rules_, next_.open_writer());
}

}  // namespace clino
