#pragma once

#include <cmath>
#include <utility>

#include "core/metric.hpp"
#include "geo/georeference.hpp"

namespace clino {

// 2x2, row by row.
struct Matrix {
  double a, b;
  double c, d;

  [[nodiscard]] double determinant() const { return a * d - b * c; }
  [[nodiscard]] double norm() const { return std::sqrt(a * a + b * b + c * c + d * d); }
  [[nodiscard]] Matrix transposed() const { return {a, c, b, d}; }
  [[nodiscard]] Matrix inverse() const { return Matrix{d, -b, -c, a} * (1 / determinant()); }

  // The most and the least that it stretches any direction.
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

// Its columns are one column step and one row step, on the map.
inline Matrix steps_of(const GeoTransform& t) {
  return {t[1], t[2], t[4], t[5]};
}

struct MapPoint {
  double x;
  double y;
};

// Columns and rows count from the raster's corner: a cell's centre is at a half.
inline MapPoint map_point(const GeoTransform& t, double column, double row) {
  return {t[0] + column * t[1] + row * t[2], t[3] + column * t[4] + row * t[5]};
}

// From a cell's steps, in metres east and north, to the matrix of a Metric.
inline Matrix gradient_matrix(const Matrix& steps, double height_metres) {
  return steps.inverse().transposed() * height_metres;
}

inline Metric as_metric(const Matrix& m) {
  return {{static_cast<float>(m.a), static_cast<float>(m.b), static_cast<float>(m.c),
           static_cast<float>(m.d)}};
}

}  // namespace clino
