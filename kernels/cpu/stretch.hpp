// A stretch of one row, as the groups of cells that formulas/ray_search.hpp searches together. No
// include guard: see formulas/all.hpp.

template <class Height>
class Stretch {
  using HeightTag = hn::ScalableTag<Height>;
  using Tag = hn::Rebind<float, HeightTag>;

 public:
  using V = hn::Vec<Tag>;
  static constexpr int groups = 4;
  static constexpr Index lanes = hn::MaxLanes(Tag());
  static constexpr Index length = groups * lanes;
  static_assert(length <= PaddedHeights<Height>::overrun);

  // `area` is at most `length` cells of one row. The lanes past its end count as voids.
  HWY_INLINE Stretch(const Task& task, const MetricView& metric,
                     const PaddedHeights<Height>& padded, const Rect& area)
      : task_(task),
        area_(area),
        first_(padded.at(area.x, area.y)),
        plane_cells_(padded.plane_cells()),
        highest_(padded.highest()) {
    std::array<std::array<float, length>, 4> entries{};
    for (Index k = 0; metric.patches != nullptr && k < length; ++k) {
      const Metric own = metric.in_patch(area.x + std::min(k, area.width - 1), area.y);
      entries[0][k] = own.east_per_column;
      entries[1][k] = own.east_per_row;
      entries[2][k] = own.north_per_column;
      entries[3][k] = own.north_per_row;
    }
    for (int group = 0; group < groups; ++group) {
      const auto entry = [&](int which)
                             HWY_ATTR { return hn::LoadU(Tag(), &entries[which][group * lanes]); };
      rulers_[group] = GroundRuler<V>::of(
          metric.patches != nullptr ? BasicMetric<V>{entry(0), entry(1), entry(2), entry(3)}
                                    : splat_metric<V>(metric.of_row(area.y)));
      centres_[group] = hn::LoadU(HeightTag(), first_ + group * lanes);
      validity_[group] = (narrow(centres_[group]) + rulers_[group].scale) * splat<V>(0.0F);
      void_where(group, greater(hn::Iota(Tag(), static_cast<float>(group * lanes + 1)),
                                splat<V>(static_cast<float>(area.width))));
      is_all_void_ = is_all_void_ && hn::AllTrue(Tag(), is_nan(validity_[group]).lanes);
    }
  }

  [[nodiscard]] bool is_all_void() const { return is_all_void_; }
  [[nodiscard]] HWY_INLINE const GroundRuler<V>& ruler(int group) const { return rulers_[group]; }

  [[nodiscard]] HWY_INLINE V rise_to(int group, Index offset) const {
    return rise(hn::LoadU(HeightTag(), first_ + offset + group * lanes), centres_[group]);
  }
  [[nodiscard]] HWY_INLINE V rise_near(int group, int offset) const {
    return rise_to(group, offset);
  }
  [[nodiscard]] HWY_INLINE V rise_to_summit(int group, int offset) const {
    return rise_to(group, plane_cells_ + offset);
  }
  [[nodiscard]] HWY_INLINE V rise_to_peak(int group, int offset) const {
    return rise_to(group, 2 * plane_cells_ + offset);
  }
  [[nodiscard]] HWY_INLINE V rise_to_highest(int group) const {
    return rise(hn::Set(HeightTag(), highest_), centres_[group]);
  }

  [[nodiscard]] HWY_INLINE V only_valid(int group, V values) const {
    return values + validity_[group];
  }

  HWY_INLINE void void_where(int group, Mask<V> mask) {
    validity_[group] = choose(mask, splat<V>(NAN), validity_[group]);
  }

  [[nodiscard]] HWY_INLINE const Rise<V>& gradient(int group) {
    if (!has_gradient_[group]) find_gradient(group);
    return gradients_[group];
  }

  template <class Kind>
  HWY_INLINE void write(const RayOutput<Kind> output, const std::array<V, groups>& sums) const {
    std::array<float, length> all;  // NOLINT(*-member-init): filled at once
    for (int group = 0; group < groups; ++group)
      hn::StoreU(only_valid(group, sums[group]), Tag(), &all[group * lanes]);
    float* const out = &output.out.at(area_.x, area_.y);
    for (Index k = 0; k < area_.width; ++k) out[k] = output.value_of(all[k]);
  }

  void write_voids() const {
    for (const Plane& plane : task_.planes) fill_cells(plane.out.part(area_), plane.nodata);
  }

 private:
  // Only cells on an edge or beside a void need this, so it takes the slow path.
  HWY_NOINLINE void find_gradient(int group) {
    const auto& heights = std::get<Heights<Height>>(task_.heights);
    std::array<std::array<Height, lanes>, 9> around{};
    for (Index lane = 0; lane < lanes; ++lane) {
      const Index x = area_.x + std::min<Index>(group * lanes + lane, area_.width - 1);
      const auto cells = std::bit_cast<std::array<Height, 9>>(
          neighbourhood_at(heights, x, area_.y, Edges::extrapolate));
      for (std::size_t k = 0; k < cells.size(); ++k)
        around[k][lane] = upright(cells[k], task_.step);
    }
    const auto at = [&](int k) HWY_ATTR { return hn::LoadU(HeightTag(), around[k].data()); };
    gradients_[group] =
        rise_among_voids(Neighbourhood<hn::Vec<HeightTag>>{at(0), at(1), at(2), at(3), at(4), at(5),
                                                           at(6), at(7), at(8)},
                         rules_of({}));
    has_gradient_[group] = true;
  }

  std::array<hn::Vec<HeightTag>, groups> centres_;
  std::array<V, groups> validity_;  // 0, or NaN for a cell that has no result
  std::array<GroundRuler<V>, groups> rulers_;
  std::array<Rise<V>, groups> gradients_;
  const Task& task_;
  Rect area_;
  const Height* first_;
  Index plane_cells_;
  Height highest_;
  std::array<bool, groups> has_gradient_{};
  bool is_all_void_ = true;
};
