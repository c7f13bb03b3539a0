template <class V>
CLINO_FORMULA V slope(const Gradient<V>& g, const Rules& rules) {
  const V square = mul_add(g.east, g.east, g.north * g.north);
  const V finite = smaller(square, splat<V>(1e36F));  // the square of a cliff can overflow
  const V value = rules.percent
                      ? splat<V>(100.0F) * square_root(finite)
                      : splat<V>(rules.unit_per_degree) * degrees_from_squared_tangent(finite);
  return choose(is_nan(square), splat<V>(rules.out_nodata), value);
}
