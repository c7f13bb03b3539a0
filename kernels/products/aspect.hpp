struct Aspect : Formula {
  static constexpr Product about{.name = "aspect",
                                 .summary = "The way that the ground faces, clockwise from north",
                                 .parameters = "over method north edges voids",
                                 .value_kind = ValueKind::direction,
                                 .is_of_aspect = true};

  static ValueRange range(const Stencil& /*stencil*/) {
    return {.unit = "degrees", .usual_limit = 512, .percentile_step = 0x1p-4F};
  }

  Aspect(const Stencil& /*stencil*/, HeightStep /*step*/) {}

  template <class V>
  CLINO_FORMULA Result<V> of(const Gradient<V>& g) const {
    const V zero = splat<V>(0.0F);
    const V circle = splat<V>(360.0F);
    const V from_north = degrees_from_axis(zero - g.north, g.east);
    const V azimuth = choose(greater(g.east, zero), circle - from_north, from_north);
    return {choose(greater(circle, azimuth), azimuth, zero), azimuth};
  }

  static double error(double result, const ReferenceCell& cell, const Stencil& /*stencil*/) {
    // Where height differences cancel almost exactly, rounding decides whether the ground is flat,
    // so any result is accepted.
    const double uncertainty = cell.direction_uncertainty();
    if (uncertainty > 1e6) return 0;
    if (cell.east == 0 && cell.north == 0) return std::isnan(result) ? 0 : NAN;
    const double azimuth = std::atan2(-cell.east, -cell.north) * degrees_per_radian;
    return std::abs(std::remainder(result - azimuth, 360)) / uncertainty;
  }
};
