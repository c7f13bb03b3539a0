#include "io/output/driver_copy.hpp"

#include "core/progress.hpp"
#include "core/text.hpp"
#include "core/totals/words.hpp"
#include "gdal/calls.hpp"
#include "geo/matrix.hpp"
#include "io/output/ascii_rows.hpp"
#include "io/output/format_table.hpp"
#include "io/output/mbtiles.hpp"
#include "io/output/netcdf.hpp"
#include "io/output/read_back.hpp"
#include "io/output/zarr.hpp"
#include "io/tiff/skeleton.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

// Drivers that store variables, such as netCDF, take the name and unit only from the band's
// metadata. The Zarr driver fails on a colour table, so that is removed.
bool describe_as_variable(GDALRasterBandH band, const Format& format) {
  const std::string name = text_of(GDALGetDescription(band));
  const auto set = [&](const char* key, const std::string& value) {
    return value.empty() || GDALSetMetadataItem(band, key, value.c_str(), nullptr) == CE_None;
  };
  if (format.driver == "Zarr") return GDALSetRasterColorTable(band, nullptr) == CE_None;
  return set("NETCDF_VARNAME", variable_name_of(name)) && set("long_name", name) &&
         set("units", text_of(GDALGetRasterUnitType(band)));
}

// The KMZ is built in memory and then copied. GDAL mistakes any folder with .kmz in its name for
// the archive, and the scratch folder has such a name.
void write_kmz(const VrtChain& picture, const DriverCopy& copy, const Path& target) {
  const std::string held = fmt::format("/vsimem/clino-{}.kmz", fmt::ptr(&picture));
  const std::unique_ptr<const char, Closer<VSIUnlink>> until_it_is_copied(held.c_str());
  copy(picture.last(), held);
  const GdalLog log;
  log.require<OutputError>(CPLCopyFile(target.c_str(), held.c_str()) == 0, picture.failure());
}

void write_copy(VrtChain& views, const Format& format, const Path& target, const Path& spare,
                const std::string& output, Warnings& warnings, const Progress& keep_going) {
  ProgressRelay relay(as_finishing_step(keep_going));
  CreationOptions options = format.options;
  // write_mbtiles() chooses the zoom level itself, and the driver must not change it.
  if (format.driver == "MBTiles") options.erase("ZOOM_LEVEL_STRATEGY");
  // GDAL's history holds the time, so two runs would differ.
  if (format.driver == "netCDF") options.emplace("WRITE_GDAL_HISTORY", "NO");
  // Rows go from south to north, because GDAL 3.13 reads its own north-to-south files upside down.
  if (GeoTransform transform{}; format.driver == "netCDF") {
    const bool is_south_up =
        GDALGetGeoTransform(views.last(), transform.data()) == CE_None && transform[5] > 0;
    options.emplace("WRITE_BOTTOMUP", is_south_up ? "NO" : "YES");
  }
  const DriverCopy copy = [&](GDALDatasetH source, const Path& path) {
    const GdalLog log;
    // In strict mode, the Zarr driver fails because it cannot store a colour interpretation.
    Dataset made(GDALCreateCopy(GDALGetDriverByName(format.driver.c_str()), path.c_str(), source,
                                format.driver != "Zarr", list_of(as_pairs(options)).List(),
                                ProgressRelay::ask, &relay));
    relay.rethrow();
    log.require<OutputError>(made != nullptr, views.failure());
    for (const std::string& warning : log.warnings()) {
      for (const auto& [key, value] : format.options) {
        if (contains(warning, key))
          throw UsageError(fmt::format("--co {} cannot be honoured ({}).", key, warning), "co");
      }
    }
    log.pass_warnings_to(warnings, output);
    return made;
  };
  const GdalLog log;
  const int bands = GDALGetRasterCount(views.last());
  if (is_one_of(format.driver, {"netCDF", "Zarr"})) {
    views.translate({});
    log.require<OutputError>(describe_as_variable(GDALGetRasterBand(views.last(), 1), format),
                             views.failure());
  }
  if (known_format(format.driver).is_picture) show_in_colour(views);
  if (format.driver == "KMLSUPEROVERLAY") fit_to_kml(views, format);
  if (format.driver == "MBTiles") {
    write_mbtiles(views, format, copy, target, spare, relay);
  } else if (extension_of(target) == "kmz") {
    write_kmz(views, copy, target);
  } else if (format.driver == "netCDF" && bands > 1) {
    options.emplace("FORMAT", "NC4");  // the classic format ends at 2 GiB
    VrtChain first(views.last(), views.failure());
    first.translate({"-b", "1"});
    copy(first.last(), target);
    add_netcdf_variables(target, views.last(), options, format.cells.stored_nodata(),
                         views.failure(), keep_going);
  } else if (format.driver == "Zarr" && bands > 1) {
    // The driver would not name the bands, so each is added as an array of its own.
    for (int band = 1; band <= bands; ++band) {
      VrtChain one(views.last(), views.failure());
      one.translate({"-b", fmt::to_string(band)});
      options["ARRAY_NAME"] =
          variable_name_of(GDALGetDescription(GDALGetRasterBand(views.last(), band)));
      copy(one.last(), target);
      options["APPEND_SUBDATASET"] = "YES";
    }
  } else {
    copy(views.last(), target);
  }
  if (format.driver == "Zarr") describe_zarr_by_cf(target, views.last(), views.failure());
  log.require_no_failure<OutputError>(views.failure());
}

