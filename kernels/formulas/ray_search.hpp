// The search for the horizon, written once for every device. No include guard: see all.hpp, which
// must come first, as must kernels/ray_tables.hpp.
//
// A search takes several groups of cells at once, so that they share the work of its loops. A group
// is a vector on the CPU, and one cell on a GPU. The device describes them with a class that has
//
//   V, groups                          the type of a group's values, and the number of groups
//   rise_near(group, offset)           from each cell to a near sample
//   rise_to(group, offset)             to any other cell of the padded heights
//   rise_to_summit(group, offset)      to the summit around that cell
//   rise_to_peak(group, offset)        to the peak around that cell
//   rise_to_highest(group)              to a height that no padded cell exceeds
//   ruler(group), gradient(group)      each cell's GroundRuler, and its own Rise as slope finds it
//   only_valid(group, values)          the values, with NaN for the cells that have no result
//   void_where(group, mask)            takes away the results of those cells
//   write(output, sums)                stores each cell's RayOutput::value_of()

// A product, and where its results go. `out` is null if the product is not wanted.
template <class Kind>
struct RayOutput {
  Kind product;
  View<float> out;
  float nodata = 0;

  explicit RayOutput(const Task& task) : product(task.stencil) {
    for (const Plane& plane : task.planes) {
      if (plane.product->name != Kind::about.name) continue;
      out = plane.out;
      nodata = plane.nodata;
    }
  }

  [[nodiscard]] CLINO_FORMULA float value_of(float sum) const {
    return sum != sum ? nodata : product.finish(sum);
  }
};

// Returns whether any wanted product passes the test.
template <class Test, class... Kinds>
bool any_wanted(Test test, const RayOutput<Kinds>&... outputs) {
  return ((outputs.out.data != nullptr && test(outputs.product)) || ...);
}

// The kinds of search. Each has kernels of its own.
template <Rays Which, bool Lowest>
struct CellRaysOf {
  static constexpr Rays rays = Which;
  static constexpr bool finds_lowest = Lowest;
  bool ignores_below_level = false;
};

struct SunRays {};

// Calls use(search, outputs...), with the kind of search that the task needs.
template <class Use, class... Kinds>
void with_ray_search(const Task& task, ProductList<Kinds...> /*all*/, Use use) {
  const auto choose_for = [&](const RayOutput<Kinds>&... outputs) {
    const Product& first = *task.planes.front().product;
    if (first.follows_sun()) return use(SunRays(), outputs...);
    if (first.rays == Rays::compass) return use(CellRaysOf<Rays::compass, true>(), outputs...);
    if (any_wanted([](const RayFormula& one) { return one.needs_lowest; }, outputs...))
      return use(CellRaysOf<Rays::fan, true>(), outputs...);
    const auto looks_down = [](const RayFormula& one) { return !one.ignores_horizon_below_level; };
    use(CellRaysOf<Rays::fan, false>{!any_wanted(looks_down, outputs...)}, outputs...);
  };
  choose_for(RayOutput<Kinds>(task)...);
}

// Empty braces do not do this, because the constructor of a NEON vector leaves it uninitialised.
template <class V, std::size_t Count>
CLINO_FORMULA void clear(std::array<V, Count>& totals) {
  CLINO_UNROLL
  for (std::size_t k = 0; k < Count; ++k) totals[k] = splat<V>(0.0F);
}

// A tangent or an excess below this means that the ray has had no sample yet.
inline constexpr float no_sample = -0x1p127F;

template <class Cells>
CLINO_FORMULA auto own_rise(Cells& cells, int group, float columns, float rows) {
  using V = typename Cells::V;
  const Rise<V> gradient = cells.gradient(group);
  return mul_add(gradient.per_column, splat<V>(columns), gradient.per_row * splat<V>(rows));
}

// Searches a fan or a compass. If `Measures`, each cell measures its own distances. Otherwise they
// are listed in the table.
template <class Search, bool Measures, class Cells>
class CellRaySearch {
  using V = typename Cells::V;
  static constexpr int groups = Cells::groups;

 public:
  CLINO_FORMULA CellRaySearch(Search search, Cells& cells, const RayTableView& table)
      : search_(search), cells_(cells), table_(table) {}

  template <class... Kinds>
  CLINO_FORMULA void run(const RayOutput<Kinds>&... outputs) {
    sum_rays(Sum<Kinds>{outputs}...);
  }

 private:
  template <class Kind>
  struct Sum {
    static constexpr bool is_of_search = Kind::about.rays == Search::rays;
    const RayOutput<Kind>& output;
    std::array<V, groups> totals{};
  };

  template <class... Sums>
  CLINO_FORMULA void sum_rays(Sums... sums) {
    (clear(sums.totals), ...);
    if (!Search::finds_lowest && table_.stage_count > 0) {
      CLINO_UNROLL
      for (int group = 0; group < groups; ++group) slack_[group] = cells_.ruler(group).slack();
    }
    for (int k = 0; k < table_.ray_count; ++k) {
      search_ray(table_.rays[k]);
      (add_terms(sums), ...);
    }
    (write(sums), ...);
  }

