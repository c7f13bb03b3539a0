// From a window of heights to the gradient on the ground.

// The change in height over one column and over one row. NaN where it cannot be determined.
template <class V>
struct Rise {
  V per_column;
  V per_row;
};

template <class V>
struct Gradient {
  V east;
  V north;
};

// Combines the differences along three parallel lines (rows or columns) with the method's weights.
// The outer lines are added to each other first, so that a flipped raster gives the same bits.
template <class V>
CLINO_FORMULA V weigh_lines(V first, V middle, V last, const Rules& rules) {
  return mul_add(splat<V>(rules.outer_weight), first + last,
                 splat<V>(rules.middle_weight) * middle);
}

// Takes differences before summing, because a sum of large Float32 heights loses the low digits
// that the slope depends on.
template <class Height>
CLINO_FORMULA auto rise_without_voids(const Neighbourhood<Height>& w, const Rules& rules) {
  using V = decltype(narrow(w.e));
  return Rise<V>{weigh_lines(rise(w.c, w.a), rise(w.f, w.d), rise(w.i, w.g), rules),
                 weigh_lines(rise(w.g, w.a), rise(w.h, w.b), rise(w.i, w.c), rules)};
}

// Returns the rise over two cells along a line: the central difference if both ends are valid, or
// else twice the one-sided difference on the valid side.
template <class Height>
CLINO_FORMULA auto line_rise(Height before, Height middle, Height after) {
  const auto central = rise(after, before);
  const auto forward = rise(after, middle);
  const auto half = choose(is_nan(forward), rise(middle, before), forward);
  return choose(is_nan(central), half + half, central);
}

// Like weigh_lines(), but leaves out lines that are NaN and rescales the other weights. If all
// three lines are valid, the result is bit-identical to weigh_lines().
template <class V>
CLINO_FORMULA V weigh_valid_lines(V first, V middle, V last, const Rules& rules) {
  const V zero = splat<V>(0.0F);
  const V one = splat<V>(1.0F);
  const V sum =
      weigh_lines(choose(is_nan(first), zero, first), choose(is_nan(middle), zero, middle),
                  choose(is_nan(last), zero, last), rules);
  const V weight = weigh_lines(choose(is_nan(first), zero, one), choose(is_nan(middle), zero, one),
                               choose(is_nan(last), zero, one), rules);
  return sum * (splat<V>(0.5F) / weight);  // with no valid line, 0 * infinity gives NaN
}

// Like rise_without_voids(), for a neighbourhood that may hold voids, which must be NaN.
template <class Height>
CLINO_FORMULA auto rise_among_voids(const Neighbourhood<Height>& w, const Rules& rules) {
  using V = decltype(narrow(w.e));
  Rise<V> result = rise_without_voids(w, rules);
  const V zero = splat<V>(0.0F);
  const V centre = narrow(w.e);
  const V lacking = choose(is_nan(centre), zero, result.per_column + result.per_row);
  if (rules.estimate_beside_voids && any(is_nan(lacking))) {
    result = {weigh_valid_lines(line_rise(w.a, w.b, w.c), line_rise(w.d, w.e, w.f),
                                line_rise(w.g, w.h, w.i), rules),
              weigh_valid_lines(line_rise(w.a, w.d, w.g), line_rise(w.b, w.e, w.h),
                                line_rise(w.c, w.f, w.i), rules)};
  }
  result.per_column = choose(is_nan(centre), centre, result.per_column);
  return result;
}

template <class V>
CLINO_FORMULA Gradient<V> gradient(const Rise<V>& steps, const BasicMetric<V>& metric) {
  return {mul_add(metric.east_per_column, steps.per_column, metric.east_per_row * steps.per_row),
          mul_add(metric.north_per_column, steps.per_column, metric.north_per_row * steps.per_row)};
}

template <class V>
CLINO_FORMULA V squared_length(const Gradient<V>& g) {
  return mul_add(g.east, g.east, g.north * g.north);
}

template <class V>
CLINO_FORMULA BasicMetric<V> splat_metric(const Metric& metric) {
  return {splat<V>(metric.east_per_column), splat<V>(metric.east_per_row),
          splat<V>(metric.north_per_column), splat<V>(metric.north_per_row)};
}

// Returns start + steps * step, for each entry of the metric.
template <class V>
CLINO_FORMULA BasicMetric<V> advance(const BasicMetric<V>& start, const BasicMetric<V>& step,
                                     V steps) {
  return {mul_add(step.east_per_column, steps, start.east_per_column),
          mul_add(step.east_per_row, steps, start.east_per_row),
          mul_add(step.north_per_column, steps, start.north_per_column),
          mul_add(step.north_per_row, steps, start.north_per_row)};
}

// The metric along one row of a patch.
template <class V>
struct PatchRow {
  BasicMetric<V> start;
  BasicMetric<V> step;
};

template <class V>
CLINO_FORMULA PatchRow<V> patch_row(const Patch& patch, int y) {
  const V rows = splat<V>(static_cast<float>(y));
  return {advance(splat_metric<V>(patch.origin), splat_metric<V>(patch.per_y), rows),
          advance(splat_metric<V>(patch.per_x), splat_metric<V>(patch.per_xy), rows)};
}