// GDAL writes a grid that is not north-up, or that has creation options.
bool has_own_ascii_rows(GDALDatasetH original, const Format& format) {
  GeoTransform transform{};
  return format.driver == "AAIGrid" && format.options.empty() &&
         GDALGetGeoTransform(original, transform.data()) == CE_None && transform[5] < 0 &&
         transform[2] == 0 && transform[4] == 0;
}

void keep_last_row(VrtChain& views) {
  GDALRasterBandH band = GDALGetRasterBand(views.last(), 1);
  const Size size = raster_size(views.last());
  views.translate(
      {"-srcwin", "0", fmt::to_string(size.height - 1), fmt::to_string(size.width), "1"});
  // GDAL drops the statistics from a part of a raster.
  const GdalLog log;
  log.require<OutputError>(GDALSetMetadata(GDALGetRasterBand(views.last(), 1),
                                           GDALGetMetadata(band, nullptr), nullptr) == CE_None,
                           views.failure());
}

// In netCDF and Zarr, each band of a stack is a variable of its own.
void require_faithful_bands(GDALDatasetH original, const Format& format, const Path& target,
                            const std::string& output, const std::string& failure,
                            Warnings& warnings, const Progress& keep_going) {
  const bool has_variables = is_one_of(format.driver, {"netCDF", "Zarr"});
  for (int band = 1; band <= GDALGetRasterCount(original); ++band) {
    const std::string variable =
        variable_name_of(GDALGetDescription(GDALGetRasterBand(original, band)));
    const GdalLog log;
    const Dataset copy = open_raster(
        !has_variables ? target.string()
                       : fmt::format(R"({}:"{}":{}{})", uppercase(format.driver), target.string(),
                                     format.driver == "Zarr" ? "/" : "", variable));
    log.require<OutputError>(copy != nullptr, failure + ": it does not read back");
    VrtChain ours(original, failure);
    VrtChain theirs(copy.get(), failure);
    ours.translate({"-b", fmt::to_string(band)});
    if (!has_variables) theirs.translate({"-b", fmt::to_string(band)});
    require_faithful_copy(ours.last(), theirs.last(), format, output, warnings, keep_going);
  }
}

std::vector<float> sample_cells(Index count, const Description& description,
                                const CellFormat& cells) {
  std::vector<float> values(count);
  const Index highest = description.categories.empty() ? 254 : std::ssize(description.categories);
  for (Index k = 0; k < count; ++k) {
    const auto whole = static_cast<float>(1 + k % highest);
    values[k] = cells.is_integer() ? whole : rounded_to(whole / 7, cells.rounding_step);
  }
  return values;
}

}  // namespace

