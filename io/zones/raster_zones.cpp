#include <deque>
#include <future>

#include "clino/errors.hpp"
#include "core/pool.hpp"
#include "core/text.hpp"
#include "gdal/quirks/quirks.hpp"
#include "geo/crs.hpp"
#include "geo/matrix.hpp"
#include "io/zones/kinds.hpp"

namespace clino {
namespace {

// An area's zone IDs, run-length encoded by row. Cells that belong to no zone are left out.
struct Runs {
  struct Run {
    std::int32_t begin;
    std::int32_t end;
    ZoneId zone;
  };
  std::vector<std::vector<Run>> rows;
};

class RasterZones final : public Zones {
 public:
  RasterZones(GDALDatasetH dataset, std::string path)
      : path_(std::move(path)),
        size_(raster_size(dataset)),
        block_(block_size(GDALGetRasterBand(dataset, 1))),
        type_(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1))),
        signed_bytes_(has_signed_bytes(GDALGetRasterBand(dataset, 1))),
        datasets_([this] { return std::make_unique<Dataset>(open_raster(path_)); }) {}

  void cover(const Rect& window, Tally& tally) override {
    // In a striped raster, one strip spans many windows, so its runs are cached.
    const bool striped = block_.width > 2 * window.width;
    const std::shared_ptr<const Runs> runs = striped ? across(window) : read(window);
    for (Index y = 0; y < window.height; ++y) {
      const auto& row = runs->rows[y];
      auto run = std::partition_point(row.begin(), row.end(),
                                      [&](const Runs::Run& one) { return one.end <= window.x; });
      for (; run != row.end() && run->begin < window.right(); ++run) {
        tally.cover(run->zone, y, std::max<Index>(run->begin, window.x) - window.x,
                    std::min<Index>(run->end, window.right()) - window.x);
      }
    }
  }

  [[nodiscard]] bool are_cells() const override { return true; }

  [[nodiscard]] std::vector<ZoneName> list(std::vector<ZoneId> met) const override {
    const bool is_unsigned = type_ == GDT_UInt64;
    std::sort(met.begin(), met.end(), [&](ZoneId a, ZoneId b) {
      return is_unsigned ? static_cast<Word>(a) < static_cast<Word>(b) : a < b;
    });
    std::vector<ZoneName> names;
    names.reserve(met.size());
    for (const ZoneId id : met) {
      names.push_back(
          {id, is_unsigned ? std::to_string(static_cast<Word>(id)) : std::to_string(id), true});
    }
    return names;
  }

 private:
  using Shared = std::shared_future<std::shared_ptr<const Runs>>;

  std::shared_ptr<const Runs> across(const Rect& window) {
    const Rect band{0, window.y, size_.width, window.height};
    std::unique_lock lock(mutex_);
    auto kept = std::find_if(bands_.begin(), bands_.end(),
                             [&](const auto& one) { return one.first == band; });
    if (kept == bands_.end()) {
      if (bands_.size() == 3) bands_.pop_front();
      kept = bands_.emplace(bands_.end(), band,
                            std::async(std::launch::deferred, [this, band] { return read(band); }));
    }
    const Shared runs = kept->second;
    lock.unlock();
    return runs.get();
  }

  std::shared_ptr<const Runs> read(const Rect& area) {
    const GdalLog log;
    auto runs = std::make_shared<Runs>();
    const bool good = datasets_.with([&](Dataset& dataset) {
      if (!dataset) return false;
      GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
      const Index step =
          round_up(ceil_div(1 << 17, area.width), std::min<Index>(block_.height, 512));
      for (Index y = area.y; y < area.bottom(); y += step) {
        const Rect rows = intersection(area, {area.x, y, area.width, step});
        const bool done =
            GDALDataTypeIsFloating(type_) != 0
                ? append<double>(band, rows, GDT_Float64, *runs)
                : append<ZoneId>(band, rows, type_ == GDT_UInt64 ? type_ : GDT_Int64, *runs);
        if (!done) return false;
      }
      return true;
    });
    log.require_read(good, fmt::format("Cannot read {}, which is truncated or damaged", path_));
    return runs;
  }

  template <class Id>
  bool append(GDALRasterBandH band, const Rect& area, GDALDataType as, Runs& runs) const {
    std::vector<Id> ids(area.cells());
    std::vector<std::uint8_t> valid(area.cells(), 1);
    GDALRasterBandH mask =
        GDALGetMaskFlags(band) != GMF_ALL_VALID ? GDALGetMaskBand(band) : nullptr;
    if (!read_cells(band, area, ids.data(), as, area.width)) return false;
    if (mask != nullptr && !(read_cells(mask, area, valid.data(), GDT_Byte, area.width) &&
                             GDALFlushRasterCache(mask) == CE_None)) {
      return false;
    }
    if (signed_bytes_) {
      int has_nodata = 0;
      const double nodata = GDALGetRasterNoDataValue(band, &has_nodata);
      for (std::size_t k = 0; k < ids.size(); ++k) {
        if (ids[k] > 127) ids[k] -= 256;
        // GDAL's mask misses a negative nodata value in signed bytes.
        if (has_nodata != 0 && nodata < 0) valid[k] = ids[k] != nodata;
      }
    }
    for (Index y = 0; y < area.height; ++y) {
      std::vector<Runs::Run>& row = runs.rows.emplace_back();
      const Id* id = &ids[y * area.width];
      const std::uint8_t* is_valid = &valid[y * area.width];
      for (Index begin = 0, end = 1; begin < area.width; begin = end++) {
        while (end < area.width && id[end] == id[begin] && is_valid[end] == is_valid[begin]) ++end;
        if (is_valid[begin] == 0 || std::isnan(id[begin])) continue;
        row.push_back({static_cast<std::int32_t>(area.x + begin),
                       static_cast<std::int32_t>(area.x + end), whole_number(id[begin])});
      }
    }
    return GDALFlushRasterCache(band) == CE_None;
  }

  static ZoneId whole_number(ZoneId id) { return id; }

  // gdal_rasterize writes its IDs as Float64 unless told otherwise.
  [[nodiscard]] ZoneId whole_number(double id) const {
    if (std::abs(id) < 0x1p63 && id == std::floor(id)) return static_cast<ZoneId>(id);
    throw InputError(
        fmt::format("{} has a cell of {}, but --zones needs whole numbers.", path_, id), "zones");
  }

  std::string path_;
  Size size_;
  Size block_;
  GDALDataType type_;
  bool signed_bytes_;
  Pool<Dataset> datasets_;
  std::mutex mutex_;
  std::deque<std::pair<Rect, Shared>> bands_;
};

bool on_same_grid(GDALDatasetH dataset, const Georeference& dem) {
  if (raster_size(dataset) != dem.size) return false;
  GeoTransform transform{};
  if (!dem.transform || GDALGetGeoTransform(dataset, transform.data()) != CE_None) return true;
  if (!same_grid(*dem.transform, transform, dem.size)) return false;
  OGRSpatialReferenceH crs = crs_of(dataset);
  return crs == nullptr || dem.crs.empty() || same_crs(horizontal_wkt(crs), dem.crs);
}

}  // namespace

std::unique_ptr<Zones> make_raster_zones(GDALDatasetH dataset, const std::string& path,
                                         const Georeference& dem) {
  if (!on_same_grid(dataset, dem)) {
    throw InputError(
        fmt::format("{} is not on the DEM's grid of {} x {} cells; warp it there with gdalwarp -r "
                    "near, or give --zones polygons.",
                    path, dem.size.width, dem.size.height),
        "zones");
  }
  return std::make_unique<RasterZones>(dataset, path);
}

}  // namespace clino
