#include "io/output/format.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "io/output/description.hpp"
#include "io/output/format_table.hpp"
#include "io/output/lossless.hpp"
#include "io/tiff/tiff_options.hpp"

namespace clino {
namespace {

std::string item(GDALDriverH driver, const char* key) {
  return text_of(GDALGetMetadataItem(driver, key, nullptr));
}

bool writes_rasters(GDALDriverH driver) {
  return !item(driver, GDAL_DCAP_RASTER).empty() &&
         !(item(driver, GDAL_DCAP_CREATE) + item(driver, GDAL_DCAP_CREATECOPY)).empty();
}

// Returns the driver for the path's extension, or GTiff if the extension is unknown. The extension
// of a known but unwritable format is refused, since programs that expect that format could not
// open a TIFF.
std::string driver_for_extension(const std::string& path) {
  const std::string extension = extension_of(path);
  if (extension.empty()) return "GTiff";
  for (const KnownFormat& known : known_formats) {
    const std::string driver(known.driver);
    if (has_word(known.extensions, extension) && GDALGetDriverByName(driver.c_str()) != nullptr)
      return driver;
  }
  // These formats are listed here because this GDAL may lack their drivers, or list no extension
  // for them.
  bool is_known = has_word(
      "adf avif bag bip bsq ecw exr fits grb grb2 grib grib2 gri gz h5 hdf hdf5 heic jp2 jxl kea "
      "las "
      "laz mat nc nc4 npy npz parquet pdf pmtiles sid svg tar tpk tpkx txt webp xlsx zarr zip",
      extension);
  for (int k = 0; k < GDALGetDriverCount(); ++k) {
    GDALDriverH driver = GDALGetDriver(k);
    if (!has_word(lowercase(item(driver, GDAL_DMD_EXTENSIONS)), extension)) continue;
    if (writes_rasters(driver)) return GDALGetDriverShortName(driver);
    is_known = true;
  }
  if (!is_known) return "GTiff";
  throw UsageError(
      fmt::format("{} has the extension of a format that this GDAL cannot write as a raster; use "
                  "another, or name one with --format.",
                  path),
      "format");
}

GDALDriverH usable_driver(const std::string& name, const std::string& output, const char* type) {
  GDALDriverH driver = GDALGetDriverByName(name.c_str());
  if (driver == nullptr || !writes_rasters(driver)) {
    throw UsageError(
        fmt::format("--format {} is not a raster format that this GDAL can write.", name),
        "format");
  }
  // Esri's readers assume that a .flt is Float32, whatever its header says.
  const std::string types = known_format(GDALGetDriverShortName(driver)).is_picture ? "Byte"
                            : extension_of(output) == "flt"
                                ? "Float32"
                                : item(driver, GDAL_DMD_CREATIONDATATYPES);

  if (is_one_of(GDALGetDriverShortName(driver), {"VRT", "MEM"}) ||
      !(types.empty() || has_word(types, type) || (type[0] == 'B' && has_word(types, "UInt8")))) {
    throw UsageError(
        fmt::format(
            "{} would be {}, which cannot store {} cells; use another extension or --format "
            "GTiff.{}",
            output, name, type,
            extension_of(output) == "png" ? " For a picture of the result, use --preview." : ""),
        "format");
  }
  return driver;
}

// Some drivers build their list of options on first use, and then warn about data files that GDAL
// lacks. Those warnings are suppressed so that they are not blamed on an option.
bool has_creation_options(GDALDriverH driver) {
  const GdalLog suppressed;
  return !item(driver, GDAL_DMD_CREATIONOPTIONLIST).empty();
}

CreationOptions parsed(const std::vector<std::string>& pairs) {
  CreationOptions options;
  for (const std::string& pair : pairs) {
    const std::size_t equals = pair.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw CreationOptionError(pair, "is not of the form KEY=VALUE.");
    }
    const std::string value = pair.substr(equals + 1);
    const auto [entry, is_new] = options.emplace(key_of(pair), value);
    if (!is_new && entry->second != value)
      throw CreationOptionError(entry->first, "is given two values.");
  }
  return options;
}

}  // namespace

CreationOptionError::CreationOptionError(const std::string& pair, const std::string& reason)
    : UsageError(fmt::format("--co {} {}", pair, reason), "co", ErrorCode::bad_value),
      key_(key_of(pair)) {}

std::string key_of(const std::string& pair) {
  return uppercase(pair.substr(0, pair.find('=')));
}

std::vector<std::string> as_pairs(const CreationOptions& options) {
  std::vector<std::string> pairs;
  for (const auto& [key, value] : options) pairs.push_back(fmt::format("{}={}", key, value));
  return pairs;
}

std::string driver_for(const std::string& path, const OutputOptions& options) {
  register_drivers();
  return options.format.empty() ? driver_for_extension(path) : options.format;
}

Format choose_format(const std::string& output, const std::string& driver_name,
                     const std::vector<std::string>& creation_options, const CellFormat& cells) {
  GDALDriverH driver = usable_driver(driver_name, output, type_name(cells).c_str());
  Format format{.driver = GDALGetDriverShortName(driver),
                .options = parsed(creation_options),
                .cells = cells};

  for (const std::string& pair : as_pairs(format.options)) {
    const bool has_options = has_creation_options(driver);
    const GdalLog log;
    const bool valid =
        has_options && GDALValidateCreationOptions(driver, list_of({pair}).List()) != 0;
    if (!valid || log.failed() || !log.warnings().empty() || pair.starts_with('@') ||
        key_of(pair) == "APPEND_SUBDATASET") {
      throw CreationOptionError(pair, log.sentence("is not an option of " + format.driver, ""));
    }
  }
  if (format.driver == "JPEG" && cells.reduction == Reduction::nearest)
    throw UsageError(fmt::format("{} would be a JPEG, which blurs classes; write a .png.", output),
                     "format");
  keep_lossless(format);
  if (is_one_of(format.driver, {"GTiff", "COG"})) resolve_tiff_options(format);
  return format;
}

}  // namespace clino
