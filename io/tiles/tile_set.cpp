#include "io/tiles/tile_set.hpp"

#include <mutex>
#include <set>

#include "clino/errors.hpp"
#include "core/parallel.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "gdal/session.hpp"
#include "geo/crs.hpp"
#include "geo/zones/rings.hpp"
#include "io/input/gdal_source.hpp"
#include "io/input/height_unit.hpp"
#include "io/input/raster_file.hpp"
#include "io/input/subdataset.hpp"
#include "io/tiles/listing.hpp"
#include "io/tiles/tile_outputs.hpp"

namespace clino {
namespace {

constexpr double grid_tolerance = 0.01;  // in cells; text headers round their coordinates

// What was learnt from opening one tile. If it did not open, `failure` says why.
struct Surveyed {
  Tile tile;
  Georeference place;  // without its CRS
  const std::string* crs = nullptr;
  std::vector<StatedUnit> units;
  bool downward = false;
  bool is_a_result = false;  // the file is an output of clino's, not a DEM
  std::string failure;
  bool was_searched_for = false;  // see ListedTile
};

std::string stamp_of(const RasterFile& file) {
  std::string stamp;
  std::vector<InputFile> files = file.survey.files;
  std::ranges::sort(files, {}, &InputFile::path);
  for (const InputFile& one : files) {
    if (one.inode != 0) stamp += fmt::format("{} {}.{} ", one.size, one.seconds, one.nanoseconds);
  }
  // Remote files that clino fetches itself are skipped here, because the record for --resume adds
  // their versions.
  if (VSIStatBufL status; stamp.empty() && !contains(name_for_gdal(file.path), "/vsiclino/") &&
                          VSIStatL(file.path.c_str(), &status) == 0) {
    stamp = fmt::format("{} {}", status.st_size, status.st_mtime);
  }
  return stamp;
}

std::optional<RawBand> raw_band_of(const RasterFile& file, double offset) {
  const Bands& bands = file.bands;
  const std::string driver = driver_of(file.input.dataset.get());
  const bool is_text = driver == "MEM";
  if (!(is_text || is_one_of(driver, {"GTiff", "SRTMHGT", "HFA", "EHdr", "DTED"})) ||
      GDALGetRasterCount(file.input.dataset.get()) != 1 || bands.masked || bands.signed_bytes ||
      bands.type == GDT_Int64 || bands.type == GDT_UInt64 || bands.scale != 1 || offset != 0 ||
      file.place.axis_metres || file.place.axes_in_degrees || (*file.place.transform)[5] > 0)
    return std::nullopt;
  return RawBand{is_text ? "" : GDALGetDataTypeName(bands.type), bands.nodata};
}

class Survey {
 public:
  explicit Survey(const OpenOptions& how) : how_(how) {}

  Surveyed of(const std::string& path, const Progress& keep_going) try {
    const GdalLog log;
    const auto quick = without_listing_folder(path);
    RasterFile file =
        open_raster_file(path, {how_.options, how_.north, true, how_.warnings, keep_going});
    if (!file.place.transform || !(std::abs(steps_of(*file.place.transform).determinant()) > 0)) {
      throw InputError(fmt::format("{} does not say where it lies, which a tile must.", path));
    }
    GDALDatasetH dataset = file.input.dataset.get();
    const double offset = file.heights().offset;
    Surveyed found{.tile = {.path = path,
                            .area = whole(file.place.size),
                            .transform = *file.place.transform,
                            .scale = file.bands.scale,
                            .stamp = stamp_of(file),
                            .files = file.survey.files,
                            .raw = raw_band_of(file, offset)},
                   .place = {.axis_metres = file.place.axis_metres,
                             .axes_in_degrees = file.place.axes_in_degrees},
                   .crs = kept(how_.options.crs ? "" : crs_in(file)),
                   .units = file.survey.units,
                   .downward = file.survey.downward,
                   .is_a_result = written_by_clino(dataset)};
    const GdalSource source(std::move(file), 0, {}, how_.warnings);
    found.tile.layout = source.layout();
    found.tile.offset = offset + found.tile.scale * source.base();
    log.require_no_hidden_failure();
    log.pass_warnings_to(how_.warnings, path);
    return found;
  } catch (const InputError& error) {
    return {.tile = {.files = {is_remote(path) ? InputFile{remote_file_in(path)}
                                               : input_file(file_on_disk(path))}},
            .failure = error.what()};
  }

 private:
  // Interns a CRS string, so that tiles with the same text share one copy.
  const std::string* kept(std::string crs) {
    const std::scoped_lock lock(mutex_);
    return &*spellings_.insert(std::move(crs)).first;
  }