  CLINO_FORMULA void search_ray(const ListedRay ray) {
    const V zero = splat<V>(0.0F);
    CLINO_UNROLL
    for (int group = 0; group < groups; ++group)
      found_[group] = {{splat<V>(-INFINITY), zero, zero}, {splat<V>(INFINITY), zero, zero}};
    follow<true>(ray, ray.first_sample, ray.end_of_near_samples);
    for (int k = ray.first_stage; k < ray.end_stage; ++k) {
      const RayStage stage = table_.stages[k];
      if (Search::finds_lowest || could_raise_horizon(stage))
        follow<false>(ray, stage.first_sample, stage.end_sample);
    }
    if constexpr (Search::rays == Rays::fan) take_own_gradient_if_empty(ray);
  }

  [[nodiscard]] CLINO_FORMULA V per_length(int group, const RaySample& sample) const {
    if constexpr (!Measures) return splat<V>(sample.per_length);
    return cells_.ruler(group).per_length(splat<V>(sample.columns), splat<V>(sample.rows));
  }

  template <bool Near>
  CLINO_FORMULA void follow(const ListedRay& ray, int first, int end) {
#ifdef __CUDA_ARCH__
#pragma unroll(Measures ? 2 : 4)  // a GPU needs the loads of several samples in flight at once
#endif

    for (int k = first; k < end; ++k) {
      const RaySample sample = table_.samples[k];
      const V number = splat<V>(static_cast<float>(k - ray.first_sample + 1));
      CLINO_UNROLL
      for (int group = 0; group < groups; ++group) {
        const V up =
            Near ? cells_.rise_near(group, sample.offset) : cells_.rise_to(group, sample.offset);
        const V tangent = up * per_length(group, sample);
        found_[group].highest.template consider<true>(tangent, up, number);
        if constexpr (Search::finds_lowest)
          found_[group].lowest.template consider<false>(tangent, up, number);
      }
    }
  }

  // The summit at the stage's nearest distance bounds its tangents, if they are positive. A horizon
  // that is still below the level could be raised by any ground, unless the products ignore it.
  [[nodiscard]] CLINO_FORMULA bool could_raise_horizon(const RayStage& stage) const {
    const V zero = splat<V>(0.0F);
    const V settled = splat<V>(search_.ignores_below_level ? no_sample : 0.0F);
    const RaySample nearest = table_.samples[stage.first_sample];
    V most = zero;
    CLINO_UNROLL
    for (int group = 0; group < groups; ++group) {
      const V so_far = found_[group].highest.tangent;
      const V to_beat = choose(greater(settled, so_far), splat<V>(-INFINITY), larger(so_far, zero));
      const V bound = cells_.rise_to_summit(group, stage.summit_offset) *
                      (per_length(group, nearest) * slack_[group]);
      most = raised(most, bound - to_beat);
    }
    return any(greater(most, zero));
  }

  CLINO_FORMULA void take_own_gradient_if_empty(const ListedRay& ray) {
    V least = found_[0].highest.tangent;
    CLINO_UNROLL
    for (int group = 1; group < groups; ++group)
      least = smaller(least, found_[group].highest.tangent);
    if (!any(greater(splat<V>(no_sample), least))) [[likely]]
      return;
    CLINO_UNROLL
    for (int group = 0; group < groups; ++group) {
      auto& [highest, lowest] = found_[group];
      const auto is_empty = greater(splat<V>(no_sample), cells_.only_valid(group, highest.tangent));
      if (!any(is_empty)) continue;
      const V tangent = own_rise(cells_, group, ray.columns, ray.rows) *
                        cells_.ruler(group).per_length(splat<V>(ray.columns), splat<V>(ray.rows));
      cells_.void_where(group, is_nan(choose(is_empty, tangent, splat<V>(0.0F))));
      highest.tangent = choose(is_empty, tangent, highest.tangent);
      lowest.tangent = choose(is_empty, tangent, lowest.tangent);
    }
  }

  template <class Kind>
  CLINO_FORMULA void add_terms(Sum<Kind>& sum) const {
    if constexpr (Sum<Kind>::is_of_search) {
      if (sum.output.out.data == nullptr) return;
      CLINO_UNROLL
      for (int group = 0; group < groups; ++group)
        sum.totals[group] = sum.totals[group] + sum.output.product.term(found_[group]);
    }
  }

  template <class Kind>
  CLINO_FORMULA void write(const Sum<Kind>& sum) const {
    if constexpr (Sum<Kind>::is_of_search) {
      if (sum.output.out.data != nullptr) cells_.write(sum.output, sum.totals);
    }
  }

  std::array<Sighting<V>, groups> found_{};
  std::array<V, groups> slack_{};
  Search search_;
  Cells& cells_;
  RayTableView table_;
};

