#include "io/tiles/listing.hpp"

#include <filesystem>

#include <map>
#include <set>

#include "clino/errors.hpp"
#include "core/platform/file_system.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "gdal/session.hpp"
#include "io/input/open_dataset.hpp"
#include "io/input/text_dataset.hpp"
#include "io/input/web_tile.hpp"
#include "io/text/lines.hpp"
#include "io/text/text_grid.hpp"
#include "io/tiles/tile_index.hpp"
#include "io/tiles/tile_outputs.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

bool is_list(const std::string& path) {
  std::error_code ignored;
  return path.starts_with('@') && !fs::exists(path, ignored);
}

// Only local archives are listed here. Listing a remote archive takes several requests, so that
// waits until the archive is opened.
bool is_local_archive(const std::string& path) {
  std::error_code ignored;
  return is_archive(path) && fs::is_regular_file(path, ignored);
}

class TileSearch {
 public:
  TileSearch(const OpenOptions& how, std::vector<InputFile>& lists) : how_(how), lists_(lists) {}

  void add(const std::string& path) {
    if (is_list(path)) return add_list(path.substr(1));
    if (is_tile_index(path)) return add_index(path);
    if (!is_folder_of_tiles(path)) return add_file(path, false);
    const std::size_t before = tiles_.size();
    add_folder(path, 0);
    if (tiles_.size() > before) return;
    throw InputError(has_images_
                         ? fmt::format("{} holds images but no DEM; give --rgb terrarium or --rgb "
                                       "mapbox if they pack heights.",
                                       path)
                         : fmt::format("{} holds no file with a DEM's extension; name the tiles, "
                                       "or give @ and a list of them.",
                                       path),
                     "rgb");
  }

  std::vector<ListedTile> finish() && {
    keep_deepest_zoom();
    if (!skipped_.empty()) {
      how_.warnings.add(
          fmt::format("These are left out, though they may be or hold tiles: {}. Name them as "
                      "inputs if they belong.",
                      joined(skipped_)));
    }
    return std::move(tiles_);
  }

 private:
  struct Entries {
    std::vector<std::string> tiles;
    std::vector<std::string> folders;
    std::vector<std::string> others;
  };

  // Judges by name alone, so that a damaged tile is reported and not mistaken for a stray file. A
  // VRT beside tiles is taken to be an index of them. An image is taken to be a preview, unless
  // --rgb says that images hold the heights.
  bool looks_like_a_tile(const std::string& name) {
    const bool is_image = is_one_of(extension_of(name), {"png", "pngraw", "webp"});
    has_images_ |= is_image;
    const bool is_bare_gzip =
        extension_of(name) == "gz" && extension_of(name.substr(0, name.size() - 3)).empty();
    return has_raster_extension(name) || is_archive(name) || is_bare_gzip ||
           (is_image && how_.options.rgb);
  }

  Entries entries_of(std::string folder) {
    const bool is_local = !is_virtual_path(folder) && !is_remote(folder);
    if (is_local) folder = Path(folder).string();  // with slashes, like the names in it
    if (const std::error_code error = is_local ? why_unreadable(folder, true) : std::error_code())
      throw InputError(fmt::format("Cannot read the folder {}: {}.", folder, reason_for(error)));
    report(how_.keep_going, 0);
    const GdalLog log;
    std::vector<std::string> names = log.with_root_cause(
        [&] { return take_strings(VSIReadDir(name_for_gdal(folder).c_str())); });
    std::ranges::sort(names);
    Entries found;
    for (const std::string& name : names) {
      if (name.starts_with('.') || name == "__MACOSX") continue;
      const std::string path =
          fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", name);
      std::error_code ignored;
      // Asking a server costs a request, so a remote name without an extension is assumed to be a
      // folder.
      if (is_local ? fs::is_directory(path, ignored)
                   : extension_of(name).empty() || name.ends_with('/')) {
        found.folders.push_back(path);
      } else {
        (looks_like_a_tile(name) ? found.tiles : found.others).push_back(path);
      }
    }
    return found;
  }

  // Returns false for a folder that is too deep or has been visited. A symbolic link may lead back
  // to a parent folder.
  bool is_new_folder(const std::string& folder, int depth) {
    constexpr int deepest = 16;
    // A server could make up folders without end.
    if (depth > deepest && is_remote(folder))
      throw InputError(fmt::format("{} lies over {} folders deep; name the tiles' own folder.",
                                   folder, deepest));
    std::error_code is_not_on_disk;
    const Path real = canonical_path(folder, is_not_on_disk);
    return depth <= deepest && (is_not_on_disk || seen_.insert(real).second);
  }

  void add_folder(const std::string& folder, int depth) {
    if (!is_new_folder(folder, depth)) return;
    const Entries entries = entries_of(folder);
    const std::size_t before = tiles_.size();
    for (const std::string& path : entries.tiles) add_file(path, true, true);
    const bool has_own = tiles_.size() > before;
    for (const std::string& inner : entries.folders) {
      const bool is_raster = !is_remote(inner) && !is_folder_of_tiles(inner + "/");
      if (has_own) {
        if (is_raster || is_remote(inner) || holds_heights(inner, depth + 1))
          skipped_.push_back(inner + "/");
      } else if (is_raster) {
        tiles_.push_back({inner, true});
      } else {
        add_folder(inner, depth + 1);
      }
    }
    for (const std::string& path : entries.others) {
      const bool is_index_or_preview = is_one_of(extension_of(path), {"vrt", "png", "webp", "bmp"});
      if (!is_remote(path) && !is_side_file(path) && !is_index_or_preview && is_raster_file(path))
        skipped_.push_back(path);
    }
  }

