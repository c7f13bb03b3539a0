// What the products of the horizon are made of. ray_search.hpp has the search itself.

// Turns an offset in cells into the reciprocal of its length on the ground, in steps of height.
template <class V>
struct GroundRuler {
  V across;  // the terms of a quadratic form in columns and rows
  V mixed;
  V down;
  V scale;

  CLINO_FORMULA static GroundRuler of(const BasicMetric<V>& m) {
    return {mul_add(m.east_per_row, m.east_per_row, m.north_per_row * m.north_per_row),
            splat<V>(-2.0F) *
                mul_add(m.east_per_column, m.east_per_row, m.north_per_column * m.north_per_row),
            mul_add(m.east_per_column, m.east_per_column, m.north_per_column * m.north_per_column),
            magnitude(neg_mul_add(m.east_per_row, m.north_per_column,
                                  m.east_per_column * m.north_per_row))};
  }

  [[nodiscard]] CLINO_FORMULA V per_length(V columns, V rows) const {
    return scale * reciprocal_root(mul_add(mul_add(across, columns, mixed * rows), columns,
                                           down * rows * rows));
  }

  // No sample has a larger per_length() than this times that of an earlier sample on its ray. On a
  // sheared grid, a step along the ray can come a little nearer.
  [[nodiscard]] CLINO_FORMULA V slack() const {
    const V shear = magnitude(mixed);
    const V square = splat<V>(2.0F) * square_root(across) * square_root(down);
    return splat<V>(1.001F) * square_root((square + shear) / magnitude(square - shear));
  }
};

// The sample of a ray with the largest tangent, or with the least.
template <class V>
struct Extreme {
  V tangent;  // infinite until there is a sample
  V rise;
  V number;  // its place on the ray, from 1

  // A void has a tangent of NaN, and so is never taken.
  template <bool Largest>
  CLINO_FORMULA void consider(V its_tangent, V its_rise, V its_number) {
    const auto wins = Largest ? greater(its_tangent, tangent) : greater(tangent, its_tangent);
    tangent = Largest ? raised(tangent, its_tangent) : lowered(tangent, its_tangent);
    rise = choose(wins, its_rise, rise);
    number = choose(wins, its_number, number);
  }
};

template <class V>
struct Sighting {
  Extreme<V> highest;
  Extreme<V> lowest;
};

// A straight line from a cell towards the sun, above a planet that curves away beneath it.
template <class V>
struct Sunbeam {
  V climb;  // over one step
  V bend;   // how far the ground falls away over the first step

  // `per_diameter` is the reciprocal of the planet's diameter, in steps of height.
  CLINO_FORMULA static Sunbeam of(V per_step, float tangent, float per_diameter) {
    return {splat<V>(tangent) / per_step, splat<V>(per_diameter) / (per_step * per_step)};
  }

  // How far the ground is above the beam after so many steps. It lies a `share` of the way from one
  // cell to the other. NaN if either is a void.
  [[nodiscard]] CLINO_FORMULA V excess(V one_rise, V other_rise, V share, V steps) const {
    return neg_mul_add(steps, mul_add(steps, bend, climb),
                       mul_add(share, other_rise - one_rise, one_rise));
  }
};

template <class V>
CLINO_FORMULA V degrees_from_tangent(V tangent) {
  const V size = degrees_from_squared_tangent(smaller(tangent * tangent, splat<V>(largest_square)));
  return choose(greater(splat<V>(0.0F), tangent), splat<V>(0.0F) - size, size);
}

// A product of the horizon is a sum over its rays. It defines term(Sighting), unless it follows the
// sun, and finish(sum), which gives the cell's value.
struct RayFormula {
  bool needs_lowest = false;
  bool ignores_horizon_below_level = false;

  static Footprint footprint(const Stencil& stencil, const Product& about) {
    return footprint_of_rays(about.rays, stencil.horizon);
  }
};
