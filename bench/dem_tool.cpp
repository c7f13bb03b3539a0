// Makes the file benchmarks' DEMs and compares their results, through GDAL alone.
//
//   clino_bench_dem make FILE WIDTH HEIGHT TYPE utm|mercator|srtm|glo30 [CREATION_OPTION...]
//   clino_bench_dem tiles FOLDER TILES_EACH_WAY SIDE PLACE [CREATION_OPTION...]
//   clino_bench_dem compare A B [FIRST_ROW]    the largest difference inside the outer ring;
//                                              B may hold only A's rows from FIRST_ROW on

#include <cmath>
#include <iostream>

#include "clino/errors.hpp"
#include "core/halo.hpp"
#include "core/parallel.hpp"
#include "core/platform/machine.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/georeference.hpp"
#include "tests/support/terrain.hpp"

namespace clino::bench {
namespace {

using Words = std::vector<std::string>;
using testing::Raster;

constexpr Index band_rows = 1024;  // whole blocks, so that none is written twice

std::pair<const char*, GeoTransform> place_named(const std::string& name) {
  if (name == "mercator") return {"EPSG:3857", {1e6, 2, 0, 8.4e6, 0, -2}};
  if (name == "glo30") return {"EPSG:4326", {7, 1.0 / 3600, 0, 47, 0, -1.0 / 3600}};
  if (name == "srtm")
    return {"EPSG:4326", {7 - 0.5 / 1200, 1.0 / 1200, 0, 47 + 0.5 / 1200, 0, -1.0 / 1200}};
  return {"EPSG:32632", {400'000, 1, 0, 5'200'000, 0, -1}};
}

// The landscape from its cell (left, top).
void make(const Words& words, Index left = 0, Index top = 0) {
  const GdalLog log;
  const int width = std::stoi(words.at(2));
  const int height = std::stoi(words.at(3));
  auto [crs, transform] = place_named(words.at(5));
  transform[0] += transform[1] * static_cast<double>(left);
  transform[3] += transform[5] * static_cast<double>(top);
  Dataset dataset(GDALCreate(GDALGetDriverByName("GTiff"), words[1].c_str(), width, height, 1,
                             GDALGetDataTypeByName(words[4].c_str()),
                             list_of({words.begin() + 6, words.end()}).List()));
  log.require<Error>(dataset != nullptr, "Cannot create it");
  GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
  log.require<Error>(GDALSetGeoTransform(dataset.get(), transform.data()) == CE_None &&
                         GDALSetSpatialRef(dataset.get(), parse_crs(crs).get()) == CE_None &&
                         GDALSetRasterNoDataValue(band, -9999) == CE_None,
                     "Cannot describe it");
  Raster<float> rows({width, std::min<Index>(band_rows, height)});
  for (int y = 0; y < height; y += band_rows) {
    const int count = std::min<int>(band_rows, height - y);
    testing::fill_terrain(rows.view(), left, top + y, 1);
    log.require<Error>(GDALRasterIO(band, GF_Write, 0, y, width, count, rows.cells.data(), width,
                                    count, GDT_Float32, 0, 0) == CE_None &&
                           GDALFlushRasterCache(band) == CE_None,
                       "Cannot write it");
  }
  dataset.reset();
  log.require_no_failure<Error>("Cannot close it");
}

void make_tiles(const Words& words) {
  const Index across = std::stoi(words.at(2));
  const Index side = std::stoi(words.at(3));
  const Worker make_tile = [&](Index k, const Progress& /*keep_going*/) {
    Words one{"make", fmt::format("{}/{}_{}.tif", words[1], k / across, k % across), words[3],
              words[3], "Float32"};
    one.insert(one.end(), words.begin() + 4, words.end());
    make(one, k % across * side, k / across * side);
  };
  for_each_item(across * across, usable_cores(), [&] { return Worker(make_tile); }, {});
}

void compare(const Words& words) {
  const GdalLog log;
  const Dataset whole_of_b = open_raster(words.at(2));
  log.require<Error>(whole_of_b != nullptr, "Cannot open them");
  const Index first_row = words.size() > 3 ? std::stoi(words[3]) : 0;
  const Size size = raster_size(whole_of_b.get());
  const auto read = [](const std::string& path, const Rect& area) {
    const GdalLog its_log;
    const Dataset dataset = open_raster(path);
    std::vector<float> cells(area.cells());
    its_log.require<Error>(dataset && read_cells(GDALGetRasterBand(dataset.get(), 1), area,
                                                 cells.data(), GDT_Float32, area.width),
                           "Cannot read them");
    return cells;
  };
  std::vector<double> largest(ceil_div(size.height, band_rows));
  const Worker compare_band = [&](Index band, const Progress& /*keep_going*/) {
    const Rect area = intersection({1, band * band_rows, size.width - 2, band_rows},
                                   grown(whole(size), Reach{-1, -1}));
    if (area.empty()) return;
    const std::vector<float> ours = read(words[1], area.moved(0, first_row));
    const std::vector<float> theirs = read(words[2], area);
    double most = 0;
    for (Index k = 0; k < area.cells(); ++k) {
      if (!(ours[k] >= 0 && theirs[k] >= 0))
        throw Error("One of them has empty cells inside its ring.");
      most = std::max<double>(most, std::abs(ours[k] - theirs[k]));
    }
    largest[band] = most;
  };
  for_each_item(std::ssize(largest), usable_cores(), [&] { return Worker(compare_band); }, {});
  std::cout << *std::max_element(largest.begin(), largest.end()) << "\n";
}

}  // namespace
}  // namespace clino::bench

int main(int argc, char** argv) try {
  clino::register_drivers();
  const clino::bench::Words words(argv + 1, argv + argc);
  if (words.at(0) == "make") {
    clino::bench::make(words);
  } else {
    (words[0] == "tiles" ? clino::bench::make_tiles : clino::bench::compare)(words);
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "clino_bench_dem: " << error.what() << "\n";
  return 1;
}
