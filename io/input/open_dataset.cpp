#include "io/input/open_dataset.hpp"

#include <cpl_vsi.h>

#include <filesystem>

#include <utility>
#include "clino/errors.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "gdal/session.hpp"
#include "io/input/text_dataset.hpp"

namespace clino {
namespace {

std::string identified_driver(const std::string& path) {
  const GdalLog suppressed;
  GDALDriverH driver = GDALIdentifyDriverEx(path.c_str(), GDAL_OF_RASTER, nullptr, nullptr);
  return driver != nullptr ? GDALGetDriverShortName(driver) : "";
}

bool is_text_grid(std::string path, const std::string& driver) {
  if (!driver.empty()) return is_text_driver(driver);
  VSIStatBufL status;
  if (VSIStatL(path.c_str(), &status) != 0 || VSI_ISDIR(status.st_mode)) return false;
  if (extension_of(path) == "gz") path.resize(path.size() - 3);
  return is_one_of(extension_of(path), {"asc", "xyz", "csv", "tsv", "txt", "dat"});
}

// The /vsizip/ or /vsitar/ path of an archive's contents. Empty if `path` does not name an archive.
std::string archive_vsi_path(const std::string& path) {
  const std::string extension = extension_of(path);
  const bool is_tar = is_one_of(extension, {"tar", "tgz"}) || lowercase(path).ends_with(".tar.gz");
  if (!is_tar && extension != "zip") return "";
  // Braces tell GDAL where an inner archive's name ends.
  const bool is_nested = path.starts_with("/vsizip/") || path.starts_with("/vsitar/");
  return fmt::format("/vsi{}/{}{}{}", is_tar ? "tar" : "zip", is_nested ? "{" : "", path,
                     is_nested ? "}" : "");
}

void add_rasters_in(const std::string& archive, int depth, std::vector<std::string>& rasters,
                    const Progress& keep_going) {
  constexpr int deepest = 4;  // an archive may hold itself
  const std::string folder = archive_vsi_path(archive);
  const GdalLog log;
  std::vector<std::string> entries = take_strings(VSIReadDirRecursive(folder.c_str()));
  if (entries.empty() && depth > 0)
    return rasters.push_back(archive);  // to be reported as a bad tile
  log.require_read(!entries.empty(), fmt::format("{} is empty or damaged", archive));
  std::ranges::sort(entries);
  // A README is a text file too, so text files count only if the archive has no raster.
  std::vector<std::string> texts;
  const std::size_t before = rasters.size();
  for (const std::string& entry : entries) {
    report(keep_going, 0);
    const std::string inside = fmt::format("{}/{}", folder, entry);
    if (entry.ends_with('/') || entry.starts_with("__MACOSX") || is_side_file(entry)) continue;
    if (!archive_vsi_path(entry).empty()) {
      if (depth == deepest)
        throw InputError(
            fmt::format("{} has archives more than {} deep; unpack it first.", archive, deepest));
      add_rasters_in(inside, depth + 1, rasters, keep_going);
    } else if (const std::string driver = identified_driver(inside);
               !driver.empty() || has_raster_extension(entry)) {
      rasters.push_back(inside);
    } else if (is_text_grid(inside, driver)) {
      texts.push_back(inside);
    }
  }
  if (rasters.size() == before && depth == 0) rasters = std::move(texts);
}

std::string unpacked(const std::string& path, const Progress& keep_going) {
  if (!is_archive(path))
    return extension_of(path) == "gz" && !path.starts_with("/vsigzip/") ? "/vsigzip/" + path : path;
  const std::vector<std::string> rasters = rasters_in_archive(path, keep_going);
  if (rasters.empty()) throw InputError(fmt::format("{} holds no raster that GDAL knows.", path));
  if (rasters.size() > 1)
    throw InputError(
        fmt::format("{} holds several rasters; name one of {}.", path, joined(rasters)));
  if (is_archive(rasters.front()))
    throw InputError(fmt::format("{} is empty or damaged.", rasters.front()));
  return rasters.front();
}

}  // namespace

bool is_archive(const std::string& path) {
  return !archive_vsi_path(path).empty();
}

bool has_raster_extension(std::string name) {
  if (extension_of(name) == "gz") name.resize(name.size() - 3);
  return is_one_of(extension_of(name),
                   {"tif", "tiff", "hgt", "dt0", "dt1", "dt2", "asc", "xyz", "dem", "img", "bil",
                    "flt", "bt", "nc", "jp2", "sdat", "grd", "ter", "bag"});
}

bool is_side_file(const std::string& name) {
  return is_one_of(extension_of(name),
                   {"ovr", "msk", "aux", "xml", "hdr", "prj", "pdf", "jpg", "jpeg", "gif", "tfw",
                    "kml", "kmz", "gml", "html", "json", "sgrd", "rdc"});
}

bool is_raster_file(const std::string& path) {
  return !identified_driver(path).empty();
}

std::vector<std::string> rasters_in_archive(const std::string& path, const Progress& keep_going) {
  std::vector<std::string> rasters;
  add_rasters_in(path, 0, rasters, keep_going);
  // Beside a DEM, an image is a preview of it.
  const auto is_image = [](const std::string& one) {
    return is_one_of(extension_of(one), {"png", "webp", "bmp"});
  };
  if (!std::ranges::all_of(rasters, is_image)) std::erase_if(rasters, is_image);
  // An Arc/Info grid is a folder, and GDAL opens each of its files as the whole grid. Keep only its
  // header.
  std::erase_if(rasters, [](const std::string& one) {
    return extension_of(one) == "adf" && !lowercase(one).ends_with("hdr.adf");
  });
  return rasters;
}

OpenedDataset open_dataset(const std::string& path, int threads, Warnings& warnings,
                           const Progress& keep_going) {
  std::string gdal_path = name_for_gdal(path);
  if (const auto remote = mounted_at(gdal_path); remote && !contains(lowercase(path), ".zarr"))
    require_remote_raster(*remote);
  std::string driver = identified_driver(gdal_path);
  std::error_code ignored;
  const bool exists = is_virtual_path(gdal_path) || std::filesystem::exists(path, ignored);
  if (exists && (driver.empty() || is_text_driver(driver))) {
    const std::string packed = std::exchange(gdal_path, unpacked(gdal_path, keep_going));
    if (gdal_path != packed) driver = identified_driver(gdal_path);
  }
  if (is_text_grid(gdal_path, driver)) return open_text_grid(gdal_path, threads, keep_going);

  const GdalLog log;
  Dataset dataset = open_raster(gdal_path);
  log.require_read(dataset != nullptr,
                   fmt::format("Cannot open {}{}", path,
                               driver == "GTiff" ? ", which may be truncated or damaged" : ""));
  log.pass_warnings_to(warnings, path);
  return {std::move(dataset), gdal_path, {}};
}

// A VRT reads through GDAL's block cache, so it sees cells that the caller has not yet flushed.
OpenedDataset wrap_callers_dataset(GDALDatasetH dataset) {
  const GdalLog log;
  GDALDriverH vrt = GDALGetDriverByName("VRT");
  Dataset view(vrt != nullptr ? GDALCreateCopy(vrt, "", dataset, FALSE, nullptr, nullptr, nullptr)
                              : nullptr);
  bool good = view != nullptr;
  // The VRT copy drops the bands' units, so set them again.
  for (int band = 1; good && band <= GDALGetRasterCount(dataset); ++band) {
    good =
        GDALSetRasterUnitType(GDALGetRasterBand(view.get(), band),
                              GDALGetRasterUnitType(GDALGetRasterBand(dataset, band))) == CE_None;
  }
  log.require<InputError>(good, "Cannot read the dataset through GDAL's VRT driver");
  return {std::move(view), "", take_strings(GDALGetFileList(dataset))};
}

}  // namespace clino
