#include "io/tiles/vrt_tiles.hpp"

#include <filesystem>

#include "clino/errors.hpp"
#include "core/pipeline/task.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "io/input/survey.hpp"
#include "io/input/vrt_sources.hpp"

namespace clino {
namespace {

// A VRT stores its nodata value as text, and may round it to the band's type. So any two values
// beyond height_limit count as equal.
bool same_nodata(std::optional<double> one, std::optional<double> other) {
  if (!one || !other) return one.has_value() == other.has_value();
  return (std::isnan(*one) && std::isnan(*other)) || *one == *other ||
         (std::abs(*one) > height_limit && std::abs(*other) > height_limit);
}

bool has_gaps(const std::vector<VrtInput>& inputs, Size size) {
  std::vector<Rect> gaps{whole(size)};
  for (const VrtInput& input : inputs) gaps = without(gaps, *input.copied_to);
  return !gaps.empty();
}

// Moves the tiles to their positions in the VRT. Returns false unless reading the tiles directly
// gives the same cells as reading the VRT.
bool fit_to(GDALDatasetH vrt, const std::vector<VrtInput>& inputs, TileSet& set) {
  GDALRasterBandH band = GDALGetRasterBand(vrt, 1);
  const GDALDataType type = GDALGetRasterDataType(band);
  const bool holds_text = type == GDT_Int32 || type == GDT_Float32 || type == GDT_Float64;
  const Size size = raster_size(vrt);
  int has_nodata = 0;
  const double value = GDALGetRasterNoDataValue(band, &has_nodata);
  const auto nodata = has_nodata != 0 ? std::optional(value) : std::nullopt;
  if (set.tiles.size() != inputs.size() || (!nodata && has_gaps(inputs, size))) return false;
  for (std::size_t k = 0; k < inputs.size(); ++k) {
    Tile& tile = set.tiles[k];
    const VrtInput& input = inputs[k];
    const Rect& place = *input.copied_to;
    const bool is_text = tile.raw && tile.raw->type.empty();
    if (tile.path != input.name || !tile.raw || tile.area.size() != place.size() ||
        intersection(place, whole(size)) != place || !same_nodata(tile.raw->nodata, nodata) ||
        !same_nodata(input.skipped, nodata) ||
        !(is_text ? holds_text : tile.raw->type == GDALGetDataTypeName(type)))
      return false;
    tile.area = place;
  }
  set.is_double = GDALGetDataTypeSizeBytes(type) > 2 && type != GDT_Float32;
  return true;
}

}  // namespace

std::optional<TileSet> tiles_of_vrt(const Input& input, const OpenOptions& how) try {
  const InputOptions& options = how.options;
  const std::string path = input.handle() == nullptr ? input.paths().front() : "";
  if (extension_of(path) != "vrt" || options.rgb || options.nodata || options.band.value_or(1) != 1)
    return std::nullopt;
  const GdalLog suppressed;  // any fault is reported when the VRT is opened as a plain raster
  const Dataset vrt = open_raster(path);
  if (!vrt || driver_of(vrt.get()) != "VRT" || GDALGetRasterCount(vrt.get()) != 1)
    return std::nullopt;
  const VrtContents contents = contents_of_vrt(vrt.get(), 1);
  if (!contents.only_copies || contents.inputs.empty()) return std::nullopt;
  std::vector<std::string> names;
  for (const VrtInput& source : contents.inputs) {
    std::error_code absent;
    if (!source.copied_to || !std::filesystem::is_regular_file(source.name, absent))
      return std::nullopt;
    names.push_back(source.name);
  }

  Warnings warnings;
  std::vector<TileSet> sets = survey_tiles(
      names, {options, how.north, how.needs_distances, warnings, how.keep_going, how.threads});
  TileSet& set = sets.front();
  if (!fit_to(vrt.get(), contents.inputs, set)) return std::nullopt;
  OGRSpatialReferenceH crs = crs_of(vrt.get());
  set.name = path;
  set.place = placement_by_gdal(vrt.get()).place;
  if (crs != nullptr) set.place.crs = horizontal_wkt(crs);
  if (const StatedUnit own = stated_unit("", crs); !own.empty())
    set.heights = {{own}, 1, points_down(crs)};
  set.files.push_back(input_file(path));
  if (suppressed.failed() || !suppressed.warnings().empty()) return std::nullopt;
  for (const std::string& warning : warnings.all()) how.warnings.add(warning);
  return std::move(set);
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace clino
