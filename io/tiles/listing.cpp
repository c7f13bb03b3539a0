#include "io/tiles/listing.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "gdal/session.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

bool is_list(const std::string& path) {
  std::error_code ignored;
  return path.starts_with('@') && !fs::exists(path, ignored);
}

// Some rasters are folders: Arc/Info grids, Zarr. Asking a server costs a request, so a remote
// folder is known by its last slash.
bool is_folder_of_tiles(const std::string& path) {
  std::error_code ignored;
  if (is_remote(path)) return path.ends_with('/') && !lowercase(path).ends_with(".zarr/");
  if (!(is_virtual_path(path) ? path.ends_with('/') : fs::is_directory(path, ignored)))
    return false;
  register_drivers();
  const GdalLog unheard;
  return !open_raster(path);
}

// By name alone, so that a damaged tile is reported and not taken for a stray file. A VRT beside
// tiles is an index of them, and an image a preview, unless heights are packed in images.
bool looks_like_a_tile(std::string name, const InputOptions& options) {
  if (name.starts_with('.')) return false;
  if (is_one_of(extension_of(name), {"gz", "zip"})) {
    name.resize(name.rfind('.'));
    if (extension_of(name).empty()) return true;
  }
  const std::string extension = extension_of(name);
  return is_one_of(extension,
                   {"tif", "tiff", "hgt", "dt0", "dt1", "dt2", "asc", "xyz", "dem", "img", "bil",
                    "flt", "bt", "nc", "jp2", "sdat", "grd", "ter", "bag"}) ||
         (options.rgb && is_one_of(extension, {"png", "webp"}));
}

void add_folder(const std::string& folder, const InputOptions& options,
                std::vector<std::string>& paths) {
  if (!is_virtual_path(folder) && !is_remote(folder) &&
      faccessat(AT_FDCWD, folder.c_str(), R_OK | X_OK, AT_EACCESS) != 0) {
    throw InputError(fmt::format("Cannot read the folder {}: {}.", folder,
                                 lowercase(std::generic_category().message(errno))));
  }
  const GdalLog unheard;
  std::vector<std::string> names = take_strings(VSIReadDir(name_for_gdal(folder).c_str()));
  std::erase_if(names, [&](const std::string& name) { return !looks_like_a_tile(name, options); });
  if (names.empty()) {
    throw InputError(fmt::format(
        "{} {}holds no file with a DEM's extension; name the tiles, or give @ and a list of them.",
        folder, is_remote(folder) ? "cannot be listed, or " : ""));
  }
  std::sort(names.begin(), names.end());
  for (const std::string& name : names)
    paths.push_back(fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", name));
}

void add_list(const fs::path& list, std::vector<std::string>& paths) {
  std::ifstream lines(list);
  const std::size_t before = paths.size();
  for (std::string line; std::getline(lines, line);) {
    const std::string path(trimmed(line.substr(line.starts_with("\xEF\xBB\xBF") ? 3 : 0)));
    if (path.empty() || path.starts_with('#')) continue;
    std::error_code ignored;
    const fs::path beside = list.parent_path() / path;
    paths.push_back(!fs::exists(path, ignored) && fs::exists(beside, ignored) ? beside.string()
                                                                              : path);
  }
  if (lines.bad() || paths.size() == before) {
    throw InputError(fmt::format("{} cannot be read, or lists no tile; give one path on each line.",
                                 list.string()));
  }
}

}  // namespace

bool is_tile_set(const Input& input) {
  const std::vector<std::string>& paths = input.paths();
  return paths.size() > 1 ||
         (paths.size() == 1 && (is_list(paths[0]) || is_folder_of_tiles(paths[0])));
}

std::vector<std::string> tile_paths(const Input& input, const InputOptions& options) {
  std::vector<std::string> paths;
  for (const std::string& path : input.paths()) {
    if (is_list(path)) {
      add_list(path.substr(1), paths);
    } else if (is_folder_of_tiles(path)) {
      add_folder(path, options, paths);
    } else {
      paths.push_back(path);
    }
  }
  return paths;
}

}  // namespace clino
