#pragma once

#include <functional>
#include <list>
#include <map>
#include <mutex>
#include <set>

#include "clino/errors.hpp"
#include "core/pipeline/pipeline.hpp"
#include "io/tiles/shared_cells.hpp"
#include "io/tiles/tile_set.hpp"

namespace clino {

class GdalSource;

// Presents a tile set as a single source of heights. Only a few of its files are open at a time.
class Mosaic final : public Source, public StoredSource {
 public:
  Mosaic(std::vector<Tile> tiles, const TileSet& set, const Dem& dem, Reach reach,
         InputOptions options, Warnings& warnings);

  [[nodiscard]] SourceLayout layout() const override { return layout_; }

  // Where there is no tile, the cells are void.
  bool read(const Rect& area, const HeightBuffer& cells) override { return read(area, cells, {}); }

  // Called for a tile that cannot be read. The tile is then left out, unless the callback throws.
  using OnFailure = std::function<void(const Tile&, const InputError&)>;

  // In a job that goes tile by tile, identifies the output that is reading, and says what it will
  // eventually read. SharedCells uses this to decide what to cache.
  struct Reader {
    const Tile* tile;                  // the input tile that the output is made from
    std::optional<Rect> halo_in_tile;  // when reading a halo, the whole of that side of the halo
    Rect with_halo;                    // the output's area and its halo
  };
  bool read(const Rect& area, const HeightBuffer& cells, const OnFailure& on_failure,
            const Reader* reader = nullptr);

  void expect(const std::vector<Rect>& areas) override;
  std::optional<StoredLayers> stored(const Rect& area) override;
  std::optional<std::vector<Rect>> occupied() override;

  // Keeps a tile's file open for as long as the result lives.
  [[nodiscard]] std::shared_ptr<const Tile> hold(const Tile& tile);

  [[nodiscard]] const std::vector<Tile>& tiles() const { return tiles_; }

  // These two are used by a job that reads tiles one by one, each with its halo.
  [[nodiscard]] SharedCells& shared_cells() { return shared_; }
  [[nodiscard]] PassMemory& memory() { return memory_; }

  // Lets the block cache keep `bytes` more than is counted for it in layout().fixed_bytes.
  void allow_more_bytes(Index bytes) {
    memory_.blocks.set_budget(halo_bytes_ + std::max<Index>(bytes, 0));
  }

  // Returns the tiles that overlap `area`, in the set's order.
  [[nodiscard]] std::vector<const Tile*> tiles_in(const Rect& area) const;

  // Returns the parts of `area` that no tile covers.
  [[nodiscard]] std::vector<Rect> gaps_in(const Rect& area) const;

  // The halo that an area's results depend on: its width, and where its cells are stored.
  [[nodiscard]] Reach reach() const { return reach_; }
  [[nodiscard]] std::vector<SourceRect> halo_around(const Rect& area) const {
    return halo_rects(area, reach_, layout_.extent());
  }

 private:
  struct Open {
    const Tile* tile;
    std::unique_ptr<Source> source;
  };

  [[nodiscard]] std::unique_ptr<GdalSource> open(const Tile& tile) const;
  [[nodiscard]] bool has_low_ground() const;
  template <class Use>
  auto with_file(const Tile& tile, Use use);
  std::optional<StoredLayer> whole_layer(const Tile& tile);
  bool read_tile(const Tile& tile, const Rect& area, const HeightBuffer& cells,
                 const Reader* reader);
  template <class Stored, class Height>
  void lay_over(const Tile& tile, const Rect& area, View<Height> cells, const Reader* reader);

  std::vector<Tile> tiles_;
  InputOptions options_;
  HeightRules height_rules_;  // expressed in the set's stored values
  Warnings& warnings_;
  Reach reach_;
  SourceLayout layout_;
  // A spatial index: a coarse grid of buckets, and the tiles that overlap each bucket.
  Tiling buckets_;
  std::multimap<Index, const Tile*> by_bucket_;
  Index halo_bytes_ = 0;
  PassMemory memory_;
  SharedCells shared_{*this, memory_.blocks};

  mutable std::once_flag sampled_;
  mutable bool has_low_ground_ = false;

  std::mutex mutex_;
  std::list<Open> idle_;  // open files that are not in use, most recently used first
  std::multiset<const Tile*> held_;
  // Where each tile's blocks lie, cached so that a tile need not be opened for each neighbour.
  std::map<const Tile*, StoredLayer> layers_;
  Index listed_blocks_ = 0;  // the number of blocks in layers_
};

}  // namespace clino
