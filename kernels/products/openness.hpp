// Yokoyama's openness: the mean angle from the zenith down to the horizon, or for negative
// openness, from the nadir up to the lowest ground.
struct Openness : RayFormula {
  static constexpr Product about{.name = "openness",
                                 .summary = "The mean angle from the zenith to the horizon",
                                 .parameters = "radius directions kind",
                                 .needs = Needs::both,
                                 .value_kind = ValueKind::exposure,
                                 .fit = Fit::none,
                                 .rays = Rays::fan};

  static ValueRange range(const Stencil& /*stencil*/) { return {"degrees", 256}; }

  float directions;

  explicit Openness(const Stencil& stencil)
      : RayFormula{.needs_lowest = stencil.curvature == CurvatureKind::negative},
        directions(static_cast<float>(stencil.horizon.directions)) {}

  template <class V>
  [[nodiscard]] CLINO_FORMULA V term(const Sighting<V>& found) const {
    return degrees_from_tangent(needs_lowest ? splat<V>(0.0F) - found.lowest.tangent
                                             : found.highest.tangent);
  }

  [[nodiscard]] CLINO_FORMULA float finish(float sum) const { return 90 - sum / directions; }

  // The error is in tens of degrees, since a sum of up to 64 angles is rounded that much more.
  static double error(double result, const ReferenceCell& cell, const Stencil& stencil) {
    double sum = 0;
    for (const ReferenceCell::Angles& ray : cell.rays)
      sum += 90 + degrees_per_radian *
                      (stencil.curvature == CurvatureKind::negative ? ray.lowest : -ray.highest);
    return std::abs(result - sum / static_cast<double>(cell.rays.size())) / 10;
  }
};
