#include "io/output/picture.hpp"

#include <gdal_utils.h>

#include <bit>

#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/matrix.hpp"

namespace clino {

void VrtChain::translate(std::vector<std::string> flags) {
  flags.insert(flags.end(), {"-of", "VRT"});
  const GdalLog log;
  const std::unique_ptr<GDALTranslateOptions, Closer<GDALTranslateOptionsFree>> options(
      GDALTranslateOptionsNew(list_of(flags).List(), nullptr));
  add(options ? GDALTranslate("", last_, options.get(), nullptr) : nullptr, log);
}

void VrtChain::warp(std::vector<std::string> flags, const Format& format) {
  const auto given = format.options.find("RESAMPLING");
  const std::string resampling = given != format.options.end() ? lowercase(given->second) : "near";
  flags.insert(flags.end(), {"-of", "VRT", "-r", resampling == "nearest" ? "near" : resampling});
  const GdalLog log;
  const std::unique_ptr<GDALWarpAppOptions, Closer<GDALWarpAppOptionsFree>> options(
      GDALWarpAppOptionsNew(list_of(flags).List(), nullptr));
  add(options ? GDALWarp("", nullptr, 1, &last_, options.get(), nullptr) : nullptr, log);
}

void VrtChain::add(GDALDatasetH view, const GdalLog& log) {
  all_.emplace_back(view);
  if (view == nullptr) throw OutputError(log.sentence(failure_, ""));
  last_ = view;
}

void show_in_colour(VrtChain& views) {
  if (GDALGetRasterColorTable(GDALGetRasterBand(views.last(), 1)) != nullptr)
    return views.translate({"-expand", "rgba", "-a_nodata", "none"});
  views.translate({"-b", "1", "-b", "1", "-b", "1", "-b", "mask", "-colorinterp",
                   "red,green,blue,alpha", "-a_nodata", "none"});
}

MapExtent footprint_of(const VrtChain& views) {
  const GdalLog suppressed;
  const Size size = raster_size(views.last());
  GeoTransform transform{};
  OGRSpatialReferenceH crs = crs_of(views.last());
  const CrsTransform to_degrees(
      crs != nullptr && GDALGetGeoTransform(views.last(), transform.data()) == CE_None
          ? OCTNewCoordinateTransformation(crs, parse_crs("EPSG:4326").get())
          : nullptr);
  const auto corner = [&](Index x, Index y) {
    return map_point(transform, static_cast<double>(x), static_cast<double>(y));
  };
  const std::array corners{corner(0, 0), corner(size.width, 0), corner(0, size.height),
                           corner(size.width, size.height)};
  const auto [left, right] = std::ranges::minmax(corners, {}, &MapPoint::x);
  const auto [bottom, top] = std::ranges::minmax(corners, {}, &MapPoint::y);
  MapExtent found{};
  if (!to_degrees ||
      OCTTransformBounds(to_degrees.get(), left.x, bottom.y, right.x, top.y, &found.west,
                         &found.south, &found.east, &found.north, 21) == 0 ||
      !std::isfinite(found.west + found.south + found.east + found.north))
    throw OutputError(views.failure() + ", which needs a CRS on Earth; give --crs.", "crs");

  const double width = found.east - found.west + (found.east < found.west ? 360 : 0);
  // Tiles such as SRTM's overhang 180 degrees by half a cell, which is not worth a second part.
  const double cell = width / static_cast<double>(size.width);
  found.west = std::remainder(found.west + cell, 360) - cell;
  found.east = found.west + std::min(width, 360.0);
  found.west = std::max(found.west, -180.0);
  if (found.east < 180 + cell) found.east = std::min(found.east, 180.0);
  return found;
}

void fit_to_kml(VrtChain& views, const Format& format) {
  const auto [west, south, east, north] = footprint_of(views);
  const Size size = raster_size(views.last());
  const double cell =
      std::sqrt((east - west) * (north - south) / static_cast<double>(size.cells()));
  // The driver halves the size for each level and drops any remainder, so the size is rounded up to
  // a multiple of a power of two.
  const auto cells_in = [&](double degrees) { return static_cast<Index>(degrees / cell) + 1; };
  const auto multiple = static_cast<Index>(std::bit_ceil<std::uint64_t>(
      std::max(cells_in(east - west), cells_in(north - south)) / 200 + 1));
  views.warp({"-t_srs", "EPSG:4326", "-te", shortest(west), shortest(south), shortest(east),
              shortest(north), "-ts", fmt::to_string(round_up(cells_in(east - west), multiple)),
              fmt::to_string(round_up(cells_in(north - south), multiple))},
             format);
}

}  // namespace clino
