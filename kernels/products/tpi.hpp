// Weiss's topographic position index.
struct Tpi : Formula {
  static constexpr Product about{"tpi",
                                 "The height above the mean of the eight neighbours",
                                 "over edges voids",
                                 Needs::heights,
                                 ValueKind::deviation,
                                 Fit::mean};

  static ValueRange range(const Stencil& /*stencil*/) { return {"", 1024}; }

  float factor;

  Tpi(const Stencil& /*stencil*/, HeightStep step) : factor(-step.in_unit / 8) {}

  template <class V>
  CLINO_FORMULA Result<V> of(const Cell<V>& cell) const {
    const V value = mul_add(splat<V>(factor), sum_around(cell.rises), cell.rises.e);
    return {value, value};
  }

  static double error(double result, const ReferenceCell& cell, const Stencil& /*stencil*/) {
    double sum = 0;
    for (const auto& row : cell.rise) sum += row[0] + row[1] + row[2];
    return cell.height_error(result, -sum / 8 * cell.step.in_unit);
  }
};
