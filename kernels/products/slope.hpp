struct Slope : Formula {
  static constexpr Product about{"slope", "The steepness of the ground",
                                 "units over method edges voids"};
  static constexpr int variants = 2;  // 0: degrees or radians; 1: percent

  static ValueRange range(const Stencil& stencil) {
    if (stencil.units == Units::percent) return {"percent", 8192, 1024, 16, 0x1p-5F};
    return stencil.units == Units::radians ? ValueRange{"radians", 2, 2, 64, 0x1p-12F}
                                           : ValueRange{"degrees", 128, 128, 64, 0x1p-6F};
  }

  float unit_per_degree;

  Slope(const Stencil& stencil, HeightStep /*step*/)
      : Formula{stencil.units == Units::percent ? 1 : 0},
        unit_per_degree(stencil.units == Units::radians ? std::numbers::pi_v<float> / 180 : 1) {}

  template <class V>
  CLINO_FORMULA Result<V> of(const Gradient<V>& g) const {
    const V square = squared_length(g);
    const V finite = smaller(square, splat<V>(largest_square));
    return {variant == 1 ? splat<V>(100.0F) * square_root(finite)
                         : splat<V>(unit_per_degree) * degrees_from_squared_tangent(finite),
            square};
  }

  // Returns the error in degrees, whatever the units of the result.
  static double error(double result, const ReferenceCell& cell, const Stencil& stencil) {
    if (stencil.units == Units::percent) result = std::atan(result / 100);
    if (stencil.units != Units::degrees) result *= degrees_per_radian;
    const double tangent = std::sqrt(cell.east * cell.east + cell.north * cell.north);
    return std::abs(result - std::atan(tangent) * degrees_per_radian);
  }
};
