// atan(sqrt(square)) in degrees, within 0.00002. Exact at 0 and at 45, where class breaks fall.
//
// The polynomial covers tangents up to 1; steeper ones need the reciprocal. One reciprocal square
// root gives both, and refining a guess at it costs less than an exact root and a division.
template <class V>
CLINO_FORMULA V degrees_from_squared_tangent(V square) {
  const V one = splat<V>(1.0F);
  const V cotangent_guess = subtract_half_bits(0x5f400000, square);  // 0 to 9% high
  const V tangent_guess = square * cotangent_guess;
  const V guess = smaller(tangent_guess, cotangent_guess);

  // Both guesses are off by the factor sqrt(1 - residual): a minimax fit on [-0.186, 0] undoes it.
  const V residual = neg_mul_add(tangent_guess, cotangent_guess, one);
  V correction = mul_add(splat<V>(0.18703079F), residual, splat<V>(0.30019653F));
  correction = mul_add(correction, residual, splat<V>(0.37427798F));
  correction = mul_add(correction, residual, splat<V>(0.4999866F));
  const V t = mul_add(guess * residual, correction, guess);

  // Minimax on [0, 1], held to 45 at 1.
  const V t2 = t * t;
  V series = mul_add(splat<V>(-0.22776352F), t2, splat<V>(1.2368469F));
  series = mul_add(series, t2, splat<V>(-3.1817045F));
  series = mul_add(series, t2, splat<V>(5.509339F));
  series = mul_add(series, t2, splat<V>(-7.9634237F));
  series = mul_add(series, t2, splat<V>(11.427484F));
  series = mul_add(series, t2, splat<V>(-19.096518F));
  series = mul_add(series, t2, splat<V>(57.29574F));
  return choose(greater(square, one), neg_mul_add(series, t, splat<V>(90.0F)), series * t);
}
