// Reciprocal square roots and arctangents, built only from exactly rounded operations.

// Squared gradients are clamped to this value, because the square at a cliff can overflow.
inline constexpr float largest_square = 1e36F;

// A gradient whose squared length is below this value counts as flat, and has no direction.
inline constexpr float flat_square = 1e-30F;

// A first estimate of 1 / sqrt(square), by the "fast inverse square root" bit trick.
template <class V>
CLINO_FORMULA V guess_reciprocal_root(V square) {
  return subtract_half_bits(0x5f400000, square);  // 0 to 9% too high
}

// Returns guess / sqrt(1 - residual), which removes the guess's error. The polynomial is a minimax
// fit for residuals in [-0.186, 0].
template <class V>
CLINO_FORMULA V corrected(V guess, V residual) {
  V correction = mul_add(splat<V>(0.18703079F), residual, splat<V>(0.30019653F));
  correction = mul_add(correction, residual, splat<V>(0.37427798F));
  correction = mul_add(correction, residual, splat<V>(0.4999866F));
  return mul_add(guess * residual, correction, guess);
}

// Returns 1 / sqrt(square), more cheaply than an exact root followed by a division.
template <class V>
CLINO_FORMULA V reciprocal_root(V square) {
  const V guess = guess_reciprocal_root(square);
  return corrected(guess, neg_mul_add(square * guess, guess, splat<V>(1.0F)));
}

// Returns atan(t) / t in degrees. The polynomial is a minimax fit on [0, 1], constrained to give
// exactly 45 at t = 1.
template <class V>
CLINO_FORMULA V degrees_per_tangent(V t) {
  const V t2 = t * t;
  V series = mul_add(splat<V>(-0.22776352F), t2, splat<V>(1.2368469F));
  series = mul_add(series, t2, splat<V>(-3.1817045F));
  series = mul_add(series, t2, splat<V>(5.509339F));
  series = mul_add(series, t2, splat<V>(-7.9634237F));
  series = mul_add(series, t2, splat<V>(11.427484F));
  series = mul_add(series, t2, splat<V>(-19.096518F));
  return mul_add(series, t2, splat<V>(57.29574F));
}

// Returns atan(sqrt(square)) in degrees, within 0.00002. The result is exact at 0 and at 45, where
// class breaks fall. A tangent above 1 is handled through its cotangent, and a single reciprocal
// root gives both the tangent and the cotangent.
template <class V>
CLINO_FORMULA V degrees_from_squared_tangent(V square) {
  const V one = splat<V>(1.0F);
  const V cotangent_guess = guess_reciprocal_root(square);
  const V tangent_guess = square * cotangent_guess;
  const V t = corrected(smaller(tangent_guess, cotangent_guess),
                        neg_mul_add(tangent_guess, cotangent_guess, one));
  const V series = degrees_per_tangent(t);
  return choose(greater(square, one), neg_mul_add(series, t, splat<V>(90.0F)), series * t);
}

// Returns the unsigned angle between (x, y) and the x axis, from 0 to 180 degrees. NaN for (0, 0).
template <class V>
CLINO_FORMULA V degrees_from_axis(V x, V y) {
  const V along = magnitude(x);
  const V across = magnitude(y);
  const auto steep = greater(across, along);
  const V t = choose(steep, along, across) / choose(steep, across, along);
  const V series = degrees_per_tangent(t);
  const V acute = choose(steep, neg_mul_add(series, t, splat<V>(90.0F)), series * t);
  return choose(greater(splat<V>(0.0F), x), splat<V>(180.0F) - acute, acute);
}
