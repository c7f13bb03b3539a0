#pragma once

#include <functional>

#include "core/sink.hpp"
#include "io/output/block_encoder.hpp"

namespace clino {

struct EncodedBlock {
  Index index = 0;                   // row by row
  std::span<const std::byte> bytes;  // empty if the block is left out
  std::span<const float> reduced;    // its part of the next overview; empty if not wanted or void
};

struct BlockRules {
  Tiling blocks;
  Compression compression;
  std::optional<bool> sparse;  // see TiffLayout
  CellFormat cells;
};

// Cuts windows into blocks and encodes them, on any thread, then hands them to `store` in order.
class BlockSink final : public Sink {
 public:
  BlockSink(const BlockRules& rules, std::function<void(const EncodedBlock&)> store)
      : rules_(rules), store_(std::move(store)) {}

  std::unique_ptr<SinkLane> open_lane() override;

 private:
  class Lane;

  BlockRules rules_;
  std::function<void(const EncodedBlock&)> store_;
};

}  // namespace clino
