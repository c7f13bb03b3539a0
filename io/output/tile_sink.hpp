#pragma once

#include <functional>

#include "core/sink.hpp"
#include "io/output/tile_encoder.hpp"

namespace clino {

struct EncodedTile {
  Index index = 0;                   // row by row
  std::span<const std::byte> bytes;  // empty if the tile is left out
  View<const float> reduced;         // its quarter of an overview tile; empty if not wanted or void
};

struct TileRules {
  Tiling tiles;
  Compression compression;
  std::optional<bool> sparse;  // see TiffLayout
  CellFormat cells;
};

// Cuts windows into tiles and encodes them, on any thread, then hands them to `store` in order.
class TileSink final : public Sink {
 public:
  TileSink(const TileRules& rules, std::function<void(const EncodedTile&)> store)
      : rules_(rules), store_(std::move(store)) {}

  std::unique_ptr<SinkLane> open_lane() override;

 private:
  class Lane;

  TileRules rules_;
  std::function<void(const EncodedTile&)> store_;
};

}  // namespace clino
