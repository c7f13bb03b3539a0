#pragma once

// Heights as their files store them, for a GPU to decode.

#include <memory>
#include <optional>
#include <vector>

#include "core/halo.hpp"
#include "core/pipeline/blocks.hpp"
#include "core/pipeline/task.hpp"

namespace clino {

// How a block's decompressed bytes become heights. The bytes are little-endian.
struct StoredCells {
  enum class Number { unsigned_integer, signed_integer, floating };

  Number number = Number::floating;
  int bytes = 4;
  int predictor = 1;
  double nodata = not_a_number<double>;
  double nodata_slack = 0;
};

struct ByteRange {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

// A TIFF of one band.
struct StoredFile {
  using Reader = std::function<bool(std::uint64_t offset, std::span<std::byte> into)>;

  Codec codec = Codec::none;
  StoredCells cells;
  Tiling blocks;
  std::vector<ByteRange> table;  // row by row; a block of no bytes is void
  std::function<Reader()> open;  // each Reader that it returns is for one thread

  [[nodiscard]] Index block_bytes() const { return blocks.piece.cells() * cells.bytes; }
};

// A rectangle of one file's cells. Where layers overlap, the last layer that has a height wins.
struct StoredLayer {
  std::shared_ptr<const StoredFile> file;
  Rect cells;
  Index x = 0;  // where the cells go, relative to the corner of the requested area
  Index y = 0;

  HeightLimits limits;  // a window that may break these limits is left to Source::read()
  double scale = 1;
  double offset = -0.0;  // adding -0.0 changes no height, not even -0

  // Calls visit(block's cells, its bytes) for each block that the layer touches, row by row.
  template <class Visit>
  void for_each_block(Visit visit) const {
    file->blocks.for_each_in(cells, [&](Index column, Index row) {
      visit(file->blocks.at(column, row), file->table[row * file->blocks.columns() + column]);
    });
  }
};

struct StoredLayers {
  std::vector<StoredLayer> all;
  Index most_decoded_bytes = 0;  // the limit for any window of the pass

  void add(const StoredLayers& more, Index dx, Index dy) {
    for (StoredLayer layer : more.all) {
      layer.x += dx;
      layer.y += dy;
      all.push_back(std::move(layer));
    }
  }
};

// A source whose blocks a GPU can decode.
class StoredSource {
 public:
  virtual ~StoredSource() = default;

  // Returns the blocks that Source::read() would decode for the area. Returns nullopt if only
  // read() can supply these cells, or report why they cannot be read.
  virtual std::optional<StoredLayers> stored(const Rect& area) = 0;

  // Like stored(), for an area that may run over the east or west edge of a raster that wraps.
  std::optional<StoredLayers> stored_across_edge(const Rect& area, const Extent& raster) {
    StoredLayers layers;
    for (const auto& [at, from] : source_rects(area, {0, 0}, raster)) {
      const std::optional<StoredLayers> more = stored(from);
      if (!more) return std::nullopt;
      layers.add(*more, at.x - area.x, at.y - area.y);
    }
    return layers;
  }
};

}  // namespace clino
