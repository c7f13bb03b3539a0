#pragma once

#include <cmath>
#include <utility>

#include "core/metric.hpp"
#include "geo/georeference.hpp"

namespace clino {

// A 2x2 matrix, in row-major order.
struct Matrix {
  double a, b;
  double c, d;

  [[nodiscard]] double determinant() const { return a * d - b * c; }
  [[nodiscard]] double norm() const { return std::sqrt(a * a + b * b + c * c + d * d); }
  [[nodiscard]] Matrix transposed() const { return {a, c, b, d}; }
  [[nodiscard]] Matrix inverse() const { return Matrix{d, -b, -c, a} * (1 / determinant()); }

  // Returns the singular values: the most and the least that the matrix stretches any direction.
  [[nodiscard]] std::pair<double, double> stretches() const {
    const double turning = std::hypot(a + d, c - b) / 2;
    const double mirroring = std::hypot(a - d, c + b) / 2;
    return {turning + mirroring, std::abs(turning - mirroring)};
  }

  Matrix operator+(const Matrix& m) const { return {a + m.a, b + m.b, c + m.c, d + m.d}; }
  Matrix operator-(const Matrix& m) const { return {a - m.a, b - m.b, c - m.c, d - m.d}; }
  Matrix operator*(double k) const { return {a * k, b * k, c * k, d * k}; }
  Matrix operator*(const Matrix& m) const {
    return {a * m.a + b * m.c, a * m.b + b * m.d, c * m.a + d * m.c, c * m.b + d * m.d};
  }
};

// Returns the transform's linear part, whose columns are one column step and one row step.
inline Matrix steps_of(const GeoTransform& t) {
  return {t[1], t[2], t[4], t[5]};
}

struct MapPoint {
  double x;
  double y;
};

// Converts a column and row to map coordinates. Both count from the raster's corner, so the first
// cell's centre is (0.5, 0.5).
inline MapPoint map_point(const GeoTransform& t, double column, double row) {
  return {t[0] + column * t[1] + row * t[2], t[3] + column * t[4] + row * t[5]};
}

inline MapPoint centre_of(const GeoTransform& t, Size size) {
  return map_point(t, static_cast<double>(size.width) / 2, static_cast<double>(size.height) / 2);
}

// The reverse of map_point: the column and the row of a map point.
inline MapPoint cell_point(const GeoTransform& t, MapPoint point) {
  const Matrix to_cells = steps_of(t).inverse();
  const double x = point.x - t[0];
  const double y = point.y - t[3];
  return {to_cells.a * x + to_cells.b * y, to_cells.c * x + to_cells.d * y};
}

// Composes two transforms. `cells` maps a second grid's columns and rows to those of `t`, and the
// result maps them to map coordinates.
inline GeoTransform through(const GeoTransform& t, const GeoTransform& cells) {
  const MapPoint corner = map_point(t, cells[0], cells[3]);
  const Matrix steps = steps_of(t) * steps_of(cells);
  return {corner.x, steps.a, steps.b, corner.y, steps.c, steps.d};
}

inline GeoTransform inverse_of(const GeoTransform& t) {
  const MapPoint origin = cell_point(t, {0, 0});
  const Matrix steps = steps_of(t).inverse();
  return {origin.x, steps.a, steps.b, origin.y, steps.c, steps.d};
}

// Whether two transforms put every corner of a raster of this size within `cells` of each other.
inline bool same_grid(const GeoTransform& one, const GeoTransform& other, Size size,
                      double cells = 0.01) {
  for (const Index column : {Index{0}, size.width}) {
    for (const Index row : {Index{0}, size.height}) {
      const MapPoint own{static_cast<double>(column), static_cast<double>(row)};
      const MapPoint theirs = cell_point(one, map_point(other, own.x, own.y));
      if (!(std::hypot(theirs.x - own.x, theirs.y - own.y) <= cells)) return false;
    }
  }
  return true;
}

// Whether all of the raster's coordinates could be longitudes and latitudes.
inline bool within_lon_lat(const GeoTransform& transform, Size size) {
  for (const Index row : {Index{0}, size.height - 1}) {
    for (const Index column : {Index{0}, size.width - 1}) {
      const MapPoint centre =
          map_point(transform, static_cast<double>(column) + 0.5, static_cast<double>(row) + 0.5);
      if (centre.x < -180.01 || centre.x > 360.01 || std::abs(centre.y) > 90.01) return false;
    }
  }
  return true;
}

// Returns the matrix of a Metric, which turns the rises over a column step and a row step into a
// gradient. `steps` is in metres east and north, and `height_metres` is the unit of height.
inline Matrix gradient_matrix(const Matrix& steps, double height_metres) {
  return steps.inverse().transposed() * height_metres;
}

inline Metric as_metric(const Matrix& m) {
  return {{static_cast<float>(m.a), static_cast<float>(m.b), static_cast<float>(m.c),
           static_cast<float>(m.d)}};
}

}  // namespace clino
