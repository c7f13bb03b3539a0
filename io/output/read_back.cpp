#include "io/output/read_back.hpp"

#include "core/halo.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "geo/crs.hpp"
#include "geo/reprojection.hpp"

namespace clino {
namespace {

// Reads a raster's first band, with NaN for voids. Some formats return a palette's colours instead
// of its indices, and two classes may share a colour. So if a `palette` is given, each cell is read
// as its colour, packed into one number.
class ResultReader {
 public:
  explicit ResultReader(GDALDatasetH dataset, GDALDatasetH original = nullptr,
                        GDALColorTableH palette = nullptr)
      : dataset_(dataset), palette_(palette) {
    int has_nodata = 0;
    const double own = GDALGetRasterNoDataValue(GDALGetRasterBand(dataset, 1), &has_nodata);
    states_nodata_ =
        has_nodata != 0 || GDALGetMaskFlags(GDALGetRasterBand(dataset, 1)) != GMF_ALL_VALID;
    nodata_ = has_nodata != 0 ? static_cast<float>(own) : NAN;
    // If the format stores no nodata value, the original's is assumed.
    if (has_nodata == 0 && original != nullptr) nodata_ = ResultReader(original).nodata_;
  }

  [[nodiscard]] bool states_nodata() const { return states_nodata_; }

  [[nodiscard]] std::vector<float> read(const Rect& area) const {
    std::vector<float> cells = band(1, area);
    if (palette_ != nullptr && GDALGetRasterCount(dataset_) >= 3) {
      const std::vector<float> green = band(2, area);
      const std::vector<float> blue = band(3, area);
      for (std::size_t k = 0; k < cells.size(); ++k)
        cells[k] = code_of(cells[k], green[k], blue[k]);
    } else if (palette_ != nullptr) {
      for (float& cell : cells) {
        const GDALColorEntry* entry = GDALGetColorEntry(palette_, static_cast<int>(cell));
        cell = entry != nullptr && entry->c4 > 0 ? code_of(entry->c1, entry->c2, entry->c3) : NAN;
      }
    }
    const int last = GDALGetRasterCount(dataset_);
    const bool has_alpha = last > 1 && GDALGetRasterColorInterpretation(
                                           GDALGetRasterBand(dataset_, last)) == GCI_AlphaBand;
    const std::vector<float> alpha = has_alpha ? band(last, area) : std::vector<float>();
    for (std::size_t k = 0; k < cells.size(); ++k) {
      if ((palette_ == nullptr && cells[k] == nodata_) || (has_alpha && alpha[k] == 0))
        cells[k] = NAN;
    }
    return cells;
  }

 private:
  [[nodiscard]] std::vector<float> band(int number, const Rect& area) const {
    std::vector<float> cells(area.cells());
    GDALRasterBandH one = GDALGetRasterBand(dataset_, number);
    const bool is_sample = area.cells() < 1000;  // keep its block cached for the next sample
    const GdalLog log;
    log.require<OutputError>(
        read_cells(one, area, cells.data(), GDT_Float32, area.width) &&
            (is_sample || GDALFlushRasterCache(one) == CE_None),
        fmt::format("{} does not read back", CPLGetFilename(GDALGetDescription(dataset_))));
    return cells;
  }

  static float code_of(float red, float green, float blue) {
    return (red * 256 + green) * 256 + blue;
  }

  GDALDatasetH dataset_;
  GDALColorTableH palette_;
  bool states_nodata_;
  float nodata_;
};

// Divides a raster into parts to read, each of whole blocks and a few million cells. Their order
// suits formats that can only be read sequentially.
Tiling parts_to_read(GDALDatasetH dataset) {
  const Size size = raster_size(dataset);
  const Size block = block_size(GDALGetRasterBand(dataset, 1));
  const Index width = std::min(size.width, round_up(4096, block.width));
  return {size, {width, round_up(ceil_div(Index{1} << 20, width), block.height)}};
}

std::optional<GeoTransform> transform_in(GDALDatasetH dataset) {
  GeoTransform transform{};
  return GDALGetGeoTransform(dataset, transform.data()) == CE_None ? std::optional(transform)
                                                                   : std::nullopt;
}

GDALColorTableH palette_shown_by(GDALDatasetH copy, GDALDatasetH original) {
  return GDALGetRasterCount(copy) >= 3 ? GDALGetRasterColorTable(GDALGetRasterBand(original, 1))
                                       : nullptr;
}

class CopyCheck {
 public:
  CopyCheck(GDALDatasetH original, GDALDatasetH copy, const Format& format,
            const std::string& output, Warnings& warnings)
      : original_(original),
        copy_(copy),
        format_(format),
        output_(output),
        warnings_(warnings),
        ours_(original, nullptr, palette_shown_by(copy, original)),
        theirs_(copy, original, palette_shown_by(copy, original)),
        size_(raster_size(original)),
        transform_(transform_in(original)),
        their_transform_(transform_in(copy)) {
    // GDAL's netCDF reader subtracts 360 from longitudes that are all over 180.
    if (transform_ && their_transform_ && !format.regrids && crs_of(original) != nullptr &&
        is_angular(crs_of(original)))
      their_transform_->at(0) +=
          360 * std::round((transform_->at(0) - their_transform_->at(0)) / 360);
  }