  const OpenOptions& how_;
  std::mutex mutex_;
  std::set<std::string> spellings_;
};

std::optional<double> metres_of(const std::vector<StatedUnit>& units) {
  if (units.empty()) return std::nullopt;
  const auto named = parse_length_unit(units.front().band);
  return named ? named->metres * named->per_value : units.front().vertical_metres;
}

[[noreturn]] void refuse_pair(const std::string& one, const Tile& other, const char* reason) {
  throw InputError(fmt::format("{} and {} {}.", one, other.path, reason));
}

// Checks what all tiles must agree on, whatever their grid: whether they have a CRS, whether they
// hold heights or depths, and their units.
class TileCompatibility {
 public:
  TileCompatibility(const Surveyed& first, const InputOptions& options)
      : first_(first.tile.path),
        has_crs_(!first.crs->empty()),
        downward_(first.downward),
        axis_metres_(first.place.axis_metres),
        options_(options) {}

  void require(const Surveyed& found) {
    const Tile& tile = found.tile;
    if (found.crs->empty() == has_crs_)
      refuse_pair(first_, tile, "do not both have a CRS; give --crs");
    if (found.downward != downward_)
      refuse_pair(first_, tile, "hold heights and depths; convert them to one");
    if (!has_crs_ && !same_length(found.place.axis_metres.value_or(1), axis_metres_.value_or(1)))
      refuse_pair(first_, tile, "have axes in different units; give --crs");

    const auto metres = metres_of(found.units);
    if (!metres && !found.units.empty() && !options_.z_unit)
      refuse_unknown_unit(tile.path, found.units.front().band);
    if (units.empty()) {
      units = found.units;
      unit_giver_ = tile.path;
    } else if (metres && !options_.z_unit && std::abs(*metres / *metres_of(units) - 1) > 1e-5) {
      refuse_pair(unit_giver_, tile,
                  "have heights in different units; convert them, or give --z-unit if they are "
                  "mislabelled");
    }
  }

  std::vector<StatedUnit> units;

 private:
  std::string first_;
  bool has_crs_;
  bool downward_;
  std::optional<double> axis_metres_;
  const InputOptions& options_;
  std::string unit_giver_;
};

// Places tiles on the grid that the first tile defines.
class GridFitter {
 public:
  explicit GridFitter(const Surveyed& first)
      : first_(first.tile), crs_(*first.crs), same_crs_{{first.crs, true}} {}

  bool has_same_crs(const Surveyed& found) {
    if (!same_crs_.contains(found.crs)) same_crs_[found.crs] = same_crs(*found.crs, crs_);
    return same_crs_[found.crs];
  }

  // Returns a clause for a message that says how the tile differs from this grid. It is empty if
  // the tile has this grid's CRS and cell size.
  std::string difference(const Surveyed& found) {
    const Tile& tile = found.tile;
    const double drift = (to_cells() * steps_of(tile.transform) - Matrix{1, 0, 0, 1}).norm() *
                         static_cast<double>(std::max(tile.area.width, tile.area.height));
    if (has_same_crs(found) && drift <= grid_tolerance) return "";
    return fmt::format("{} and {} {}", first_.path, tile.path,
                       has_same_crs(found) ? "have different cell sizes" : "are in different CRSs");
  }

  [[nodiscard]] Tile fitted(Tile tile) const {
    const Matrix corner = to_cells() * Matrix{tile.transform[0] - first_.transform[0], 0,
                                              tile.transform[3] - first_.transform[3], 0};
    for (const double cells : {corner.a, corner.c}) {
      if (!(std::abs(cells - std::round(cells)) <= grid_tolerance)) {
        refuse_pair(first_.path, tile,
                    "are not on one grid, but part of a cell apart; align them with gdalwarp -tap");
      }
      if (std::abs(cells) > 1e9) refuse_pair(first_.path, tile, "are over a billion cells apart");
    }
    tile.area = tile.area.moved(std::llround(corner.a), std::llround(corner.c));
    tile.offset = (tile.offset - first_.offset) / first_.scale;
    tile.scale /= first_.scale;
    return tile;
  }

 private:
  [[nodiscard]] Matrix to_cells() const { return steps_of(first_.transform).inverse(); }

