#include "io/output/tile_sink.hpp"

#include <deque>

#include "io/output/description.hpp"

namespace clino {
namespace {

// Adding 2^23 steps pushes the finer bits off the end; larger values have none.
void round_to(View<float> cells, float step) {
  const float shift = step * 0x1p23F;
  for (Index y = 0; y < cells.height; ++y) {
    std::transform(cells.row(y), cells.row(y) + cells.width, cells.row(y), [=](float value) {
      const float rounded = (value + shift) - shift;
      return value >= 0 && value < shift ? rounded : value;
    });
  }
}

bool all_nodata(View<const float> cells) {
  for (Index y = 0; y < cells.height; ++y) {
    if (std::any_of(cells.row(y), cells.row(y) + cells.width,
                    [](float value) { return value != output_nodata; })) {
      return false;
    }
  }
  return true;
}

// Of the valid ones.
float mean_of(float a, float b, float c, float d) {
  const auto weight = [](float value) { return value != output_nodata ? 1.0F : 0.0F; };
  const auto share = [](float value) { return value != output_nodata ? value : 0.0F; };
  const float count = (weight(a) + weight(b)) + (weight(c) + weight(d));
  const float mean = ((share(a) + share(b)) + (share(c) + share(d))) / count;
  return count > 0 ? mean : output_nodata;
}

// Each cell of `half` from two by two of `cells`, or fewer at an odd edge.
void reduce(View<const float> cells, View<float> half, Reduction how) {
  for (Index y = 0; y < half.height; ++y) {
    const float* upper = cells.row(2 * y);
    const float* lower = cells.row(std::min(2 * y + 1, cells.height - 1));
    float* out = half.row(y);
    if (how == Reduction::nearest) {
      for (Index x = 0; x < half.width; ++x) out[x] = upper[2 * x];
      continue;
    }
    for (Index x = 0; x < cells.width / 2; ++x) {
      out[x] = mean_of(upper[2 * x], upper[2 * x + 1], lower[2 * x], lower[2 * x + 1]);
    }
    if (const Index last = cells.width - 1; last % 2 == 0) {
      out[last / 2] = mean_of(upper[last], output_nodata, lower[last], output_nodata);
    }
  }
}

}  // namespace

class TileSink::Lane final : public SinkLane {
 public:
  explicit Lane(const TileSink& owner)
      : owner_(owner),
        rules_(owner.rules_),
        encoder_(rules_.tiles.piece, rules_.compression, output_nodata) {}

  void encode(const Rect& window, View<float> cells) override {
    if (rules_.rounding_step > 0) round_to(cells, rules_.rounding_step);
    for_each_tile(window, [&](const Rect& area, EncodedTile& tile, Storage& storage) {
      const View<const float> part = cells.part(area.moved(-window.x, -window.y)).read_only();
      if (rules_.sparse.value_or(false) && all_nodata(part)) return;
      tile.bytes = encoder_.encode(part, storage.bytes);
      if (rules_.reduction == Reduction::none) return;
      const Size half{ceil_div(area.width, 2), ceil_div(area.height, 2)};
      storage.reduced.resize(half.cells());
      const View<float> reduced = dense_view(storage.reduced.data(), half);
      reduce(part, reduced, rules_.reduction);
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

float TileSink::nodata() const {
  return output_nodata;
}

std::unique_ptr<SinkLane> TileSink::open_lane() {
  return std::make_unique<Lane>(*this);
}

}  // namespace clino