  // Checks the size and geotransform. Returns whether the copy is flipped vertically, as some
  // formats require.
  [[nodiscard]] bool check_grid() const {
    if (raster_size(copy_) != size_) refuse("changes the raster's size");
    if (!transform_) return false;
    const GeoTransform& own = *transform_;
    const bool rotated = own[2] != 0 || own[4] != 0;
    // Newer GDALs can read a rotated netCDF back, but it has no axes, and other readers see its
    // rows upside down.
    if (rotated && format_.driver == "netCDF") refuse("cannot hold a rotated grid");
    if (their_transform_ && same_grid(own, *their_transform_, size_)) return false;
    const GeoTransform flipped = through(own, {0, 1, 0, static_cast<double>(size_.height), 0, -1});
    if (their_transform_ && same_grid(flipped, *their_transform_, size_)) return true;
    if (rotated) refuse("cannot hold a rotated grid");
    if (their_transform_) refuse(own[5] > 0 ? "cannot hold a south-up grid" : "moves the cells");
    warn("georeferencing");
    return false;
  }

  // Compares the CRSs by where they place the raster's centre, since each format spells a CRS
  // differently.
  void check_crs() const {
    if (crs_of(original_) == nullptr || !transform_) return;
    if (crs_of(copy_) == nullptr) return warn("a CRS");
    const MapPoint centre = centre_of(*transform_, size_);
    // The copy's CRS is parsed again from WKT, since some drivers report an axis order that does
    // not match their geotransform.
    const auto moved =
        Reprojection(crs_of(original_), parse_crs(wkt_of(crs_of(copy_))).get()).of_one(centre);
    if (!moved) return OSRIsLocal(crs_of(original_)) != 0 ? void() : warn("this CRS");
    // Two names for one datum may differ by the few metres of a transformation.
    const double near = is_angular(crs_of(original_)) ? 1e-4 : 10;
    const double across = is_angular(crs_of(original_)) ? std::remainder(moved->x - centre.x, 360)
                                                        : moved->x - centre.x;
    if (!(std::hypot(across, moved->y - centre.y) <= near)) refuse("changes the CRS");
  }

  void check_cells(bool flipped, const Progress& keep_going) const {
    const Tiling parts = parts_to_read(copy_);
    bool any_void = false;
    parts.for_each_in(whole(size_), [&](Index column, Index row) {
      report(keep_going, 1);
      const Rect area = parts.at(column, row);
      const std::vector<float> found = theirs_.read(area);
      const std::vector<float> right = ours_.read(
          {area.x, flipped ? size_.height - area.bottom() : area.y, area.width, area.height});
      for (Index y = 0; y < area.height; ++y) {
        for (Index x = 0; x < area.width; ++x) {
          const float wanted = right[(flipped ? area.height - 1 - y : y) * area.width + x];
          any_void |= std::isnan(wanted);
          check_cell(found[y * area.width + x], wanted);
        }
      }
    });
    if (any_void && !theirs_.states_nodata()) warn("a nodata value");
  }

