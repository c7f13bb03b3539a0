#pragma once

// A raster and the tiles that it is cut into.

#include "core/text.hpp"
#include "geo/matrix.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/files.hpp"

namespace clino::testing {

struct Country {
  // The whole has voids wherever there is no tile.
  Country(Size size, std::vector<Rect> cuts, DemFile kind = {})
      : heights(size, NAN), areas(std::move(cuts)), file(std::move(kind)) {
    const Raster<double> ground = rough_ground(size);
    for (const Rect& area : areas) copy_cells(ground.view().part(area), heights.view().part(area));
    std::filesystem::create_directory(tiles);
    write_dem(whole_dem, heights, file);
    for (std::size_t k = 0; k < areas.size(); ++k) write_tile(k, file);
  }

  // `across` by `down` tiles of one size, of which neighbours share `overlap` lines.
  static std::vector<Rect> grid(Index across, Index down, Size tile, Index overlap = 0) {
    std::vector<Rect> all(across * down);
    for (Index k = 0; k < across * down; ++k) {
      all[k] = {k % across * (tile.width - overlap), k / across * (tile.height - overlap),
                tile.width, tile.height};
    }
    return all;
  }

  [[nodiscard]] static std::string name(std::size_t k) { return fmt::format("t{}.tif", 1000 + k); }

  void write_tile(std::size_t k, DemFile kind,
                  const std::function<double(double)>& stored = std::identity()) const {
    const Rect& area = areas[k];
    const MapPoint corner =
        map_point(file.transform.value(), static_cast<double>(area.x), static_cast<double>(area.y));
    kind.transform = file.transform;
    kind.transform->at(0) = corner.x;
    kind.transform->at(3) = corner.y;
    write_dem(tiles + name(k),
              tabulate<double>(
                  area.size(),
                  [&](Index x, Index y) { return stored(heights.at(area.x + x, area.y + y)); }),
              kind);
  }

  [[nodiscard]] Raster<float> part_of(const Raster<float>& all, std::size_t k) const {
    Raster<float> part(areas[k].size());
    copy_cells(all.view().part(areas[k]), part.view());
    return part;
  }

  Folder folder;
  Raster<double> heights;
  std::vector<Rect> areas;
  DemFile file;
  std::string whole_dem = folder / "whole.tif";
  std::string tiles = folder / "tiles/";
  std::string out = folder / "out/";
};

// What a report says of the cells.
inline std::string answers_in(const Report& report) {
  return to_json({.distance = report.distance,
                  .statistics = report.statistics,
                  .classes = report.classes,
                  .zones = report.zones,
                  .percentiles = report.percentiles,
                  .measures = report.measures});
}

}  // namespace clino::testing