void copy_with_driver(const Path& geotiff, const Format& format, const Path& target,
                      const std::string& output, int threads, Warnings& warnings,
                      const Progress& keep_going) {
  const std::string failure = fmt::format("Cannot write {} as {}", output, format.driver);
  const GdalLog log;
  const Dataset original = open_raster(geotiff);
  log.require<OutputError>(original != nullptr, failure);
  VrtChain views(original.get(), failure);
  const bool by_rows = has_own_ascii_rows(original.get(), format);
  if (by_rows) keep_last_row(views);
  write_copy(views, format, target, geotiff.parent_path() / "part.mbtiles", output, warnings,
             keep_going);

  // The copy is read back because a clean close proves nothing: some drivers do not check their
  // writes, or drop what they cannot hold.
  if (GDALGetRasterCount(original.get()) > 1)
    return require_faithful_bands(original.get(), format, target, output, failure, warnings,
                                  keep_going);
  Dataset copy = open_raster(target);
  log.require<OutputError>(copy && GDALGetRasterCount(copy.get()) > 0,
                           failure + ": it does not read back");
  if (const double scale = GDALGetRasterScale(GDALGetRasterBand(copy.get(), 1), nullptr);
      std::abs(scale / format.cells.packing.scale - 1) > 1e-6)
    throw OutputError(
        failure + ", which does not keep the --scale; leave that out, or write a GeoTIFF.",
        "scale");
  require_faithful_copy(by_rows ? views.last() : original.get(), copy.get(), format, output,
                        warnings, keep_going);
  copy.reset();
  if (by_rows) write_all_ascii_rows(original.get(), target, output, threads, keep_going);
}

void rehearse_copy(const Description& description, const Format& format, const Path& folder,
                   const std::string& output) {
  const Size size = description.place.size;
  if (const Index longest = known_format(format.driver).longest_side;
      std::max(size.width, size.height) > longest) {
    throw OutputError(fmt::format("Cannot write {} as {}, which holds at most {} cells a side.",
                                  output, format.driver, longest));
  }
  // TIFFs need no trial, since they hold any raster. The other drivers listed here accept only
  // particular sizes, so they would reject the sample.
  constexpr Size trial_size{16, 16};
  if (size.cells() <= trial_size.cells() ||
      is_one_of(format.driver, {"GTiff", "COG", "SRTMHGT", "DTED", "USGSDEM", "BLX"}))
    return;

  Description trial = description;
  trial.place.size = trial_size;
  trial.late_metadata_bytes = 0;
  for (Description& band : trial.bands) band.late_metadata_bytes = 0;
  if (auto& transform = trial.place.transform) {
    *transform = through(*transform, {std::floor(static_cast<double>(size.width) / 2), 1, 0,
                                      std::floor(static_cast<double>(size.height) / 2), 0, 1});
  }
  const std::string failure = fmt::format("Cannot write {}", output);
  std::error_code ignored_error;
  fs::create_directories(folder / "copy", ignored_error);
  const Path plain = folder / "plain.tif";
  write_skeleton(plain, output, trial, format.cells, {}, trial_size);
  {
    const GdalLog log;
    std::vector<float> cells = sample_cells(trial_size.cells(), description, format.cells);
    Dataset file(GDALOpen(plain.c_str(), GA_Update));
    constexpr int side = trial_size.width;
    const bool written =
        file && GDALRasterIO(GDALGetRasterBand(file.get(), 1), GF_Write, 0, 0, side, side,
                             cells.data(), side, side, GDT_Float32, 0, 0) == CE_None;
    file.reset();
    log.require<OutputError>(written, failure);
  }
  Warnings heard_again_later;
  copy_with_driver(plain, format, folder / "copy" / ("trial." + extension_of(output)), output, 1,
                   heard_again_later, {});
  fs::remove_all(folder, ignored_error);
}

}  // namespace clino
