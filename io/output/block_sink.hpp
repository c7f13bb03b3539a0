#pragma once

#include <functional>

#include "core/sink.hpp"
#include "io/output/block_encoder.hpp"

namespace clino {

// Cuts windows into blocks and encodes them, on any thread, then hands them to `store` in order.
class BlockSink final : public Sink {
 public:
  BlockSink(const BlockRules& rules, std::function<void(const EncodedBlock&)> store)
      : rules_(rules), store_(std::move(store)) {}

  std::unique_ptr<SinkLane> open_lane() override;
  [[nodiscard]] bool ignores_voids() const override {
    return rules_.sparse.value_or(true) && rules_.cells.reduction == Reduction::none;
  }
  [[nodiscard]] std::optional<Encoding> encoding(const Rect& window) override;

 private:
  class Lane;

  BlockRules rules_;
  std::function<void(const EncodedBlock&)> store_;
};

}  // namespace clino
