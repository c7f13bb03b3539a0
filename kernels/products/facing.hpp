// Northness and eastness: the northward or eastward part of the ground's unit normal. Unlike
// aspect, they have no jump at north, and they are 0 on flat ground.
template <bool Northward>
struct Facing : Formula {
  static constexpr Product about{.name = Northward ? "northness" : "eastness",
                                 .summary = Northward
                                                ? "How steeply the ground faces north, from -1 to 1"
                                                : "How steeply the ground faces east, from -1 to 1",
                                 .parameters = "over method north edges voids",
                                 .value_kind = ValueKind::deviation,
                                 .is_of_aspect = true};

  static ValueRange range(const Stencil& /*stencil*/) {
    return {.unit = "1", .usual_limit = 2, .percentile_step = 0x1p-12F};
  }

  Facing(const Stencil& /*stencil*/, HeightStep /*step*/) {}

  template <class V>
  CLINO_FORMULA Result<V> of(const Gradient<V>& g) const {
    const V one = splat<V>(1.0F);
    const V square = squared_length(g);
    const V uphill = (Northward ? g.north : g.east) *
                     reciprocal_root(one + smaller(square, splat<V>(largest_square)));
    return {splat<V>(0.0F) - larger(smaller(uphill, one), splat<V>(-1.0F)), square};
  }

  static double error(double result, const ReferenceCell& cell, const Stencil& /*stencil*/) {
    return std::abs(result +
                    (Northward ? cell.north : cell.east) / std::hypot(cell.east, cell.north, 1.0));
  }
};

using Northness = Facing<true>;
using Eastness = Facing<false>;
