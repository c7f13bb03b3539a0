// The formulas that only `clino gdaldem` offers. They run only on the CPU, with a uniform metric.
// They are tested against gdaldem itself, and have no float64 reference.

struct CombinedShade : Hillshade {
  static constexpr Product about{"gdaldem combined", "", "", Needs::gradient, ValueKind::shade};
  static constexpr int variants = 1;

  using Hillshade::Hillshade;

  template <class V>
  CLINO_FORMULA Result<V> of(const Gradient<V>& g) const {
    const V one = splat<V>(1.0F);
    const V zero = splat<V>(0.0F);
    const V square = smaller(squared_length(g), splat<V>(largest_square));
    const V cosine = facing(g) * reciprocal_root(one + square);
    const V sine = square_root(larger(neg_mul_add(cosine, cosine, one), zero));
    const V dark = degrees_from_axis(cosine, sine) * degrees_from_squared_tangent(square);
    const V lit = larger(neg_mul_add(dark, splat<V>(1.0F / (90 * 90)), one), zero);
    return {mul_add(splat<V>(254.0F), lit, one), squared_length(g)};
  }
};

struct IgorShade : Hillshade {
  static constexpr Product about{"gdaldem igor", "", "", Needs::both, ValueKind::shade};
  static constexpr int variants = 1;

  float outer_weight;

  IgorShade(const Stencil& stencil, HeightStep step)
      : Hillshade({.light = {stencil.light.azimuth, 0}}, step),
        outer_weight(stencil.method == Method::horn ? 0.5F : 0) {}

  template <class V>
  CLINO_FORMULA Result<V> of(const Cell<V>& cell) const {
    // As in gdaldem, the slope uses the cell sizes, but the aspect assumes square, north-up cells.
    const Neighbourhood<V>& r = cell.rises;
    const V across = mul_add(splat<V>(outer_weight), (r.c - r.a) + (r.i - r.g), r.f - r.d);
    const V up_rows = mul_add(splat<V>(outer_weight), (r.a - r.g) + (r.c - r.i), r.b - r.h);
    const V from_sun =
        degrees_from_axis(neg_mul_add(splat<V>(east), across, splat<V>(-north) * up_rows),
                          neg_mul_add(splat<V>(east), up_rows, splat<V>(north) * across));
    const V square = squared_length(cell.gradient);
    const V slope = degrees_from_squared_tangent(smaller(square, splat<V>(largest_square)));
    const V dark = slope * or_else(from_sun, splat<V>(0.0F));
    return {neg_mul_add(dark, splat<V>(255.0F / (90 * 180)), splat<V>(255.0F)), square};
  }
};

struct WilsonTri : Tri {
  static constexpr Product about{"gdaldem wilson", "", "", Needs::heights};

  using Tri::Tri;

  template <class V>
  CLINO_FORMULA Result<V> of(const Cell<V>& cell) const {
    const Neighbourhood<V>& r = cell.rises;
    const V sum = sum_around(Neighbourhood<V>{magnitude(r.a), magnitude(r.b), magnitude(r.c),
                                              magnitude(r.d), r.e, magnitude(r.f), magnitude(r.g),
                                              magnitude(r.h), magnitude(r.i)});
    return {splat<V>(factor / 8) * sum, r.e};
  }
};

using GdaldemProducts = ProductList<CombinedShade, IgorShade, WilsonTri>;
