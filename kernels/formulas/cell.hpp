// The input (Cell) and the output (Result) of a product's formula.

template <class V>
struct Cell {
  Neighbourhood<V> rises;  // heights relative to the centre, in the raster's stored units
  Gradient<V> gradient;
  BasicMetric<V> metric;
};

template <class Height>
CLINO_FORMULA auto rises_of(const Neighbourhood<Height>& w) {
  using V = decltype(narrow(w.e));
  return Neighbourhood<V>{rise(w.a, w.e), rise(w.b, w.e), rise(w.c, w.e),
                          rise(w.d, w.e), splat<V>(0.0F), rise(w.f, w.e),
                          rise(w.g, w.e), rise(w.h, w.e), rise(w.i, w.e)};
}

template <class Height, class V>
CLINO_FORMULA Cell<V> cell_without_voids(const Neighbourhood<Height>& w,
                                         const BasicMetric<V>& metric, const Rules& rules) {
  return {rises_of(w), gradient(rise_without_voids(w, rules), metric), metric};
}

template <class V>
CLINO_FORMULA V or_else(V value, V instead) {
  return choose(is_nan(value), instead, value);
}

// Builds a Cell from a neighbourhood whose voids are NaN. Each void neighbour is estimated from the
// plane that the valid cells define. If they define no plane, the centre's rise is NaN.
template <class Height, class V>
CLINO_FORMULA Cell<V> cell_among_voids(const Neighbourhood<Height>& w, const BasicMetric<V>& metric,
                                       const Rules& rules) {
  const Rise<V> steps = rise_among_voids(w, rules);
  const Neighbourhood<V> r = rises_of(w);
  const V right = steps.per_column;
  const V down = steps.per_row;
  const V left = r.e - right;
  const V both = right + down;
  return {{or_else(r.a, left - down), or_else(r.b, r.e - down), or_else(r.c, right - down),
           or_else(r.d, left), choose(is_nan(both), both, r.e), or_else(r.f, right),
           or_else(r.g, left + down), or_else(r.h, down), or_else(r.i, both)},
          gradient(steps, metric),
          metric};
}

// Sums the eight neighbours, in an order that gives the same bits if the raster is flipped.
template <class V>
CLINO_FORMULA V sum_around(const Neighbourhood<V>& r) {
  return ((r.a + r.i) + (r.c + r.g)) + ((r.b + r.h) + (r.d + r.f));
}

// A product's value. `source` is an intermediate that is NaN exactly when the cell is nodata;
// `value` itself may have lost the NaN in a minimum or a comparison.
template <class V>
struct Result {
  V value;
  V source;

  CLINO_FORMULA V or_nodata(float nodata) const {
    return choose(is_nan(source), splat<V>(nodata), value);
  }
};

// The base class of every product, which supplies defaults. A product with several formulas sets
// `variants` to their number and selects one with `variant`. Each variant gets a separate kernel.
struct Formula {
  static constexpr int variants = 1;
  int variant = 0;

  static Footprint footprint(const Stencil& stencil, const Product& about) {
    if (!stencil.over) return {};
    return {.family = Family::fitted_window,
            .reach = reach_of(stencil),
            .scratch_planes = about.fit == Fit::range ? 2 : 0,
            .ignored_parameters = stencil.edges == Edges::nodata ? "method" : "method edges"};
  }
};

template <class Kind, class V>
CLINO_FORMULA V result_of(const Kind& product, const Cell<V>& cell, float nodata) {
  if constexpr (Kind::about.needs == Needs::gradient) {
    return product.of(cell.gradient).or_nodata(nodata);
  } else {
    return product.of(cell).or_nodata(nodata);
  }
}

template <class... Kinds>
struct ProductList {};
