#include "io/input/bands.hpp"

#include <cpl_vsi.h>

#include <cmath>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "gdal/quirks/quirks.hpp"
#include "io/tiff/vsi_storage.hpp"

namespace clino {
namespace {

// Recent GDAL versions read a nodata tag of "-nan" as 0, which would turn sea level into voids.
bool nodata_tag_is_nan(GDALDatasetH dataset) {
  const std::string path = GDALGetDescription(dataset);
  VsiFile file(driver_of(dataset) == "GTiff" ? VSIFOpenL(path.c_str(), "rb") : nullptr);
  if (!file) return false;
  VsiStorage storage(std::move(file));
  const TiffFile tiff(storage, path, "rD");
  const TIFFField* field = TIFFFindField(tiff.get(), TIFFTAG_GDAL_NODATA, TIFF_ANY);
  if (field == nullptr) return false;
  const char* text = nullptr;
  std::uint32_t length = 0;
  const int found = TIFFFieldPassCount(field) != 0
                        ? TIFFGetField(tiff.get(), TIFFTAG_GDAL_NODATA, &length, &text)
                        : TIFFGetField(tiff.get(), TIFFTAG_GDAL_NODATA, &text);
  return found == 1 && contains(lowercase(text_of(text)), "nan");
}

std::optional<Int128> nodata_of_64_bits(GDALRasterBandH band) {
  int has = 0;
  Int128 value = 0;
  if (GDALGetRasterDataType(band) == GDT_Int64) value = GDALGetRasterNoDataValueAsInt64(band, &has);
  if (GDALGetRasterDataType(band) == GDT_UInt64)
    value = GDALGetRasterNoDataValueAsUInt64(band, &has);
  return has != 0 ? std::optional(value) : std::nullopt;
}

std::optional<double> nodata_of(GDALDatasetH dataset, GDALRasterBandH band) {
  if (const auto exact = nodata_of_64_bits(band)) return static_cast<double>(*exact);
  int has = 0;
  const double value = GDALGetRasterNoDataValue(band, &has);
  if (has == 0 || (value == 0 && nodata_tag_is_nan(dataset))) return std::nullopt;
  return value;
}

[[noreturn]] void refuse_bandless(const std::string& path, GDALDatasetH dataset) {
  const std::vector<std::string> names = subdatasets_of(dataset);
  if (names.empty()) throw InputError(fmt::format("{} has no raster band.", path));
  throw InputError(
      fmt::format("{} holds subdatasets; give one as the input: {}.", path, joined(names)));
}

void check_choice(const std::string& path, GDALDatasetH dataset, const InputOptions& options) {
  const int count = GDALGetRasterCount(dataset);
  if (count == 0) refuse_bandless(path, dataset);
  const bool is_image = (count == 3 || count == 4) &&
                        GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)) == GDT_Byte;
  if (options.rgb && !is_image) {
    throw InputError(
        fmt::format("{} is not a three- or four-band Byte image; leave out --rgb.", path), "rgb");
  }
  if (is_image && !options.rgb && !options.band) {
    throw InputError(
        fmt::format("{} is a colour image; give --rgb terrarium or --rgb mapbox if it packs "
                    "heights, or --band if one band holds them.",
                    path),
        "rgb");
  }
  if (options.band.value_or(1) > count) {
    throw InputError(fmt::format("{} has {}{}, so --band {} names none.", path, count,
                                 count == 1 ? " band" : " bands", options.band.value_or(1)),
                     "band");
  }
}

}  // namespace

void require_usable_scale(const std::string& path, double scale) {
  if (!std::isfinite(scale) || scale == 0) {
    throw InputError(
        fmt::format("{} has a band scale of {}, which leaves no heights.", path, scale));
  }
}

Bands choose_bands(const std::string& path, GDALDatasetH dataset, const InputOptions& options) {
  check_choice(path, dataset, options);
  Bands bands;
  bands.heights = options.band.value_or(1);
  GDALRasterBandH band = GDALGetRasterBand(dataset, bands.heights);
  bands.type = GDALGetRasterDataType(band);
  if (GDALDataTypeIsComplex(bands.type) != 0) {
    throw InputError(fmt::format("{} holds complex numbers, which are not heights.", path));
  }
  bands.signed_bytes = has_signed_bytes(band);
  bands.nodata = nodata_of(dataset, band);
  bands.scale = GDALGetRasterScale(band, nullptr);
  if (options.rgb) {
    bands.rgb = true;
    bands.scale = options.rgb == Rgb::terrarium ? 1.0 / 256 : 0.1;
    bands.rgb_offset = options.rgb == Rgb::terrarium ? -32768 : -10000;
    if (bands.nodata) {  // a colour is void only if all three bands are nodata
      const double green = nodata_of(dataset, GDALGetRasterBand(dataset, 2)).value_or(NAN);
      const double blue = nodata_of(dataset, GDALGetRasterBand(dataset, 3)).value_or(NAN);
      bands.nodata = (*bands.nodata * 256 + green) * 256 + blue;
    } else if (!options.trust_heights) {
      // Black decodes to at least 10 km below sea level, and web tiles are padded with it.
      bands.nodata = 0;
    }
  }
  require_usable_scale(path, bands.scale);
  if (options.nodata) {
    bands.nodata_given = true;
    bands.nodata = options.nodata;
    if (options.rgb) {  // the user gives a height, so convert it to its 24-bit code
      bands.nodata = std::round((*options.nodata - bands.rgb_offset) / bands.scale);
    }
  }

  if (!bands.nodata_given) bands.integer_nodata = nodata_of_64_bits(band);
  if (const double value = bands.nodata.value_or(NAN);
      !bands.integer_nodata && std::abs(value) < 0x1p65 && value == std::floor(value)) {
    bands.integer_nodata = static_cast<Int128>(value);
  }

  // Look for an alpha band directly. GDAL's mask uses one only if it has an integer type and there
  // is no nodata value.
  const int last = GDALGetRasterCount(dataset);
  if (last != bands.heights &&
      GDALGetRasterColorInterpretation(GDALGetRasterBand(dataset, last)) == GCI_AlphaBand) {
    bands.alpha = last;
  }
  const int flags = GDALGetMaskFlags(band);
  bands.masked = flags != GMF_ALL_VALID && flags != GMF_NODATA && (flags & GMF_ALPHA) == 0;
  // GDAL silently ignores a mask file that it cannot read.
  if (VSIStatBufL status; !bands.masked && bands.alpha == 0 && !is_virtual_path(path) &&
                          !contains(path, "://") &&
                          VSIStatExL((path + ".msk").c_str(), &status, VSI_STAT_EXISTS_FLAG) == 0 &&
                          !open_raster(path + ".msk")) {
    throw InputError(fmt::format("Cannot read the mask {}.msk; mend or remove it.", path));
  }
  return bands;
}

void warn_of_other_bands(const std::string& path, GDALDatasetH dataset, const Bands& bands,
                         const InputOptions& options, Warnings& warnings) {
  const int count = GDALGetRasterCount(dataset) - (bands.alpha != 0 ? 1 : 0);
  const auto names_heights = [&](int band) {
    const std::string name =
        lowercase(text_of(GDALGetDescription(GDALGetRasterBand(dataset, band))));
    return is_one_of(name, {"elevation", "height", "dem", "dtm", "dsm", "z", "depth"});
  };
  if (count < 2 || options.band || options.rgb || (names_heights(1) && !names_heights(2))) return;
  warnings.add(
      fmt::format("{} has {} bands, and the first is taken for the heights; --band names another.",
                  path, count));
}

}  // namespace clino
