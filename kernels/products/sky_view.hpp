// The sky-view factor of Zaksek, Ostir and Kokalj: the share of the hemisphere that is open.
struct SkyView : RayFormula {
  static constexpr Product about{.name = "sky-view",
                                 .summary = "The share of the sky that is open, from 0 to 1",
                                 .parameters = "radius directions",
                                 .needs = Needs::both,
                                 .value_kind = ValueKind::exposure,
                                 .fit = Fit::none,
                                 .rays = Rays::fan};

  static ValueRange range(const Stencil& /*stencil*/) {
    return {.unit = "1", .usual_limit = 2, .percentile_step = 0x1p-12F};
  }

  float directions;

  explicit SkyView(const Stencil& stencil)
      : RayFormula{.ignores_horizon_below_level = true},
        directions(static_cast<float>(stencil.horizon.directions)) {}

  // The sine of the horizon's angle, or 0 if it is below the level.
  template <class V>
  [[nodiscard]] CLINO_FORMULA V term(const Sighting<V>& found) const {
    const V zero = splat<V>(0.0F);
    const V tangent = smaller(raised(zero, found.highest.tangent), splat<V>(1e9F));
    return tangent * reciprocal_root(mul_add(tangent, tangent, splat<V>(1.0F)));
  }

  [[nodiscard]] CLINO_FORMULA float finish(float sum) const {
    return sum < directions ? 1 - sum / directions : 0;
  }

  static double error(double result, const ReferenceCell& cell, const Stencil& /*stencil*/) {
    double sum = 0;
    for (const ReferenceCell::Angles& ray : cell.rays)
      sum += 1 - std::sin(std::max(ray.highest, 0.0));
    return std::abs(result - sum / static_cast<double>(cell.rays.size()));
  }
};