  // Checks a copy that is on a different grid. Each cell in a regular sample of the copy must equal
  // one of the original's cells near the same position.
  void check_samples(const Progress& keep_going) const {
    if (!transform_ || !their_transform_ || crs_of(original_) == nullptr ||
        crs_of(copy_) == nullptr)
      return;
    const Reprojection back(crs_of(copy_), crs_of(original_));
    const Size size = raster_size(copy_);
    constexpr Index net = 24;
    for (Index k = 0; k < net * net && !format_.lossy; ++k) {
      report(keep_going, 1);
      const Rect cell{(2 * (k % net) + 1) * size.width / (2 * net),
                      (2 * (k / net) + 1) * size.height / (2 * net), 1, 1};
      const auto place = [&](double down) {
        const auto point =
            back.of_one(map_point(*their_transform_, static_cast<double>(cell.x) + 0.5,
                                  static_cast<double>(cell.y) + down));
        return cell_point(*transform_, point.value_or(MapPoint{NAN, NAN}));
      };
      const MapPoint at = place(0.5);
      const MapPoint next = place(1.5);
      const float found = theirs_.read(cell).front();
      if (std::isnan(found + at.x + next.x)) continue;
      const Index reach =
          2 + static_cast<Index>(std::min(3 * std::hypot(at.x - next.x, at.y - next.y), 500.0));
      const Rect around = intersection(
          grown({static_cast<Index>(at.x), static_cast<Index>(at.y), 1, 1}, Reach{reach, reach}),
          whole(size_));
      if (around.empty()) continue;
      const std::vector<float> near = ours_.read(around);
      // Interpolation that the user asked for may give new values, even beyond the original range.
      // That is allowed unless the values are classes or directions.
      if (std::ranges::count(near, found) == 0 &&
          !(format_.cells.reduction == Reduction::average && blends()))
        refuse("changes the values as it reprojects them");
    }
  }

 private:
  [[nodiscard]] bool blends() const {
    return std::ranges::any_of(format_.options, [](const auto& option) {
      return is_one_of(option.first, {"RESAMPLING", "WARP_RESAMPLING"}) &&
             uppercase(option.second) != "NEAREST";
    });
  }

  void check_cell(float found, float wanted) const {
    if (found == wanted || (std::isnan(found) && std::isnan(wanted))) return;
    // In an integer image, nodata is just another shade, which a lossy codec blurs like the rest.
    if (format_.lossy &&
        (format_.cells.is_integer() || (std::isfinite(found) && !std::isnan(wanted))))
      return;
    const auto shown = [](float value) {
      return std::isnan(value) ? "nodata" : fmt::to_string(value);
    };
    refuse(fmt::format("turns {} into {}", shown(wanted), shown(found)));
  }

  [[noreturn]] void refuse(const std::string& fault) const {
    throw OutputError(fmt::format("Cannot write {} as {}, which {}; use another format{}.", output_,
                                  format_.driver, fault, format_.lossy ? " or other --co" : ""),
                      "co");
  }

  void warn(const char* lacking) const {
    warnings_.add(fmt::format("{} has no place for {}, so {} lacks it; a GeoTIFF keeps it.",
                              format_.driver, lacking, output_));
  }

  GDALDatasetH original_;
  GDALDatasetH copy_;
  const Format& format_;
  const std::string& output_;
  Warnings& warnings_;
  ResultReader ours_;
  ResultReader theirs_;
  Size size_;
  std::optional<GeoTransform> transform_;
  std::optional<GeoTransform> their_transform_;
};

}  // namespace

void require_faithful_copy(GDALDatasetH original, GDALDatasetH copy, const Format& format,
                           const std::string& output, Warnings& warnings,
                           const Progress& keep_going) {
  const GdalLog suppressed;  // silences GDAL's errors about what the copy lacks
  const CopyCheck check(original, copy, format, output, warnings);
  if (format.regrids) return check.check_samples(keep_going);
  const bool flipped = check.check_grid();
  check.check_crs();
  check.check_cells(flipped, keep_going);
}

CheckResult compare_files(const std::string& one, const std::string& other) {
  const GdalLog suppressed;
  const Dataset first = open_raster(one);
  const Dataset second = open_raster(other);
  if (!first || !second || raster_size(first.get()) != raster_size(second.get()))
    return {.nodata_mismatches = 1};
  CheckResult result;
  const Tiling parts = parts_to_read(first.get());
  try {
    parts.for_each_in(whole(parts.raster), [&](Index column, Index row) {
      const std::vector<float> these = ResultReader(first.get()).read(parts.at(column, row));
      const std::vector<float> those = ResultReader(second.get()).read(parts.at(column, row));
      for (std::size_t k = 0; k < these.size(); ++k) {
        result.nodata_mismatches += std::isnan(these[k]) != std::isnan(those[k]) ? 1 : 0;
        // A CPU without FMA differs in the last bit, so the difference is relative for values over
        // 90.
        const double difference =
            std::abs(these[k] - those[k]) / std::max(1.0, std::abs(these[k]) / 90.0);
        if (difference > result.max_difference) result.max_difference = difference;
      }
    });
  } catch (const OutputError&) {
    ++result.nodata_mismatches;  // a block that does not decode has no values at all
  }
  return result;
}

}  // namespace clino