  // Whether the folder may hold DEM tiles. A folder of clino's results does not count; such a
  // folder often lies beside the tiles that the results were made from.
  bool holds_heights(const std::string& folder, int depth) try {
    if (!is_new_folder(folder, depth)) return false;
    const Entries entries = entries_of(folder);
    if (entries.tiles.empty())
      return std::ranges::any_of(entries.folders, [&](const std::string& inner) {
        return holds_heights(inner, depth + 1);
      });
    const GdalLog suppressed;
    const Dataset first = open_raster(entries.tiles.front());
    return !first || !written_by_clino(first.get());
  } catch (const InputError&) {
    return true;  // an unreadable folder might hold heights
  }

  // Adds a file, or each raster in a local archive. An archive with only one raster is listed by
  // the archive's path, so that the output is named after the archive.
  void add_file(const std::string& path, bool was_searched_for, bool is_in_folder = false) try {
    const std::vector<std::string> rasters =
        is_local_archive(path) ? rasters_in_archive(path, how_.keep_going) : std::vector{path};
    if (rasters.empty() && is_in_folder) return skipped_.push_back(path);
    if (rasters.size() <= 1) return tiles_.push_back({path, was_searched_for});
    for (const std::string& raster : rasters) tiles_.push_back({raster, true});
  } catch (const InputError&) {
    tiles_.push_back({path, was_searched_for});  // the error is reported when the tile is opened
  }

  void add_index(const std::string& path) {
    const TileIndex index = read_tile_index(path, how_.keep_going);
    for (const std::string& file : index.files) lists_.push_back(input_file(file));
    for (const std::string& tile : index.tiles) add_file(tile, false);
  }

  void add_list(const Path& list) {
    lists_.push_back(input_file(list));
    const std::string name = list;
    if (const std::error_code error = why_unreadable(name, false))
      throw InputError(fmt::format("The list {} cannot be read: {}.", name, reason_for(error)));
    const std::string text = as_utf8(contents_of(name, how_.keep_going), name);
    const std::size_t before = tiles_.size();
    for (Lines lines(text, name, how_.keep_going); lines.next();) {
      if (trimmed(lines.text()).starts_with('#')) continue;
      const std::string path(unquoted(lines.text()));  // Explorer's "Copy as path" adds quotes
      const Path beside = list.parent_path() / path;
      const std::string found = !status_of(path) && status_of(beside) ? beside.string() : path;
      if (with_valid_utf8(path) != path && !status_of(found))
        lines.fail("this path is not in UTF-8; save the list as UTF-8");
      add_file(found, false);
    }
    if (tiles_.size() == before)
      throw InputError(fmt::format("{} lists no tile; give one path on each line.", name));
  }

  // Keeps only the deepest zoom level of a web map, because the other levels show the same ground.
  void keep_deepest_zoom() {
    if (!how_.options.rgb) return;
    std::map<std::string, int> deepest;  // by root
    const auto found_tile = [](const ListedTile& one) {
      return one.was_searched_for ? web_tile_at(one.path) : std::nullopt;
    };
    for (const ListedTile& one : tiles_) {
      if (const auto tile = found_tile(one))
        deepest[tile->root] = std::max(deepest[tile->root], tile->zoom);
    }
    std::set<std::string> coarser;
    std::erase_if(tiles_, [&](const ListedTile& one) {
      const auto tile = found_tile(one);
      if (!tile || tile->zoom == deepest[tile->root]) return false;
      coarser.insert(Path(one.path).parent_path().parent_path().string() + "/");
      return true;
    });
    skipped_.insert(skipped_.end(), coarser.begin(), coarser.end());
  }

  const OpenOptions& how_;
  std::vector<InputFile>& lists_;
  std::vector<ListedTile> tiles_;
  std::vector<std::string> skipped_;
  std::set<Path> seen_;
  bool has_images_ = false;
};

}  // namespace

// Some rasters are themselves folders (Arc/Info grids, Zarr), and those do not count. Asking a
// server costs a request, so a remote folder is recognised by its trailing slash.
bool is_folder_of_tiles(const std::string& path) {
  std::error_code ignored;
  if (is_remote(path)) return path.ends_with('/') && !lowercase(path).ends_with(".zarr/");
  if (!(is_virtual_path(path) ? path.ends_with('/') : fs::is_directory(path, ignored)))
    return false;
  register_drivers();
  const GdalLog suppressed;
  return !open_raster(path);
}

bool is_tile_set(const Input& input) {
  const std::vector<std::string>& paths = input.paths();
  if (paths.size() != 1) return paths.size() > 1;
  if (!is_local_archive(paths[0]))
    return is_list(paths[0]) || is_tile_index(paths[0]) || is_folder_of_tiles(paths[0]);
  register_drivers();
  return !is_raster_file(paths[0]) && rasters_in_archive(paths[0], {}).size() > 1;
}

std::vector<ListedTile> list_tiles(const Input& input, const OpenOptions& how,
                                   std::vector<InputFile>& lists) {
  TileSearch search(how, lists);
  for (const std::string& path : input.paths()) search.add(path);
  return std::move(search).finish();
}

}  // namespace clino
