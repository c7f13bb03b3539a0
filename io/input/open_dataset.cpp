#include "io/input/open_dataset.hpp"

#include <cpl_vsi.h>

#include <filesystem>

#include <utility>
#include "clino/errors.hpp"
#include "core/text.hpp"
#include "gdal/session.hpp"
#include "io/input/text_dataset.hpp"

namespace clino {
namespace {

std::string identified_driver(const std::string& path) {
  const GdalLog unheard;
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

std::string only_raster_in(const std::string& path, const std::string& archive) {
  std::vector<std::string> rasters;
  std::vector<std::string> texts;  // a README is one too, so they count only if nothing else does
  for (const std::string& entry : take_strings(VSIReadDirRecursive(archive.c_str()))) {
    const std::string inside = fmt::format("{}/{}", archive, entry);
    if (entry.ends_with('/') || entry.starts_with("__MACOSX") ||
        is_one_of(extension_of(entry), {"ovr", "msk", "aux", "xml", "hdr", "prj", "pdf", "jpg"})) {
      continue;
    }
    const std::string driver = identified_driver(inside);
    if (!driver.empty()) {
      rasters.push_back(inside);
    } else if (is_text_grid(inside, driver)) {
      (extension_of(entry) == "txt" ? texts : rasters).push_back(inside);
    }
  }
  if (rasters.empty()) rasters = std::move(texts);
  if (rasters.empty()) throw InputError(fmt::format("{} is damaged or holds no raster.", path));
  if (rasters.size() > 1) {
    throw InputError(
        fmt::format("{} holds several rasters; name one of {}.", path, joined(rasters)));
  }
  return rasters.front();
}

std::string unpacked(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension == "zip") return only_raster_in(path, "/vsizip/" + path);
  if (is_one_of(extension, {"tar", "tgz"}) || lowercase(path).ends_with(".tar.gz")) {
    return only_raster_in(path, "/vsitar/" + path);
  }
  return extension == "gz" && !path.starts_with("/vsigzip/") ? "/vsigzip/" + path : path;
}

}  // namespace

OpenedDataset open_dataset(const std::string& path, Warnings& warnings,
                           const Progress& keep_going) {
  std::string gdal_path = name_for_gdal(path);
  if (const auto remote = mounted_at(gdal_path); remote && !contains(lowercase(path), ".zarr"))
    require_remote_raster(*remote);
  std::string driver = identified_driver(gdal_path);
  std::error_code ignored;
  const bool exists = is_virtual_path(gdal_path) || std::filesystem::exists(path, ignored);
  if (exists && (driver.empty() || is_text_driver(driver))) {
    const std::string packed = std::exchange(gdal_path, unpacked(gdal_path));
    if (gdal_path != packed) driver = identified_driver(gdal_path);
  }
  if (is_text_grid(gdal_path, driver)) return open_text_grid(gdal_path, keep_going);

  const GdalLog log;
  Dataset dataset = open_raster(gdal_path);
  log.require<InputError>(dataset != nullptr, fmt::format("Cannot open {}", path));
  log.pass_warnings_to(warnings, path);
  return {std::move(dataset), gdal_path, {}};
}

// Through a VRT, cells come by way of GDAL's cache, which may hold some that are not yet written.
OpenedDataset borrow(GDALDatasetH dataset) {
  const GdalLog log;
  GDALDriverH vrt = GDALGetDriverByName("VRT");
  Dataset view(vrt != nullptr ? GDALCreateCopy(vrt, "", dataset, FALSE, nullptr, nullptr, nullptr)
                              : nullptr);
  bool good = view != nullptr;
  for (int band = 1; good && band <= GDALGetRasterCount(dataset); ++band) {  // the copy drops these
    good =
        GDALSetRasterUnitType(GDALGetRasterBand(view.get(), band),
                              GDALGetRasterUnitType(GDALGetRasterBand(dataset, band))) == CE_None;
  }
  log.require<InputError>(good, "Cannot read the dataset through GDAL's VRT driver");
  return {std::move(view), "", take_strings(GDALGetFileList(dataset))};
}

}  // namespace clino
