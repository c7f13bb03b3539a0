#include "io/output/driver_copy.hpp"

#include "core/progress.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "io/output/read_back.hpp"

namespace clino {
namespace {

// Drivers of variables, such as netCDF's, take a name and a unit from the band's metadata alone.
Dataset with_variable_names(GDALDatasetH plain) {
  GDALDriverH vrt = GDALGetDriverByName("VRT");
  Dataset view(vrt != nullptr ? GDALCreateCopy(vrt, "", plain, FALSE, nullptr, nullptr, nullptr)
                              : nullptr);
  GDALRasterBandH band = GDALGetRasterBand(plain, 1);
  const std::string name = text_of(GDALGetDescription(band));
  const std::string unit = text_of(GDALGetRasterUnitType(band));
  const auto set = [&](const char* key, const std::string& value) {
    return value.empty() || GDALSetMetadataItem(GDALGetRasterBand(view.get(), 1), key,
                                                value.c_str(), nullptr) == CE_None;
  };
  std::string variable = name;
  std::ranges::replace(variable, ' ', '_');
  return view && set("NETCDF_VARNAME", variable) && set("long_name", name) && set("units", unit)
             ? std::move(view)
             : nullptr;
}

// Down to one that fits a tile.
bool add_zoom_levels(GDALDatasetH tiles, const Format& format, ProgressRelay& relay) {
  const auto [width, height] = raster_size(tiles);
  std::vector<int> factors;
  for (int factor = 2; std::max(width, height) / (factor / 2) > 256; factor *= 2)
    factors.push_back(factor);
  const char* resampling = format.cells.reduction == Reduction::average ? "AVERAGE" : "NEAREST";
  return factors.empty() ||
         GDALBuildOverviews(tiles, resampling, static_cast<int>(factors.size()), factors.data(), 0,
                            nullptr, ProgressRelay::ask, &relay) == CE_None;
}

}  // namespace

void copy_with_driver(const std::filesystem::path& geotiff, const Format& format,
                      const StagedFile& staged, Warnings& warnings, const Progress& keep_going) {
  const std::string failure = fmt::format("Cannot write {} as {}", staged.output(), format.driver);
  const GdalLog opening;
  const Dataset original = open_raster(geotiff);
  {
    const GdalLog log;
    const Dataset named =
        original && format.driver == "netCDF" ? with_variable_names(original.get()) : nullptr;
    opening.require<OutputError>(original && (named || format.driver != "netCDF"), failure);
    ProgressRelay relay(at_its_end(keep_going));
    // Zarr, if strict, fails for want of a colour interpretation.
    Dataset copy(GDALCreateCopy(GDALGetDriverByName(format.driver.c_str()), staged.file().c_str(),
                                named ? named.get() : original.get(), format.driver != "Zarr",
                                list_of(as_pairs(format.options)).List(), ProgressRelay::ask,
                                &relay));
    const bool created =
        copy && (format.driver != "MBTiles" || add_zoom_levels(copy.get(), format, relay));
    copy.reset();
    relay.rethrow();
    log.require<OutputError>(created, failure);
    for (const std::string& warning : log.warnings()) {
      for (const auto& [key, value] : format.options) {
        if (contains(warning, key))
          throw UsageError(fmt::format("--co {} cannot be honoured ({}).", key, warning));
      }
    }
    log.pass_warnings_to(warnings, staged.output());
  }
  // Some drivers do not check their writes, or drop what they cannot hold, and a clean close proves
  // nothing.
  const GdalLog log;
  const Dataset copy = open_raster(staged.file());
  log.require<OutputError>(copy && GDALGetRasterCount(copy.get()) > 0,
                           failure + ": it does not read back");
  if (const double scale = GDALGetRasterScale(GDALGetRasterBand(copy.get(), 1), nullptr);
      std::abs(scale / format.cells.packing.scale - 1) > 1e-6)
    throw OutputError(failure +
                      ", which does not keep the --scale; leave that out, or write a GeoTIFF.");
  require_faithful_copy(original.get(), copy.get(), format, staged.output(), warnings, keep_going);
}

}  // namespace clino