  Tile first_;
  const std::string& crs_;
  std::map<const std::string*, bool> same_crs_;
};

// Removes earlier outputs of clino's from the list of tiles, unless every tile is such an output.
void leave_out_results(std::vector<Surveyed>& all, const Input& input, Warnings& warnings) {
  const auto is_heights = [](const Surveyed& one) { return !one.is_a_result; };
  if (std::ranges::none_of(all, is_heights)) return;
  std::erase_if(all, [&](const Surveyed& one) {
    if (one.is_a_result && std::ranges::count(input.paths(), one.tile.path) > 0) {
      warnings.add(fmt::format("{} is a result of clino's and not a DEM, so it is left out.",
                               one.tile.path));
    }
    return one.is_a_result;
  });
}

// Throws InputError if two files found by searching cover the same ground. A download's masks,
// counts and hillshades have the same extent as its DEM. If they were treated as tiles, the last of
// them would be taken for the heights.
void refuse_coincident_rasters(const std::vector<Surveyed>& all) {
  std::vector<std::pair<Box, const Surveyed*>> found;
  for (const Surveyed& one : all) {
    if (!one.was_searched_for || !one.failure.empty()) continue;
    const Tile& tile = one.tile;
    found.emplace_back(bounds_of({map_point(tile.transform, 0, 0),
                                  map_point(tile.transform, static_cast<double>(tile.area.width),
                                            static_cast<double>(tile.area.height))}),
                       &one);
  }
  std::ranges::stable_sort(found, {}, [](const auto& one) { return one.first.west; });
  for (auto one = found.begin(); one != found.end(); ++one) {
    const Box& box = one->first;
    const double slack = 0.02 * std::min(box.east - box.west, box.north - box.south);
    for (auto other = one + 1; other != found.end() && other->first.west <= box.west + slack;
         ++other) {
      const Box& theirs = other->first;
      if (one->second->crs == other->second->crs &&
          std::max({std::abs(theirs.east - box.east), std::abs(theirs.south - box.south),
                    std::abs(theirs.north - box.north)}) <= slack)
        refuse_pair(
            one->second->tile.path, other->second->tile,
            "cover the same ground, so not both are tiles; name the files that hold the heights");
    }
  }
}

// Moves the tiles so that their bounding box starts at (0, 0), and returns the box's georeference.
Georeference bound(std::vector<Tile>& tiles) {
  const auto least = [&](auto key) -> const Tile& {
    return *std::min_element(tiles.begin(), tiles.end(), [&](const Tile& a, const Tile& b) {
      return key(a.area) < key(b.area);
    });
  };
  const Tile& leftmost = least([](const Rect& area) { return area.x; });
  const Tile& topmost = least([](const Rect& area) { return area.y; });
  const Index left = leftmost.area.x;
  const Index top = topmost.area.y;
  // The origin comes from the leftmost and topmost tiles, so that no rounding error is added to
  // their coordinates.
  GeoTransform transform = tiles.front().transform;
  transform[0] = map_point(leftmost.transform, 0, static_cast<double>(top - leftmost.area.y)).x;
  transform[3] = map_point(topmost.transform, static_cast<double>(left - topmost.area.x), 0).y;
  Size size;
  for (Tile& tile : tiles) {
    tile.area = tile.area.moved(-left, -top);
    size = {std::max(size.width, tile.area.right()), std::max(size.height, tile.area.bottom())};
  }
  return {size, transform};
}

}  // namespace

std::vector<TileSet> survey_tiles(const Input& input, const OpenOptions& how) {
  register_drivers();
  std::vector<InputFile> files;
  const std::vector<ListedTile> paths = list_tiles(input, how, files);
  std::vector<Surveyed> all(paths.size());
  Survey survey(how);
  for_each_item(
      std::ssize(paths), std::min(how.threads, 32),
      [&]() -> Worker {
        return [&](Index k, const Progress& keep_going) {
          all[k] = survey.of(paths[k].path, keep_going);
          all[k].was_searched_for = paths[k].was_searched_for;
        };
      },
      as_opening_step(how.keep_going));

  std::vector<std::string> unopened;

  std::optional<TileCompatibility> agreement;
  std::vector<GridFitter> fittings;
  std::vector<TileSet> sets;
  leave_out_results(all, input, how.warnings);
  refuse_coincident_rasters(all);
  for (Surveyed& found : all) {
    files.insert(files.end(), found.tile.files.begin(), found.tile.files.end());
    if (!found.failure.empty()) {
      unopened.push_back(found.failure);
      continue;
    }
    if (!agreement) agreement.emplace(found, how.options);
    agreement->require(found);
    std::size_t grid = 0;
    while (grid < sets.size() && !fittings[grid].difference(found).empty()) ++grid;
    if (grid == sets.size()) {
      sets.push_back(
          {.name = name_of(input),
           .place = found.place,
           .heights = {.scale = found.tile.scale,
                       .downward = found.downward,
                       .offset = found.tile.offset},
           .difference_from_first_grid = grid > 0 ? fittings.front().difference(found) : "",
           .has_another_crs = grid > 0 && !fittings.front().has_same_crs(found)});
      sets.back().place.crs = *found.crs;
      fittings.emplace_back(found);
    }
    TileSet& set = sets[grid];
    const Tile& tile = set.tiles.emplace_back(fittings[grid].fitted(std::move(found.tile)));
    set.is_double = set.is_double || tile.layout.is_double || tile.scale != 1 || tile.offset != 0;
  }
  if (!agreement) throw InputError(unopened.front());
  for (TileSet& set : sets) {
    set.heights.units = agreement->units;
    const Georeference box = bound(set.tiles);
    set.place.size = box.size;
    set.place.transform = box.transform;
  }
  sets.front().files = std::move(files);
  sets.front().unopened = std::move(unopened);
  return sets;
}

Dem resolve_dem(const TileSet& set, const OpenOptions& how) {
  register_drivers();
  const GdalLog log;
  Dem dem = resolve_dem(set.name, set.place, set.heights, how);
  log.pass_warnings_to(how.warnings, set.name);
  return dem;
}

}  // namespace clino
