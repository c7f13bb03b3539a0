// 1 + 254 times the cosine of the angle between the ground's normal and the sun.
struct Hillshade : Formula {
  static constexpr Product about{
      "hillshade", "Shaded relief, from 1 (dark) to 255",
      "over method north azimuth altitude exaggeration multidirectional edges voids",
      Needs::gradient, ValueKind::shade};
  static constexpr int variants = 2;  // 0: one sun; 1: four suns (multidirectional)

  static ValueRange range(const Stencil& /*stencil*/) {
    return {.unit = "1", .usual_limit = 256, .percentile_step = 0x1p-4F};
  }

  float exaggeration;
  float up;     // (east, north, up) is the unit vector towards the sun
  float level;  // cos(altitude)
  float east;
  float north;

  Hillshade(const Stencil& stencil, HeightStep /*step*/)
      : Formula{stencil.light.multidirectional ? 1 : 0},
        exaggeration(stencil.light.exaggeration),
        up(std::sin(stencil.light.altitude / degrees_per_radian)),
        level(std::cos(stencil.light.altitude / degrees_per_radian)),
        east(level * std::sin(stencil.light.azimuth / degrees_per_radian)),
        north(level * std::cos(stencil.light.azimuth / degrees_per_radian)) {}

  template <class V>
  CLINO_FORMULA Gradient<V> exaggerated(const Gradient<V>& g) const {
    return {splat<V>(exaggeration) * g.east, splat<V>(exaggeration) * g.north};
  }

  // Returns the dot product of the sun's direction and the ground's normal (-east, -north, 1).
  // Dividing by the normal's length gives the cosine.
  template <class V>
  CLINO_FORMULA V facing(const Gradient<V>& g) const {
    return neg_mul_add(splat<V>(east), g.east, neg_mul_add(splat<V>(north), g.north, splat<V>(up)));
  }

  // Blends the light of two suns whose azimuths are 90 degrees apart, so that their cos^2 weights
  // add up to 1. `fall` and `other_fall` are the ground's downward slopes towards each sun.
  template <class V>
  CLINO_FORMULA V facing_two(V fall, V other_fall, V per_length) const {
    const V lit = larger(mul_add(splat<V>(level), fall, splat<V>(up)), splat<V>(0.0F));
    const V other = larger(mul_add(splat<V>(level), other_fall, splat<V>(up)), splat<V>(0.0F));
    const V cosine = fall * per_length;
    return mul_add(cosine * cosine, lit - other, other);
  }

  // Suns at 225, 270, 315 and 360 degrees, each weighted by cos^2 of its angle from the fall line.
  template <class V>
  CLINO_FORMULA V facing_four(const Gradient<V>& g, V square) const {
    const V zero = splat<V>(0.0F);
    const V half_root = splat<V>(std::numbers::sqrt2_v<float> / 2);
    const V south_west = half_root * (g.east + g.north);  // the downward slope towards that sun
    const V north_west = half_root * (g.east - g.north);
    const V per_length = reciprocal_root(square);
    const V sum = facing_two(south_west, north_west, per_length) +
                  facing_two(g.east, zero - g.north, per_length);
    return choose(greater(square, splat<V>(flat_square)), splat<V>(0.5F) * sum, splat<V>(up));
  }

  template <class V>
  CLINO_FORMULA Result<V> of(const Gradient<V>& true_gradient) const {
    const V one = splat<V>(1.0F);
    const Gradient<V> g = exaggerated(true_gradient);
    const V square = squared_length(g);
    const V finite = smaller(square, splat<V>(largest_square));
    const V cosine =
        (variant == 1 ? facing_four(g, finite) : facing(g)) * reciprocal_root(one + finite);
    const V lit = choose(greater(cosine, splat<V>(0.0F)), smaller(cosine, one), splat<V>(0.0F));
    return {mul_add(splat<V>(254.0F), lit, one), square};
  }

  // Returns the error as a fraction of full illumination.
  static double error(double result, const ReferenceCell& cell, const Stencil& stencil) {
    const Light& light = stencil.light;
    const double slope = std::atan(light.exaggeration * std::hypot(cell.east, cell.north));
    const double aspect = std::atan2(-cell.east, -cell.north);
    const double zenith = (90 - light.altitude) / degrees_per_radian;
    const auto turn = [&](double azimuth) {
      return std::cos(azimuth / degrees_per_radian - aspect);
    };
    const auto lit = [&](double azimuth) {
      return std::max(0.0, std::cos(zenith) * std::cos(slope) +
                               std::sin(zenith) * std::sin(slope) * turn(azimuth));
    };
    double share = lit(light.azimuth);
    if (light.multidirectional) {
      share = 0;
      for (const double sun : {225, 270, 315, 360}) share += turn(sun) * turn(sun) * lit(sun) / 2;
    }
    return std::abs((result - 1) / 254 - share);
  }
};
