#pragma once

// Zones for tests, as WKT.

#include <numbers>
#include <random>

#include "core/text.hpp"
#include "geo/matrix.hpp"
#include "tests/support/files.hpp"

namespace clino::testing {

// Cells of 10 m, whose corner is at 0, 0.
inline const DemFile at_origin{.crs = "", .transform = {{0, 10, 0, 0, 0, -10}}};

inline std::string write_shapes(const std::string& path, const std::vector<std::string>& shapes) {
  std::string table = "WKT,name\n";
  for (const std::string& shape : shapes)
    table += fmt::format("\"{}\",{}\n", shape, shape.substr(0, 4));
  return write_text(path, table);
}

// Stars with a hole, and zigzags, from a part of a cell to many cells across. Some leave the
// raster.
inline std::vector<std::string> random_shapes(Size raster) {
  std::mt19937 random(18);
  const auto any = [&](double low, double high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  std::vector<std::string> shapes;
  for (int k = 0; k < 40; ++k) {
    const MapPoint centre{any(0, 10 * static_cast<double>(raster.width)),
                          -any(0, 10 * static_cast<double>(raster.height))};
    const double radius = 2 * std::pow(100, any(0, 1));
    const auto ring = [&](double least, double most, double way) {
      std::vector<std::string> points;
      for (int corner = 0; corner < 8; ++corner) {
        const double reach = radius * any(least, most);
        const double angle = way * corner * std::numbers::pi / 4;
        points.push_back(fmt::format("{} {}", centre.x + reach * std::cos(angle),
                                     centre.y + reach * std::sin(angle)));
      }
      points.push_back(points.front());
      return joined(points);
    };
    const std::string outer = ring(0.5, 1, k % 2 == 0 ? 1 : -1);
    shapes.push_back(k % 4 == 3 ? fmt::format("LINESTRING({})", outer)
                                : fmt::format("POLYGON(({}),({}))", outer, ring(0.1, 0.3, 1)));
  }
  return shapes;
}

}  // namespace clino::testing
