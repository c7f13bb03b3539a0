// Roots and angles from exactly rounded operations alone.

// Squares are held below this, for those of a cliff can overflow.
inline constexpr float largest_square = 1e36F;

// A gradient with a smaller square has no direction to speak of.
inline constexpr float flat_square = 1e-30F;

template <class V>
CLINO_FORMULA V guess_reciprocal_root(V square) {
  return subtract_half_bits(0x5f400000, square);  // 0 to 9% high
}

// `guess` is off by the factor sqrt(1 - residual): a minimax fit on [-0.186, 0] undoes that.
template <class V>
CLINO_FORMULA V corrected(V guess, V residual) {
  V correction = mul_add(splat<V>(0.18703079F), residual, splat<V>(0.30019653F));
  correction = mul_add(correction, residual, splat<V>(0.37427798F));
  correction = mul_add(correction, residual, splat<V>(0.4999866F));
  return mul_add(guess * residual, correction, guess);
}

// 1 / sqrt(square), for less than an exact root and a division cost.
template <class V>
CLINO_FORMULA V reciprocal_root(V square) {
  const V guess = guess_reciprocal_root(square);
  return corrected(guess, neg_mul_add(square * guess, guess, splat<V>(1.0F)));
}

// atan(t) / t in degrees: minimax on [0, 1], held to 45 at 1.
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

// atan(sqrt(square)) in degrees, within 0.00002. Exact at 0 and at 45, where class breaks fall.
// Tangents over 1 need the reciprocal, and one reciprocal root gives both.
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

// The angle of (x, y) from the x axis, either way round: 0 to 180 degrees. NaN for (0, 0).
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
