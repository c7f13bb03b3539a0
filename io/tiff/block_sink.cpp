#include "io/tiff/block_sink.hpp"

#include <deque>

#include "core/totals/words.hpp"
#include "io/tiff/reduction.hpp"

namespace clino {
namespace {

void round_cells(View<float> cells, const CellFormat format) {
  for (Index y = 0; y < cells.height; ++y) {
    std::transform(cells.row(y), cells.row(y) + cells.width, cells.row(y), [=](float value) {
      return value != format.nodata ? rounded_to(value, format.rounding_step, format.full_circle)
                                    : value;
    });
  }
}

bool all_nodata(View<const float> cells, float nodata) {
  for (Index y = 0; y < cells.height; ++y) {
    if (std::count(cells.row(y), cells.row(y) + cells.width, nodata) < cells.width) return false;
  }
  return true;
}

}  // namespace

class BlockSink::Writer final : public WindowWriter {
 public:
  explicit Writer(const BlockSink& owner)
      : owner_(owner),
        rules_(owner.rules_),
        encoder_(rules_.blocks.piece, rules_.compression, rules_.cells) {}

  void encode(const Rect& window, View<float> cells) override {
    const CellFormat& format = rules_.cells;
    if (format.rounding_step > 0) round_cells(cells, format);
    for_each_block(window, [&](const Rect& area, EncodedBlock& block, Storage& storage) {
      const View<const float> part = cells.part(area.moved(-window.x, -window.y)).read_only();
      if (rules_.sparse.value_or(false) && all_nodata(part, format.nodata)) return;
      block.bytes = encoder_.encode(part, storage.bytes);
      if (format.reduction == Reduction::none) return;
      reduce(part, area, rules_.blocks.raster, format, storage.reduced);
      block.reduced = storage.reduced;
    });
  }

  void encode_void(const Rect& window) override {
    if (!rules_.sparse.value_or(true) && void_bytes_.empty())
      void_bytes_ = encoder_.encode({}, void_storage_);
    for_each_block(window, [&](const Rect& /*area*/, EncodedBlock& block, Storage& /*storage*/) {
      block.bytes = void_bytes_;
    });
  }

  void write() override {
    for (const EncodedBlock& block : blocks_) owner_.store_(block);
  }

 private:
  struct Storage {
    std::vector<std::byte> bytes;
    std::vector<float> reduced;
  };

  template <class Encode>
  void for_each_block(const Rect& window, Encode encode_block) {
    blocks_.clear();
    rules_.blocks.for_each_in(window, [&](Index column, Index row) {
      if (storage_.size() == blocks_.size()) storage_.emplace_back();
      Storage& storage = storage_[blocks_.size()];
      blocks_.push_back({.index = row * rules_.blocks.columns() + column});
      encode_block(rules_.blocks.at(column, row), blocks_.back(), storage);
    });
  }

  const BlockSink& owner_;
  const BlockRules& rules_;
  BlockEncoder encoder_;
  std::vector<EncodedBlock> blocks_;
  std::deque<Storage> storage_;
  std::vector<std::byte> void_storage_;
  std::span<const std::byte> void_bytes_;
};

std::unique_ptr<WindowWriter> BlockSink::open_writer() {
  return std::make_unique<Writer>(*this);
}

std::optional<Encoding> BlockSink::encoding() const {
  if (!gpu_can_encode(rules_.compression, rules_.blocks.piece)) return std::nullopt;
  return Encoding{.rules = rules_, .store = store_};
}

}  // namespace clino
