// Makes the file benchmarks' DEMs and compares their results, through GDAL alone.
//
//   clino_bench_dem make FILE WIDTH HEIGHT TYPE utm|mercator|srtm [CREATION_OPTION...]
//   clino_bench_dem compare A B [FIRST_ROW]    the largest difference inside the outer ring;
//                                              B may hold only A's rows from FIRST_ROW on

#include <cmath>
#include <iostream>

#include "clino/errors.hpp"
#include "io/crs.hpp"
#include "io/georeference.hpp"
#include "tests/support/terrain.hpp"

namespace clino::bench {
namespace {

using Words = std::vector<std::string>;
using testing::Raster;

constexpr Index band_rows = 512;

std::pair<const char*, GeoTransform> place_named(const std::string& name) {
  if (name == "mercator") return {"EPSG:3857", {1e6, 2, 0, 8.4e6, 0, -2}};
  if (name == "srtm")
    return {"EPSG:4326", {7 - 0.5 / 1200, 1.0 / 1200, 0, 47 + 0.5 / 1200, 0, -1.0 / 1200}};
  return {"EPSG:32632", {400'000, 1, 0, 5'200'000, 0, -1}};
}

void make(const Words& words) {
  const GdalLog log;
  const int width = std::stoi(words.at(2));
  const int height = std::stoi(words.at(3));
  auto [crs, transform] = place_named(words.at(5));
  Dataset dataset(GDALCreate(GDALGetDriverByName("GTiff"), words[1].c_str(), width, height, 1,
                             GDALGetDataTypeByName(words[4].c_str()),
                             list_of({words.begin() + 6, words.end()}).List()));
  log.require<Error>(dataset != nullptr, "Cannot create it");
  GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
  log.require<Error>(GDALSetGeoTransform(dataset.get(), transform.data()) == CE_None &&
                         GDALSetSpatialRef(dataset.get(), parse_crs(crs).get()) == CE_None &&
                         GDALSetRasterNoDataValue(band, -9999) == CE_None,
                     "Cannot describe it");
  Raster<float> rows({width, band_rows});
  for (int y = 0; y < height; y += band_rows) {
    const int count = std::min<int>(band_rows, height - y);
    testing::fill_terrain(rows.view(), 0, y, 1);
    log.require<Error>(GDALRasterIO(band, GF_Write, 0, y, width, count, rows.cells.data(), width,
                                    count, GDT_Float32, 0, 0) == CE_None &&
                           GDALFlushRasterCache(band) == CE_None,
                       "Cannot write it");
  }
  dataset.reset();
  log.require<Error>(true, "Cannot close it");
}

void compare(const Words& words) {
  const GdalLog log;
  const Dataset a = open_raster(words.at(1));
  const Dataset b = open_raster(words.at(2));
  log.require<Error>(a && b, "Cannot open them");
  const Index first_row = words.size() > 3 ? std::stoi(words[3]) : 0;
  const Size size = raster_size(b.get());
  const auto read = [&](const Dataset& dataset, const Rect& area) {
    Raster<float> cells(area.size());
    GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
    log.require<Error>(read_cells(band, area, cells.cells.data(), GDT_Float32, area.width) &&
                           GDALFlushRasterCache(band) == CE_None,
                       "Cannot read them");
    return cells.cells;
  };
  double largest = 0;
  Index compared = 0;
  for (Index y = 0; y < size.height; y += band_rows) {
    const Rect area = intersection({0, y, size.width, band_rows}, whole(size));
    const std::vector<float> ours = read(a, area.moved(0, first_row));
    const std::vector<float> theirs = read(b, area);
    for (Index k = 0; k < area.cells(); ++k) {
      const Index column = k % size.width;
      const Index row = y + k / size.width;
      const bool in_ring =
          column == 0 || column == size.width - 1 || row == 0 || row == size.height - 1;
      if (in_ring || !(ours[k] >= 0 && theirs[k] >= 0)) continue;
      largest = std::max<double>(largest, std::abs(ours[k] - theirs[k]));
      ++compared;
    }
  }
  log.require<Error>(compared == (size.width - 2) * (size.height - 2),
                     "One of them has empty cells inside its ring");
  std::cout << largest << "\n";
}

}  // namespace
}  // namespace clino::bench

int main(int argc, char** argv) try {
  clino::register_drivers();
  const clino::bench::Words words(argv + 1, argv + argc);
  (words.at(0) == "make" ? clino::bench::make : clino::bench::compare)(words);
  return 0;
} catch (const std::exception& error) {
  std::cerr << "clino_bench_dem: " << error.what() << "\n";
  return 1;
}
