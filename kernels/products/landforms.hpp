// The geomorphons of Jasiewicz and Stepinski, decided as GRASS's r.geomorphon does by default.
struct Landforms : RayFormula {
  static constexpr std::array<ProductCategory, 10> forms{{{"flat", "#dcdcdc"},
                                                          {"peak", "#380000"},
                                                          {"ridge", "#c80000"},
                                                          {"shoulder", "#ff5014"},
                                                          {"spur", "#fad23c"},
                                                          {"slope", "#ffff3c"},
                                                          {"hollow", "#b4e614"},
                                                          {"footslope", "#3cfa96"},
                                                          {"valley", "#0000ff"},
                                                          {"pit", "#000038"}}};
  static constexpr Product about{.name = "landforms",
                                 .summary = "Ten forms of ground, such as ridge, slope and valley",
                                 .parameters = "radius flat",
                                 .needs = Needs::both,
                                 .value_kind = ValueKind::category,
                                 .fit = Fit::none,
                                 .categories = forms,
                                 .rays = Rays::compass};

  static ValueRange range(const Stencil& /*stencil*/) { return {"1", 16}; }

  float flat;  // as a tangent

  explicit Landforms(const Stencil& stencil)
      : RayFormula{.needs_lowest = true},
        flat(static_cast<float>(std::abs(std::tan(stencil.horizon.flat / degrees_per_radian)))) {}

  // Returns 1 if the ground is higher in that direction, 16 if it is lower, and otherwise 0. The
  // two angles are compared by exact cross-multiplication, so that a true tie is always one.
  template <class V>
  [[nodiscard]] CLINO_FORMULA V term(const Sighting<V>& found) const {
    const V zero = splat<V>(0.0F);
    const auto& [highest, lowest] = found;
    const V above = magnitude(highest.rise) * lowest.number;
    const V below = magnitude(lowest.rise) * highest.number;
    const V lead = (above - below) + (neg_mul_add(magnitude(lowest.rise), highest.number, below) -
                                      neg_mul_add(magnitude(highest.rise), lowest.number, above));
    const V sign = choose(greater(lead, zero), splat<V>(1.0F),
                          choose(greater(zero, lead), splat<V>(16.0F), zero));
    return choose(greater(larger(highest.tangent, zero - lowest.tangent), splat<V>(flat)), sign,
                  zero);
  }

  static constexpr int form_of(int lower, int higher) {
    // A hexadecimal digit for each number of higher directions, with 0 last.
    constexpr std::array<std::uint64_t, 9> rows{
        0xA99988111, 0x99988811, 0x9776641, 0x766644, 0x66544, 0x5533, 0x333, 0x33, 0x2};
    return static_cast<int>(rows[lower] >> (4 * higher) & 15U);
  }

  [[nodiscard]] CLINO_FORMULA static float finish(float sum) {
    return static_cast<float>(form_of(static_cast<int>(sum) / 16, static_cast<int>(sum) % 16));
  }

  // A direction that is within rounding of a tie, or of the flat angle, may count either way.
  static double error(double result, const ReferenceCell& cell, const Stencil& stencil) {
    std::array<int, 2> least{};  // the numbers of lower and of higher directions
    std::array<int, 2> most{};
    for (const auto& [highest, lowest] : cell.rays) {
      const double size = std::max(std::abs(highest), std::abs(lowest));
      const double over = size - stencil.horizon.flat / degrees_per_radian;
      const double lead = std::abs(highest) - std::abs(lowest);
      for (const int side : {0, 1}) {
        const double margin = std::min(over, side == 0 ? -lead : lead);
        least.at(side) += margin > 2e-6 * size ? 1 : 0;
        most.at(side) += margin > -2e-6 * size ? 1 : 0;
      }
    }
    for (int lower = least[0]; lower <= most[0]; ++lower) {
      for (int higher = least[1]; higher <= std::min(most[1], 8 - lower); ++higher) {
        if (form_of(lower, higher) == result) return 0;
      }
    }
    return std::isnan(result) ? result : 1;
  }
};
