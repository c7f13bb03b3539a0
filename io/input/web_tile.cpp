#include "io/input/web_tile.hpp"

#include <charconv>
#include <numbers>

#include "core/platform/file_system.hpp"
#include "core/text.hpp"
#include "gdal/session.hpp"
#include "geo/crs.hpp"

namespace clino {

std::optional<WebTile> web_tile_at(const std::string& path) {
  std::error_code ignored;
  Path rest = is_virtual_path(path) || is_remote(path)
                  ? Path(path.substr(0, path.find('?')))
                  : absolute_path(path, ignored).lexically_normal();
  std::array<Index, 3> numbers{};  // y, x, zoom
  for (Index& number : numbers) {
    std::string name = rest.filename();
    if (&number == numbers.data())
      name.resize(std::min(name.find_first_of(".@"), name.size()));  // as in 1448@2x.png
    const auto [end, error] = std::from_chars(name.data(), name.data() + name.size(), number);
    if (error != std::errc() || end != name.data() + name.size() || number < 0) return std::nullopt;
    rest = rest.parent_path();
  }
  const auto [y, x, zoom] = numbers;
  if (zoom > 30 || std::max(x, y) >= Index{1} << zoom) return std::nullopt;
  return WebTile{rest, static_cast<int>(zoom), x, y};
}

Georeference place_of(const WebTile& tile, Size size) {
  constexpr double half_the_world = std::numbers::pi * 6378137;
  const double side = std::ldexp(2 * half_the_world, -tile.zoom);
  VSIStatBufL status;
  const bool from_the_south =
      !is_remote(tile.root) && VSIStatL((tile.root + "/tilemapresource.xml").c_str(), &status) == 0;
  const Index row = from_the_south ? (Index{1} << tile.zoom) - 1 - tile.y : tile.y;
  static const std::string web_mercator = [] {
    const Crs crs = parse_crs("EPSG:3857");
    if (!crs)
      throw InputError("PROJ's database is missing, so Web Mercator is unknown; set PROJ_DATA.");
    return horizontal_wkt(crs.get());
  }();
  // Tiles of 258, 260, 514 or 516 cells have a border that overlaps their neighbours.
  const Index border = size.width == size.height && size.width > 256 && size.width % 256 <= 4
                           ? size.width % 256 / 2
                           : 0;
  const double across = side / static_cast<double>(size.width - 2 * border);
  const double down = side / static_cast<double>(size.height - 2 * border);
  return {size,
          GeoTransform{
              static_cast<double>(tile.x) * side - half_the_world -
                  static_cast<double>(border) * across,
              across, 0,
              half_the_world - static_cast<double>(row) * side + static_cast<double>(border) * down,
              0, -down},
          web_mercator};
}

}  // namespace clino
