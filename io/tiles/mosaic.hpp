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

// A tile set's heights. Only a few of its files are open at a time.
class Mosaic final : public Source, public StoredSource {
 public:
  Mosaic(std::vector<Tile> tiles, const TileSet& set, const Dem& dem, Reach reach,
         InputOptions options, Warnings& warnings);

  [[nodiscard]] SourceLayout layout() const override { return layout_; }

  // Where there is no tile, the cells are void.
  bool read(const Rect& area, const HeightBuffer& cells) override { return read(area, cells, {}); }

  // `on_failure` is told of a tile that cannot be read, which is left out unless that throws.
  using OnFailure = std::function<void(const Tile&, const InputError&)>;

  // What one output of a job that goes tile by tile will read in the end. See SharedCells.
  struct Reader {
    const Tile* tile;
    std::optional<Rect> halo_in_tile;  // if this read is of a halo: all of that side of it
    Rect with_halo;
  };
  bool read(const Rect& area, const HeightBuffer& cells, const OnFailure& on_failure,
            const Reader* reader = nullptr);

  void expect(const std::vector<Rect>& areas) override;
  std::optional<StoredLayers> stored(const Rect& area) override;
  std::optional<std::vector<Rect>> occupied() override;

  // Keeps a tile's file open for as long as the result lives.
  [[nodiscard]] std::shared_ptr<const Tile> hold(const Tile& tile);

  [[nodiscard]] const std::vector<Tile>& tiles() const { return tiles_; }

  // For a job that reads tiles one by one, each with its halo.
  [[nodiscard]] SharedCells& shared_cells() { return shared_; }
  [[nodiscard]] PassMemory& memory() { return memory_; }

  // Lets the cache keep that much more than the layout's standing bytes allow for.
  void allow_more_bytes(Index bytes) {
    memory_.blocks.set_budget(halo_bytes_ + std::max<Index>(bytes, 0));
  }

  // In the set's order.
  [[nodiscard]] std::vector<const Tile*> tiles_in(const Rect& area) const;

  [[nodiscard]] std::vector<Rect> gaps_in(const Rect& area) const;

  // The cells around an area that its results depend on.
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
  HeightRules height_rules_;  // of the set's stored values
  Warnings& warnings_;
  Reach reach_;
  SourceLayout layout_;
  Tiling buckets_;
  std::multimap<Index, const Tile*> by_bucket_;
  Index halo_bytes_ = 0;
  PassMemory memory_;
  SharedCells shared_{*this, memory_.blocks};

  mutable std::once_flag sampled_;
  mutable bool has_low_ground_ = false;

  std::mutex mutex_;
  std::list<Open> idle_;  // the last used first
  std::multiset<const Tile*> held_;
  std::map<const Tile*, StoredLayer>
      layers_;               // so that a tile need not be opened for each neighbour
  Index listed_blocks_ = 0;  // in those
};

}  // namespace clino