// Sums the weights of the sun's rays that reach each cell.
template <class Cells>
class SunSearch {
  using V = typename Cells::V;
  static constexpr int groups = Cells::groups;

 public:
  CLINO_FORMULA SunSearch(Cells& cells, float per_diameter)
      : cells_(cells), per_diameter_(per_diameter) {}

  template <class... Kinds>
  CLINO_FORMULA void run(const SunPath* paths, int count, const RayOutput<Kinds>&... outputs) {
    clear(totals_);
    for (int k = 0; k < count; ++k) add_ray(paths[k]);
    (write(outputs), ...);
  }

 private:
  static constexpr int first_steps = 3;  // which no summit could rule out

  enum class Bound { summit, peak, highest };

  CLINO_FORMULA void add_ray(const SunPath path) {
    CLINO_UNROLL
    for (int group = 0; group < groups; ++group) {
      const V per_step =
          cells_.ruler(group).per_length(splat<V>(path.columns), splat<V>(path.rows));
      beams_[group] = Sunbeam<V>::of(per_step, path.tangent, per_diameter_);
      excess_[group] = splat<V>(-INFINITY);
    }
    follow(path, 1, first_steps);
    for (int leg = first_steps + 1; leg <= path.steps; leg += leg_steps) {
      if (!could_hide_sun<Bound::highest>(0, leg)) break;
      if (!could_hide_sun<Bound::peak>(path.middle_offset(leg, leg_steps), leg)) continue;
      const int end = std::min(leg + leg_steps, path.steps + 1);
      for (int stage = leg; stage < end; stage += stage_steps) {
        if (could_hide_sun<Bound::summit>(path.middle_offset(stage, stage_steps), stage))
          follow(path, stage, stage_steps);
      }
    }

    const V zero = splat<V>(0.0F);
    CLINO_UNROLL
    for (int group = 0; group < groups; ++group) {
      V excess = excess_[group];
      const auto is_empty = greater(splat<V>(no_sample), cells_.only_valid(group, excess));
      if (any(is_empty)) [[unlikely]] {
        const V own = own_rise(cells_, group, path.columns, path.rows) - beams_[group].climb;
        excess = choose(is_empty, own, excess);
        cells_.void_where(group, is_nan(excess));
      }
      totals_[group] = mul_add(choose(greater(excess, zero), zero, splat<V>(1.0F)),
                               splat<V>(path.weight), totals_[group]);
    }
  }

  CLINO_FORMULA void follow(const SunPath& path, int first, int count) {
    const int last = std::min(first + count - 1, path.steps);
    for (int step = first; step <= last; ++step) {
      const float share = path.share_at(step);
      const int one = path.offset_at(step);
      const int other = share > 0 ? one + path.sideways : one;
      CLINO_UNROLL
      for (int group = 0; group < groups; ++group) {
        const V here =
            beams_[group].excess(cells_.rise_to(group, one), cells_.rise_to(group, other),
                                 splat<V>(share), splat<V>(static_cast<float>(step)));
        excess_[group] = raised(excess_[group], here);
      }
    }
    // Any ground matters to a cell with no sample yet, and none to a cell in shadow. The margin is
    // for rounding.
    CLINO_UNROLL
    for (int group = 0; group < groups; ++group) {
      const V lit = choose(greater(splat<V>(no_sample), excess_[group]), splat<V>(-INFINITY),
                           splat<V>(0.999F) * beams_[group].climb);
      harmless_rise_[group] = cells_.only_valid(
          group, choose(greater(excess_[group], splat<V>(0.0F)), splat<V>(INFINITY), lit));
    }
  }

  // Whether ground as high as that bound could change a cell, from that step on.
  template <Bound Which>
  [[nodiscard]] CLINO_FORMULA bool could_hide_sun(int offset, int step) const {
    V most = splat<V>(0.0F);
    CLINO_UNROLL
    for (int group = 0; group < groups; ++group) {
      const V up = Which == Bound::summit ? cells_.rise_to_summit(group, offset)
                   : Which == Bound::peak ? cells_.rise_to_peak(group, offset)
                                          : cells_.rise_to_highest(group);
      most =
          raised(most, neg_mul_add(harmless_rise_[group], splat<V>(static_cast<float>(step)), up));
    }
    return any(greater(most, splat<V>(0.0F)));
  }

  template <class Kind>
  CLINO_FORMULA void write(const RayOutput<Kind>& output) const {
    if constexpr (Kind::about.follows_sun()) {
      if (output.out.data != nullptr) cells_.write(output, totals_);
    }
  }

  std::array<Sunbeam<V>, groups> beams_{};
  std::array<V, groups> excess_{};         // the most by which the ground has been above the beam
  std::array<V, groups> harmless_rise_{};  // over one step: ground below this changes nothing
  std::array<V, groups> totals_{};
  Cells& cells_;
  float per_diameter_;
};
