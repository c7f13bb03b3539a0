// Zevenbergen and Thorne's curvature: -100 times a second derivative of height, so that convex
// ground is positive.
struct Curvature : Formula {
  static constexpr Product about{"curvature",
                                 "How the ground bends; convex is positive",
                                 "over method kind edges voids",
                                 Needs::both,
                                 ValueKind::deviation,
                                 Fit::quadratic};
  static constexpr int variants = 3;  // numbered as in CurvatureKind

  static ValueRange range(const Stencil& /*stencil*/) { return {"1/(100 m)", 1024}; }

  // The metric includes the height step and is applied twice, so this factor divides one step out.
  float factor;

  Curvature(const Stencil& stencil, HeightStep step)
      : Formula{is_of_openness(stencil.curvature) ? 0 : static_cast<int>(stencil.curvature)},
        factor(-100 / step.in_metres) {}

  // Returns the second derivative of height along the direction (columns, rows) on the grid.
  template <class V>
  CLINO_FORMULA static V bend(const Neighbourhood<V>& r, V columns, V rows) {
    const V twist = splat<V>(0.5F) * ((r.a + r.i) - (r.c + r.g));
    return mul_add(mul_add(r.d + r.f, columns, twist * rows), columns, (r.b + r.h) * rows * rows);
  }

  template <class V>
  CLINO_FORMULA Result<V> of(const Cell<V>& cell) const {
    const BasicMetric<V>& m = cell.metric;
    const V zero = splat<V>(0.0F);
    if (variant == 0) {
      const V total = bend(cell.rises, m.east_per_column, m.east_per_row) +
                      bend(cell.rises, m.north_per_column, m.north_per_row);
      const V value = mul_add(splat<V>(factor), total, cell.rises.e);
      return {value, value};
    }
    const Gradient<V>& g = cell.gradient;
    const V square = squared_length(g);
    const V per_length = reciprocal_root(smaller(square, splat<V>(largest_square)));
    const V east = (variant == 1 ? g.east : zero - g.north) * per_length;
    const V north = (variant == 1 ? g.north : g.east) * per_length;
    const V along = bend(cell.rises, mul_add(east, m.east_per_column, north * m.north_per_column),
                         mul_add(east, m.east_per_row, north * m.north_per_row));
    const V value = mul_add(splat<V>(factor), along, zero);
    return {choose(greater(square, splat<V>(flat_square)), value, zero), value};
  }

  static double error(double result, const ReferenceCell& cell, const Stencil& stencil) {
    const auto& z = cell.rise;
    const auto [a, b, c, d] = cell.matrix;
    const double across = z[1][0] + z[1][2];
    const double down = z[0][1] + z[2][1];
    const double mixed = (z[0][0] - z[0][2] - z[2][0] + z[2][2]) / 4;
    const double r = a * a * across + 2 * a * b * mixed + b * b * down;
    const double s = a * c * across + (a * d + b * c) * mixed + b * d * down;
    const double t = c * c * across + 2 * c * d * mixed + d * d * down;
    const double p = cell.east;
    const double q = cell.north;

    const double unit = -100 / cell.step.in_metres;
    double size = std::abs(unit) * cell.largest_rise() * std::pow(cell.largest_per_step(), 2);
    double second = r + t;
    if (stencil.curvature != CurvatureKind::total && !is_of_openness(stencil.curvature)) {
      const double profile = (r * p * p + 2 * s * p * q + t * q * q) / (p * p + q * q);
      second = stencil.curvature == CurvatureKind::profile ? profile : second - profile;
      if (p == 0 && q == 0) second = 0;
      size *= cell.direction_uncertainty();
    }
    return std::abs(result - unit * second) / std::max(1.0, size);
  }
};
