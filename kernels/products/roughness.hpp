struct Roughness : Formula {
  static constexpr Product about{
      "roughness",          "The highest of the nine cells less the lowest",
      "over edges voids",   Needs::heights,
      ValueKind::magnitude, Fit::range};

  static ValueRange range(const Stencil& /*stencil*/) { return {"", 2048}; }

  float factor;

  Roughness(const Stencil& /*stencil*/, HeightStep step) : factor(step.in_unit) {}

  template <class V>
  CLINO_FORMULA Result<V> of(const Cell<V>& cell) const {
    const Neighbourhood<V>& r = cell.rises;
    const V neighbours[] = {r.a, r.b, r.c, r.d, r.f, r.g, r.h, r.i};
    V highest = r.e;
    V lowest = r.e;
    for (const V neighbour : neighbours) {
      highest = larger(highest, neighbour);
      lowest = smaller(lowest, neighbour);
    }
    return {magnitude(splat<V>(factor) * (highest - lowest)), r.e};
  }

  static double error(double result, const ReferenceCell& cell, const Stencil& /*stencil*/) {
    double range = 0;
    for (int one = 0; one < 9; ++one) {
      for (int other = 0; other < 9; ++other) {
        range = std::max(range, cell.rise[one / 3][one % 3] - cell.rise[other / 3][other % 3]);
      }
    }
    return cell.height_error(result, range * std::abs(cell.step.in_unit));
  }
};
