// The two products of the sun. Each is the sum of the weights of the rays that nothing blocks.

struct Shadow : RayFormula {
  static constexpr Product about{.name = "shadow",
                                 .summary = "1 in the sun, and 0 where the ground hides it",
                                 .parameters = "radius north azimuth altitude time",
                                 .needs = Needs::both,
                                 .value_kind = ValueKind::exposure,
                                 .fit = Fit::none,
                                 .rays = Rays::sun_at_time};

  static ValueRange range(const Stencil& /*stencil*/) { return {"1", 2}; }

  explicit Shadow(const Stencil& /*stencil*/) {}

  [[nodiscard]] CLINO_FORMULA static float finish(float sum) { return sum; }

  static double error(double result, const ReferenceCell& cell, const Stencil& /*stencil*/) {
    return std::abs(result - std::clamp(result, cell.surely_lit, cell.perhaps_lit));
  }
};

struct SunHours : RayFormula {
  static constexpr Product about{.name = "sun-hours",
                                 .summary = "The hours of direct sun on a day",
                                 .parameters = "radius date",
                                 .needs = Needs::both,
                                 .value_kind = ValueKind::exposure,
                                 .fit = Fit::none,
                                 .rays = Rays::sun_over_day};

  static ValueRange range(const Stencil& /*stencil*/) { return {"hours", 32}; }

  explicit SunHours(const Stencil& /*stencil*/) {}

  [[nodiscard]] CLINO_FORMULA static float finish(float minutes) { return minutes / 60; }

  static double error(double result, const ReferenceCell& cell, const Stencil& /*stencil*/) {
    return std::abs(result - std::clamp(result, cell.surely_lit / 60, cell.perhaps_lit / 60));
  }
};
