#include "io/tiles/tile_outputs.hpp"

#include <fmt/ranges.h>

#include <deque>

#include "core/platform/file_system.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "gdal/session.hpp"
#include "io/input/open_dataset.hpp"
#include "io/input/web_tile.hpp"
#include "io/publish/side_files.hpp"
#include "io/publish/store.hpp"

namespace clino {
namespace {

// Replaces control characters and invalid UTF-8. XML cannot represent them, so a VRT could not
// refer to a file with one in its name.
std::string fit_for_a_vrt(std::string name) {
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' '; }, '_');
  return with_valid_utf8(name);
}

// Returns the names of the folders in a path, outermost first. An archive counts as a folder, and
// loses its extension.
std::deque<std::string> folders_above(const std::string& path) {
  const std::optional<Address> address = address_of(path);
  std::error_code ignored;
  const Path whole =
      address ? address->key : absolute_path(without_secrets(path), ignored).string();
  std::deque<std::string> folders;
  for (Path outer = whole.lexically_normal().parent_path(); outer.has_relative_path();
       outer = outer.parent_path()) {
    std::string folder = outer.filename();
    std::erase_if(folder, [](char c) { return c == '{' || c == '}'; });
    folders.push_front(is_archive(folder) ? stem_of(folder) : folder);
  }
  return folders;
}

// Whether a file that does not open is a damaged output of clino's. A power cut may leave a new
// file empty or full of zeros, so such files count too.
bool is_damaged_clino_output(const Location& file) {
  constexpr std::size_t enough = 1 << 20;
  const std::string start = start_of(file, enough);
  return start.find_first_not_of('\0') == std::string::npos || contains(start, product_key) ||
         contains(start_of(file.beside(file.filename() + ".aux.xml"), enough), product_key);
}

}  // namespace

std::string extension_for(const std::string& driver) {
  GDALDriverH found = GDALGetDriverByName(driver.c_str());
  const std::string all =
      found != nullptr ? text_of(GDALGetMetadataItem(found, GDAL_DMD_EXTENSIONS, nullptr)) : "";
  return all.empty() ? (uppercase(driver) == "COG" ? ".tif" : ".dat")
                     : fmt::format(".{}", all.substr(0, all.find(' ')));
}

std::string stem_of(const std::string& path) {
  if (const auto tile = has_raster_extension(path) ? std::nullopt : web_tile_at(path))
    return fmt::format("{}_{}_{}", tile->zoom, tile->x, tile->y);
  const std::optional<Address> address = address_of(path);
  Path name = Path(address ? address->key
                           : path.substr(0, is_virtual_path(path) ? path.find('?') : path.npos))
                  .filename();
  if (is_one_of(lowercase(name.extension().string()), {".zip", ".gz"})) name = name.stem();
  return fit_for_a_vrt(name.stem());
}

std::vector<std::string> distinct_stems_of(const std::vector<std::string>& paths) {
  std::vector<std::string> stems(paths.size());
  std::ranges::transform(paths, stems.begin(), stem_of);
  std::map<std::string, std::vector<std::size_t>> namesakes;
  for (std::size_t k = 0; k < stems.size(); ++k) namesakes[stems[k]].push_back(k);
  for (const auto& [stem, group] : namesakes) {
    if (group.size() == 1) continue;
    std::vector<std::deque<std::string>> folders;
    for (const std::size_t k : group) folders.push_back(folders_above(paths[k]));
    const auto all = [&](auto holds) {
      return std::ranges::all_of(folders, [&](auto& own) { return !own.empty() && holds(own); });
    };
    while (all([&](auto& own) { return own.front() == folders[0].front(); }))
      for (auto& own : folders) own.pop_front();
    // A tile with no distinguishing folder is probably a stray copy, so the stems are left equal.
    if (!all([](auto&) { return true; })) continue;
    while (all([&](auto& own) { return own.size() > 1 && own.back() == folders[0].back(); }))
      for (auto& own : folders) own.pop_back();
    for (std::size_t k = 0; k < group.size(); ++k)
      stems[group[k]] = fit_for_a_vrt(fmt::format("{}_{}", fmt::join(folders[k], "_"), stem));
  }
  return stems;
}

bool written_by_clino(GDALDatasetH dataset) {
  return std::ranges::any_of(metadata_of(dataset),
                             [](const auto& item) { return item.first.ends_with(product_key); });
}

std::optional<Metadata> metadata_in(const std::string& path) {
  const GdalLog log;
  const auto quick = without_listing_folder(path);
  // If the network fails, nothing is known of the file, which must then not be replaced.
  const Dataset dataset = log.with_root_cause([&] { return open_raster(path); });
  if (!dataset || GDALGetRasterCount(dataset.get()) == 0) return std::nullopt;
  GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
  const auto [width, height] = raster_size(dataset.get());
  float last = 0;
  if (!read_cells(band, {width - 1, height - 1, 1, 1}, &last, GDT_Float32, 1) || log.failed())
    return std::nullopt;
  return items_of_band(dataset.get(), 1);
}

std::string driver_at(const std::string& path) {
  const GdalLog suppressed;
  const auto quick = without_listing_folder(path);
  const Dataset dataset = open_raster(path);
  return dataset ? driver_of(dataset.get()) : "";
}

OldTile old_tile(const OutputSpec& spec, const OldTile::Expected& expected) {
  const Location file(spec.path);
  const Entry entry = file.store().look(file);
  if (entry.kind != Entry::Kind::file) return {.may_be_replaced = !entry.may_exist()};
  OldTile old{metadata_in(spec.path)};
  if (!old.metadata)
    return {.may_be_replaced = expected.is_listed || is_damaged_clino_output(file)};

  // Most other formats keep their metadata in the .aux.xml, which may be what has been lost.
  const bool is_tiff = is_one_of(spec.driver, {"GTiff", "COG"});
  const Location metadata_file = file.beside(file.filename() + ".aux.xml");
  old.may_be_replaced =
      is_tiff ? old.metadata->contains(record_key) || old.metadata->contains(incomplete_key)
              : old.metadata->contains(product_key) ||
                    (expected.is_listed && !file.store().look(metadata_file).exists());

  std::vector<Location> side_files;
  for (const std::string& name : side_files_written(file.filename(), spec)) {
    if (expected.has_crs || extension_of(name) != "prj") side_files.push_back(file.beside(name));
  }
  if (is_tiff && expected.has_categories) side_files.push_back(metadata_file);
  old.is_whole = std::ranges::all_of(file.store().look_at(side_files), &Entry::exists);
  return old;
}

}  // namespace clino
