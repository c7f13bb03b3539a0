// With --over, a product is given a synthetic 3x3 Cell that represents the fit to the whole window,
// so the product needs no second formula.

template <Fit How, class V>
CLINO_FORMULA Cell<V> fitted_cell(const Terms<How, V>& terms, const BasicMetric<V>& metric) {
  const V zero = splat<V>(0.0F);
  const V first = terms.of[0];
  const V centre = choose(is_nan(first), first, zero);
  if constexpr (How == Fit::mean) {
    return {{first, first, first, first, centre, first, first, first, first}, {zero, zero}, metric};
  } else if constexpr (How == Fit::range) {
    return {{first, zero, zero, zero, centre, zero, zero, zero, zero}, {zero, zero}, metric};
  } else if constexpr (How == Fit::plane) {
    return {{zero, zero, zero, zero, centre, zero, zero, zero, zero},
            gradient(Rise<V>{first, terms.of[1]}, metric),
            metric};
  } else {  // Fit::quadratic
    // The rises hold only the second-order terms: added to the slope, they would be rounded away.
    const V across = terms.of[2];
    const V twist = terms.of[3];
    const V down = terms.of[4];
    return {{twist, down, zero - twist, across, centre, across, zero - twist, down, twist},
            gradient(Rise<V>{first, terms.of[1]}, metric),
            metric};
  }
}
