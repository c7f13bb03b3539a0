// Riley's terrain ruggedness index.
struct Tri : Formula {
  static constexpr Product about{
      "tri",
      "Ruggedness: the root of the summed squares of the rises to the eight neighbours",
      "edges voids",
      Needs::heights,
      ValueKind::magnitude,
      Fit::none};

  static ValueRange range(const Stencil& /*stencil*/) { return {"", 2048}; }

  float factor;

  Tri(const Stencil& /*stencil*/, HeightStep step) : factor(std::abs(step.in_unit)) {}

  template <class V>
  CLINO_FORMULA Result<V> of(const Cell<V>& cell) const {
    const Neighbourhood<V>& r = cell.rises;
    const V sum = sum_around(Neighbourhood<V>{r.a * r.a, r.b * r.b, r.c * r.c, r.d * r.d, r.e,
                                              r.f * r.f, r.g * r.g, r.h * r.h, r.i * r.i});
    return {splat<V>(factor) * square_root(smaller(sum, splat<V>(largest_square))), r.e};
  }

  static double error(double result, const ReferenceCell& cell, const Stencil& /*stencil*/) {
    double sum = 0;
    for (const auto& row : cell.rise) sum += row[0] * row[0] + row[1] * row[1] + row[2] * row[2];
    return cell.height_error(result, std::sqrt(sum) * std::abs(cell.step.in_unit));
  }
};
