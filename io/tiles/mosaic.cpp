#include "io/tiles/mosaic.hpp"

#include <numeric>

#include "core/pipeline/task.hpp"
#include "core/text.hpp"
#include "io/input/gdal_source.hpp"

namespace clino {
namespace {

// Limits on the number and the memory of the idle files that are kept open. Each file may use two
// file descriptors.
constexpr std::size_t most_idle = 24;
constexpr Index idle_bytes = Index{32} << 20;

Index open_bytes(const Tile& tile) {
  // A text grid is held entirely in memory while it is open.
  return tile.layout.reader_bytes +
         (tile.layout.concurrent ? 0 : tile.area.cells() * tile.layout.cell_bytes());
}

double padding_of(const Tile& tile) {
  const Tiling blocks{tile.area.size(), tile.layout.block};
  return static_cast<double>(blocks.count() * blocks.piece.cells()) /
         static_cast<double>(tile.area.cells());
}

// Returns -0 for a zero offset. Adding -0 changes no value, whereas adding +0 would turn a height
// of -0 into +0.
double offset_of(const Tile& tile) {
  return tile.offset != 0 ? tile.offset : -0.0;
}

// Returns the spacing of the tiles' origins, or nullopt if the tiles do not lie in regular rows and
// columns.
std::optional<Size> period_of(const std::vector<Tile>& tiles, Size usual, Size set) {
  Size step;
  for (const Tile& tile : tiles)
    step = {std::gcd(step.width, tile.area.x), std::gcd(step.height, tile.area.y)};
  step = {step.width > 0 ? step.width : set.width, step.height > 0 ? step.height : set.height};
  if (2 * step.width < usual.width || 2 * step.height < usual.height) return std::nullopt;
  return step;
}

// Returns the size in which a typical tile is read: one block if blocks are large, or else a band
// of many small blocks, so that a file is not acquired for only a few cells.
Size unit_of_reading(const Tile& usual) {
  constexpr Index widest = 8192;
  constexpr Index enough_cells = 1 << 20;
  const Size size = usual.area.size();
  const Size block = usual.layout.block;
  if (!usual.layout.concurrent) return size;
  if (size.width > widest || 4 * block.cells() >= enough_cells) return block;
  return {size.width,
          round_up(ceil_div(size.height, ceil_div(size.cells(), enough_cells)), block.height)};
}

}  // namespace

Mosaic::Mosaic(std::vector<Tile> tiles, const TileSet& set, const Dem& dem, Reach reach,
               InputOptions options, Warnings& warnings)
    : tiles_(std::move(tiles)),
      options_(std::move(options)),
      height_rules_(dem.height_rules),
      warnings_(warnings),
      reach_(reach) {
  layout_ = {.size = set.place.size, .is_double = set.is_double, .wrap_columns = dem.wrap_columns};
  buckets_ = {set.place.size, set.place.size};
  if (tiles_.empty()) return;  // a batch may need no tile of this grid
  std::vector<const Tile*> by_size(tiles_.size());
  for (std::size_t k = 0; k < tiles_.size(); ++k) by_size[k] = &tiles_[k];
  std::sort(by_size.begin(), by_size.end(),
            [](const Tile* a, const Tile* b) { return a->area.cells() < b->area.cells(); });
  const Tile& usual = *by_size[by_size.size() / 2];
  const Size largest = by_size.back()->area.size();
  buckets_ = {set.place.size,
              {std::max(usual.area.width, ceil_div(largest.width, 64)),
               std::max(usual.area.height, ceil_div(largest.height, 64))}};
  double stored = 0;
  Index edge_bytes = 0;
  for (const Tile& tile : tiles_) {
    buckets_.for_each_in(tile.area, [&](Index column, Index row) {
      by_bucket_.emplace(row * buckets_.columns() + column, &tile);
    });
    edge_bytes += (grown(tile.area, reach).cells() - tile.area.cells()) * 2 * Index{sizeof(double)};
    stored += static_cast<double>(tile.area.cells()) * tile.layout.stored_fraction;
  }
  const Size block = unit_of_reading(usual);
  const Index idle = static_cast<Index>(std::min(most_idle, tiles_.size())) * open_bytes(usual);
  halo_bytes_ = std::min(edge_bytes + mebibyte, 12 * mebibyte);
  allow_more_bytes(0);
  layout_.block = block;
  layout_.period = period_of(tiles_, usual.area.size(), set.place.size);
  layout_.residence = usual.layout.residence;
  layout_.reader_bytes = open_bytes(usual) + block.cells() * usual.layout.cell_bytes();
  layout_.fixed_bytes = usual.layout.fixed_bytes + std::min(idle, idle_bytes) + halo_bytes_;
  layout_.stored_fraction = std::min(1.0, stored / static_cast<double>(set.place.size.cells()));
  layout_.compressed = usual.layout.compressed;
  layout_.compressed.padding = padding_of(usual);
}

std::vector<const Tile*> Mosaic::tiles_in(const Rect& area) const {
  std::vector<const Tile*> found;
  const Rect inside = intersection(area, whole(layout_.size));
  if (inside.empty()) return found;
  buckets_.for_each_in(inside, [&](Index column, Index row) {
    const auto [first, end] = by_bucket_.equal_range(row * buckets_.columns() + column);
    for (auto entry = first; entry != end; ++entry) {
      if (!intersection(entry->second->area, area).empty()) found.push_back(entry->second);
    }
  });
  std::sort(found.begin(), found.end(), std::less());
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

std::vector<Rect> Mosaic::gaps_in(const Rect& area) const {
  std::vector<Rect> gaps{area};
  for (const Tile* tile : tiles_in(area)) gaps = without(gaps, tile->area);
  return gaps;
}

std::optional<std::vector<Rect>> Mosaic::occupied() {
  std::vector<Rect> areas(tiles_.size());
  std::ranges::transform(tiles_, areas.begin(), &Tile::area);
  return areas;
}

// Samples up to 64 tiles. This is called only for a tile that the height check would otherwise
// refuse, so the cost is seldom paid.
bool Mosaic::has_low_ground() const {
  std::call_once(sampled_, [this] {
    constexpr Index most = 64;
    for (Index k = 0; k < std::ssize(tiles_) && !has_low_ground_;
         k += ceil_div(std::ssize(tiles_), most)) {
      try {
        has_low_ground_ = open(tiles_[k])->has_low_ground();
      } catch (const InputError&) {
        continue;  // the error is reported when that tile's cells are read
      }
    }
  });
  return has_low_ground_;
}

std::unique_ptr<GdalSource> Mosaic::open(const Tile& tile) const {
  const GdalLog log;
  const auto quick = without_listing_folder(tile.path);
  RasterFile file = open_raster_file(tile.path, {.options = options_,
                                                 .north = North::grid,
                                                 .needs_distances = false,
                                                 .warnings = warnings_,
                                                 .keep_going = {},
                                                 .already_surveyed = true});
  HeightRules rules = height_rules_;
  rules.metres_at_zero += rules.metres_per_step * tile.offset;
  rules.metres_per_step *= tile.scale;
  rules.set_has_low_ground = [this] { return has_low_ground(); };

  auto source = std::make_unique<GdalSource>(std::move(file), 0, std::move(rules), warnings_,
                                             tile.layout.stored_fraction);
  log.require_read(source->layout().size == tile.layout.size &&
                       source->layout().is_double == tile.layout.is_double,
                   fmt::format("{} changed while it was being read", tile.path));
  return source;
}

// Calls `use` with an open file of the tile, reusing an idle file if there is one. Afterwards,
// closes the least recently used idle files that exceed the limits.
template <class Use>
auto Mosaic::with_file(const Tile& tile, Use use) {
  std::list<Open> mine;
  {
    const std::scoped_lock lock(mutex_);
    const auto idle = std::find_if(idle_.begin(), idle_.end(),
                                   [&](const Open& one) { return one.tile == &tile; });
    if (idle != idle_.end()) mine.splice(mine.begin(), idle_, idle);
  }
  if (mine.empty()) mine.push_back({&tile, open(tile)});
  auto result = use(*mine.front().source);

  const std::scoped_lock lock(mutex_);
  idle_.splice(idle_.begin(), mine);
  std::size_t count = 0;
  Index bytes = 0;
  for (auto next = idle_.begin(); next != idle_.end();) {
    const auto one = next++;
    if (held_.contains(one->tile)) continue;
    bytes += open_bytes(*one->tile);
    ++count;
    if (count > most_idle || (count > 4 && bytes > idle_bytes))
      mine.splice(mine.begin(), idle_, one);  // closed after the lock is released
  }
  return result;
}

void Mosaic::expect(const std::vector<Rect>& areas) {
  std::map<const Tile*, std::vector<Rect>> by_tile;
  for (const Rect& area : areas) {
    for (const Tile* tile : tiles_in(area)) {
      if (tile->layout.is_remote() && tile->layout.concurrent)
        by_tile[tile].push_back(intersection(tile->area, area).moved(-tile->area.x, -tile->area.y));
    }
  }
  for (const auto& [tile, own] : by_tile) {
    try {
      with_file(*tile, [&own = own](Source& file) { return file.expect(own), true; });
    } catch (const InputError&) {
      continue;  // reading the tile will fail too, and the error is handled there
    }
  }
}

std::shared_ptr<const Tile> Mosaic::hold(const Tile& tile) {
  const std::scoped_lock lock(mutex_);
  return {&tile, [this, held = held_.insert(&tile)](const Tile* /*tile*/) {
            const std::scoped_lock again(mutex_);
            held_.erase(held);
          }};
}

bool Mosaic::read_tile(const Tile& tile, const Rect& area, const HeightBuffer& cells,
                       const Reader* reader) {
  const auto read_file = [&](const Rect& part, const HeightBuffer& to) {
    return with_file(
        tile, [&](Source& file) { return file.read(part.moved(-tile.area.x, -tile.area.y), to); });
  };
  if (reader == nullptr) return read_file(area, cells);
  const std::optional<Rect> wanted =
      &tile == reader->tile ? reader->halo_in_tile : reader->with_halo;
  if (!wanted) return shared_.read_own(tile, area, cells, read_file);
  shared_.read_halo(tile, area, *wanted, cells, read_file);
  return true;
}

std::optional<StoredLayer> Mosaic::whole_layer(const Tile& tile) try {
  if (tile.layout.compressed.codec == Codec::none) return std::nullopt;
  if (const std::scoped_lock lock(mutex_); layers_.contains(&tile)) return layers_.at(&tile);
  const auto found = with_file(tile, [&](Source& file) {
    return dynamic_cast<StoredSource&>(file).stored(whole(tile.area.size()));
  });
  if (!found) return std::nullopt;

  constexpr Index most_blocks = Index{1} << 18;
  // The fixed part of a tile's layer takes as much memory as this many blocks.
  constexpr Index blocks_for_a_tile = 32;
  const std::scoped_lock lock(mutex_);
  listed_blocks_ += found->all.front().file->blocks.count() + blocks_for_a_tile;
  if (listed_blocks_ > most_blocks) {
    layers_.clear();
    listed_blocks_ = 0;
  }
  return layers_[&tile] = found->all.front();
} catch (const InputError&) {
  return std::nullopt;
}

std::optional<StoredLayers> Mosaic::stored(const Rect& area) {
  StoredLayers layers;
  for (const Tile* tile : tiles_in(area)) {
    std::optional<StoredLayer> layer = whole_layer(*tile);
    if (!layer) return std::nullopt;
    const Rect common = intersection(tile->area, area);
    layer->cells = common.moved(-tile->area.x, -tile->area.y);
    layer->x = common.x - area.x;
    layer->y = common.y - area.y;
    layer->scale = tile->scale;
    layer->offset = offset_of(*tile);
    layers.all.push_back(*layer);
  }
  return layers;
}

// Reads part of a tile, converts it to the set's scale and offset, and writes it over `cells`.
// Where the tile is void, `cells` is left unchanged.
template <class Stored, class Height>
void Mosaic::lay_over(const Tile& tile, const Rect& area, View<Height> cells,
                      const Reader* reader) {
  std::vector<Stored> heights(area.cells());
  if (!read_tile(tile, area, dense_view(heights.data(), area.size()), reader)) return;
  const auto scale = static_cast<Height>(tile.scale);
  const auto offset = static_cast<Height>(offset_of(tile));
  for (Index y = 0; y < area.height; ++y) {
    const Stored* from = &heights[y * area.width];
    std::transform(
        from, from + area.width, cells.row(y), cells.row(y), [=](Stored height, Height under) {
          return std::abs(height) <= height_limit ? static_cast<Height>(height) * scale + offset
                                                  : under;
        });
  }
}

bool Mosaic::read(const Rect& area, const HeightBuffer& cells, const OnFailure& on_failure,
                  const Reader* reader) {
  const std::vector<const Tile*> tiles = tiles_in(area);
  if (tiles.empty()) return false;
  std::visit(
      [&]<class Height>(View<Height> all) {
        const auto clear = [&] { fill_cells(all, not_a_number<Height>); };
        const bool covered = intersection(tiles.front()->area, area) == area;
        for (const Tile* tile : tiles) {
          const Rect common = intersection(tile->area, area);
          const View<Height> part = all.part(common.moved(-area.x, -area.y));
          const bool first = tile == tiles.front();
          const bool as_stored = first && tile->layout.is_double == layout_.is_double &&
                                 tile->scale == 1 && tile->offset == 0;
          if (first && !(covered && as_stored)) clear();
          try {
            if (as_stored) {
              if (!read_tile(*tile, common, part, reader)) clear();
            } else if (tile->layout.is_double) {
              lay_over<double>(*tile, common, part, reader);
            } else {
              lay_over<float>(*tile, common, part, reader);
            }
          } catch (const InputError& error) {
            if (!on_failure) throw;
            on_failure(*tile, error);
            if (first) clear();
          }
        }
      },
      cells);
  return true;
}

}  // namespace clino
