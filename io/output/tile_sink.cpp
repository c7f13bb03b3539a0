#include "io/output/tile_sink.hpp"

#include <deque>

#include "core/totals.hpp"
#include "io/output/reduction.hpp"

namespace clino {
namespace {

void round_to(View<float> cells, float step, float nodata) {
  for (Index y = 0; y < cells.height; ++y) {
    std::transform(cells.row(y), cells.row(y) + cells.width, cells.row(y),
                   [=](float value) { return value != nodata ? rounded_to(value, step) : value; });
  }
}

bool all_nodata(View<const float> cells, float nodata) {
  for (Index y = 0; y < cells.height; ++y) {
    if (std::count(cells.row(y), cells.row(y) + cells.width, nodata) < cells.width) return false;
  }
  return true;
}

}  // namespace

class TileSink::Lane final : public SinkLane {
 public:
  explicit Lane(const TileSink& owner)
      : owner_(owner),
        rules_(owner.rules_),
        encoder_(rules_.tiles.piece, rules_.compression, rules_.cells) {}

  void encode(const Rect& window, View<float> cells) override {
    const CellFormat& format = rules_.cells;
    if (format.rounding_step > 0) round_to(cells, format.rounding_step, format.nodata);
    for_each_tile(window, [&](const Rect& area, EncodedTile& tile, Storage& storage) {
      const View<const float> part = cells.part(area.moved(-window.x, -window.y)).read_only();
      if (rules_.sparse.value_or(false) && all_nodata(part, format.nodata)) return;
      tile.bytes = encoder_.encode(part, storage.bytes);
      if (format.reduction == Reduction::none) return;
      const Size half{ceil_div(area.width, 2), ceil_div(area.height, 2)};
      storage.reduced.resize(half.cells());
      const View<float> reduced = dense_view(storage.reduced.data(), half);
      reduce(part, reduced, format.reduction, format.nodata);
      tile.reduced = reduced.read_only();
    });
  }

  void encode_void(const Rect& window) override {
    if (!rules_.sparse.value_or(true) && void_bytes_.empty())
      void_bytes_ = encoder_.encode({}, void_storage_);
    for_each_tile(window, [&](const Rect& /*area*/, EncodedTile& tile, Storage& /*storage*/) {
      tile.bytes = void_bytes_;
    });
  }

  void write() override {
    for (const EncodedTile& tile : tiles_) owner_.store_(tile);
  }

 private:
  struct Storage {
    std::vector<std::byte> bytes;
    std::vector<float> reduced;
  };

  template <class Encode>
  void for_each_tile(const Rect& window, Encode encode_tile) {
    tiles_.clear();
    rules_.tiles.for_each_in(window, [&](Index column, Index row) {
      if (storage_.size() == tiles_.size()) storage_.emplace_back();
      Storage& storage = storage_[tiles_.size()];
      tiles_.push_back({.index = row * rules_.tiles.columns() + column});
      encode_tile(rules_.tiles.at(column, row), tiles_.back(), storage);
    });
  }

  const TileSink& owner_;
  const TileRules& rules_;
  TileEncoder encoder_;
  std::vector<EncodedTile> tiles_;
  std::deque<Storage> storage_;
  std::vector<std::byte> void_storage_;
  std::span<const std::byte> void_bytes_;
};

std::unique_ptr<SinkLane> TileSink::open_lane() {
  return std::make_unique<Lane>(*this);
}

}  // namespace clino
