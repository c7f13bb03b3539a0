#pragma once

#include <functional>

#include "core/pipeline/blocks.hpp"
#include "core/pipeline/sink.hpp"
#include "io/tiff/block_encoder.hpp"

namespace clino {

// A Sink that splits windows into TIFF blocks and encodes them, on any thread. It then passes the
// blocks to `store` in order.
class BlockSink final : public Sink {
 public:
  BlockSink(const BlockRules& rules, std::function<void(const EncodedBlock&)> store)
      : rules_(rules), store_(std::move(store)) {}

  std::unique_ptr<WindowWriter> open_writer() override;
  [[nodiscard]] bool ignores_voids() const override {
    return rules_.sparse.value_or(true) && rules_.cells.reduction == Reduction::none;
  }

  // Returns what a GPU needs to encode the blocks instead of this sink, or nullopt if a GPU cannot.
  // The result's `window` is left unset.
  [[nodiscard]] std::optional<Encoding> encoding() const;

 private:
  class Writer;

  BlockRules rules_;
  std::function<void(const EncodedBlock&)> store_;
};

}  // namespace clino
