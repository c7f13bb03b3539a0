#pragma once

#include <span>

#include "core/pipeline/sink.hpp"
#include "core/totals/words.hpp"

namespace clino {

// Sets each of `numbers` to the class_number() of that value, in loops that vectorise.
void number_classes(std::span<const float> values, const TallyRules& rules, float* numbers);

// Turns values into the numbers of their classes, from 1, on their way to another sink. Nodata,
// which must be NaN, becomes 0.
class ClassSink final : public Sink {
 public:
  ClassSink(const TallyRules& rules, Sink& next) : rules_(rules), next_(next) {}

  std::unique_ptr<WindowWriter> open_writer() override;
  [[nodiscard]] bool ignores_voids() const override { return next_.ignores_voids(); }

 private:
  const TallyRules& rules_;
  Sink& next_;
};

}  // namespace clino
