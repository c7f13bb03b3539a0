#include "io/input/height_check.hpp"

#include <algorithm>
#include <vector>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/input/collar.hpp"

namespace clino {
namespace {

HeightLimits limits_for(const HeightRules& rules) {
  const auto steps_of = [&](double metres) { return metres / std::abs(rules.metres_per_step); };
  const auto stored = [&](double metres) {
    return (metres - rules.metres_at_zero) / rules.metres_per_step;
  };
  // If the unit of the cell size is unknown, assume cells as coarse as those of a world map.
  const double cell = rules.cell_metres.value_or(1000);
  return {.apply = rules.mode == HeightRules::Mode::apply,
          .low_ground = steps_of(std::clamp(20 * cell, 30.0, 150.0)),
          .least_wall = steps_of(10),
          .steepest_shore = steps_of(200 + 10 * cell),
          .lowest_land = std::min(stored(-500), stored(9000)),
          .highest_land = std::max(stored(-500), stored(9000)),
          .steepest_step = steps_of(500 + 4 * cell),
          .largest = steps_of(1e8)};
}

// Whether an area is too narrow to show what surrounds a value, as a halo is.
bool is_thin(Size size) {
  return std::min(size.width, size.height) < 3;
}

// Calls use(one, other, x, y) for each pair of valid cells that are adjacent in a row or a column.
template <class Height, class Use>
void for_each_pair(View<const Height> cells, Height nodata, Use use) {
  for (Index y = 0; y < cells.height; ++y) {
    const Height* row = cells.row(y);
    const Height* below = y + 1 < cells.height ? cells.row(y + 1) : nullptr;
    for (Index x = 0; x < cells.width; ++x) {
      if (!is_valid(row[x], nodata)) continue;
      if (x + 1 < cells.width && is_valid(row[x + 1], nodata)) use(row[x], row[x + 1], x, y);
      if (below != nullptr && is_valid(below[x], nodata)) use(row[x], below[x], x, y);
    }
  }
}

template <class Height>
bool holds(View<const Height> cells, Height value) {
  int found = 0;
  for (Index y = 0; y < cells.height && found == 0; ++y) {
    for (const Height cell : std::span(cells.row(y), cells.width))
      found |= static_cast<int>(cell == value);
  }
  return found != 0;
}

// A quick test, which lets most of the sea floor skip for_each_pair().
template <class Height>
bool has_step_over(View<const Height> cells, Height limit) {
  int found = 0;
  for (Index y = 0; y < cells.height && found == 0; ++y) {
    const Height* row = cells.row(y);
    const Height* above = cells.row(std::max<Index>(y - 1, 0));
    found |= static_cast<int>(std::abs(row[0] - above[0]) > limit);
    for (Index x = 1; x < cells.width; ++x)
      found |= static_cast<int>(std::abs(row[x] - row[x - 1]) > limit) |
               static_cast<int>(std::abs(row[x] - above[x]) > limit);
  }
  return found != 0;
}

// Counts of how the cells that hold one value compare with their neighbours.
struct Contacts {
  Index equal = 0;
  Index near = 0;
  Index far_above = 0;
  Index far_below = 0;
  double least_gap = INFINITY;  // to any other height, neighbour or not

  [[nodiscard]] bool any() const { return near + far_above + far_below > 0; }

  // Whether the value is isolated from the ground, as a fill is. A steep ramp fails this test
  // because it has far neighbours both above and below. Noise fails it because it has no patches of
  // one value.
  [[nodiscard]] bool stand_apart(double value) const {
    const auto [fewer, more] = std::minmax(far_above, far_below);
    return more + fewer > near && 4 * fewer <= more &&
           (equal > 0 || least_gap > reach_of_fill(value));
  }
};

template <class Height>
Contacts contacts_of(Height value, View<const Height> cells, Height nodata) {
  Contacts found;
  const double reach = reach_of_fill(value);
  for_each_pair(cells, nodata, [&](Height one, Height other, Index, Index) {
    if (one == value && other == value) return void(++found.equal);
    if (other == value) std::swap(one, other);
    const double rise = other - value;
    found.least_gap = std::min(found.least_gap, std::abs(rise));
    if (one != value) return;
    if (std::abs(rise) <= reach) return void(++found.near);
    if (!is_usual_fill(static_cast<float>(other))) ++(rise > 0 ? found.far_above : found.far_below);
  });
  return found;
}

// If cells of 0 meet a wall that is far higher than the ground's mean step, returns the least
// non-zero magnitude among the heights. Otherwise returns 0.
template <class Height>
double wall_beside_zeros(View<const Height> cells, Height nodata, const HeightExtremes& extremes) {
  if (extremes.least_magnitude > 0) return 0;
  bool meets_zero = false;
  double steps = 0;
  double count = 0;
  for_each_pair(cells, nodata, [&](Height one, Height other, Index, Index) {
    if (one == 0 || other == 0) return void(meets_zero |= one != other);
    steps += std::abs(one - other);
    ++count;
  });
  // Ground with no relief at all is a synthetic step or spike, not a real DEM, so it passes.
  return meets_zero && steps > 0 && extremes.least_nonzero > 5 * steps / count
             ? extremes.least_nonzero
             : 0;
}

}  // namespace

HeightCheck::HeightCheck(std::string name, HeightRules rules, const Rect& extent, Reader read_again,
                         Warnings& warnings)
    : name_(std::move(name)),
      rules_(std::move(rules)),
      limits_(limits_for(rules_)),
      extent_(extent),
      read_again_(std::move(read_again)),
      warnings_(warnings) {}

HeightLimits HeightCheck::limits() const {
  HeightLimits limits = limits_;
  if (limits.apply) limits.known_fill = known_fill_;
  limits.zeros_are_judged = zeros_are_judged_;
  return limits;
}

template <class Height>
bool HeightCheck::is_fill(Height value, const Rect& area, View<const Height> cells,
                          Height nodata) const {
  // Small positive values never count as fills here. Lakes and plains lie at 999 m too, so the
  // inside of a large patch of 999 could not be judged.
  if (rules_.from_colours || !is_usual_fill(static_cast<float>(value)) ||
      (value > 0 && value < least_distant_fill))
    return false;
  Contacts contacts = contacts_of(value, cells, nodata);
  if (const Rect wider = intersection(grown(area, Reach{4, 4}), extent_);
      is_thin(area.size()) && wider != area && contacts.near == 0 && read_again_) {
    std::vector<Height> heights(wider.cells(), not_a_number<Height>);
    read_again_(wider, dense_view(heights.data(), wider.size()));
    contacts = contacts_of(value, dense_view(heights.data(), wider.size()).read_only(),
                           not_a_number<Height>);
  }
  return !contacts.any() || contacts.stand_apart(value);
}

template <class Height>
void HeightCheck::refuse_patches(Height value, View<const Height> cells, Height nodata) const {
  // A real summit may be flat, so a high patch needs a larger gap from other heights than a low
  // one.
  const double gap = value > 0 ? limits_.steepest_step / 2 : limits_.low_ground;
  if (!is_possible_fill(static_cast<float>(value)) ||
      !has_step_over(cells, static_cast<Height>(gap)))
    return;
  const Contacts contacts = contacts_of(value, cells, nodata);
  if (contacts.equal == 0 || !contacts.any() || contacts.least_gap <= gap) return;
  throw InputError(
      fmt::format("{0} has patches of {1} far from all its other heights; give --src-nodata {1} "
                  "if they are voids, or else --trust-heights.",
                  name_, value),
      "src-nodata");
}

template <class Height>
void HeightCheck::refuse_impossible_steps(const Rect& area, View<const Height> cells, Height nodata,
                                          const HeightExtremes& extremes) const {
  const double farthest = -extremes.lowest > extremes.highest ? extremes.lowest : extremes.highest;
  const bool too_large = std::abs(farthest) > limits_.largest;
  // Once a fill has been found, a resampled blend of it may lie within the range of land, so that
  // range does not excuse a step.
  HeightLimits limits = limits_;
  if (!std::isnan(known_fill_)) limits.lowest_land = INFINITY;
  if (!too_large && (!limits.is_impossible_step(extremes.lowest, extremes.highest) ||
                     !has_step_over(cells, static_cast<Height>(limits_.steepest_step))))
    return;
  double steep = 0;
  double ordinary = 0;
  double ordinary_rise = 0;
  std::optional<std::tuple<Height, Height, Index, Index>> first;
  for_each_pair(cells, nodata, [&](Height one, Height other, Index x, Index y) {
    const double step = std::abs(one - other);
    if (step > limits_.steepest_step) {
      ++steep;
      if (!first && limits.is_impossible_step(one, other))
        first = {one, other, area.x + x, area.y + y};
    } else {
      ++ordinary;
      ordinary_rise += step;
    }
  });
  const bool steep_everywhere = 3 * steep > ordinary;
  if (first && !steep_everywhere && ordinary_rise > 0 &&
      10 * ordinary_rise < ordinary * limits_.steepest_step) {
    const auto [one, other, column, row] = *first;
    throw InputError(
        fmt::format("{} steps from {} to {} at column {}, row {}, which no ground does. If one of "
                    "those marks voids, give it as --src-nodata. If resampling has blended a fill "
                    "into the heights, resample the original again with its nodata declared. "
                    "--trust-heights takes them as they are.",
                    name_, one, other, column, row),
        "src-nodata");
  }
  // Floats misread as integers are steep everywhere too. Gentle ground that merely has a large
  // offset is accepted, because its slope is right.
  const bool is_gentle = steep == 0 && 20 * ordinary_rise <= ordinary * limits_.steepest_step;
  // Read as an Int32, a float from 1 to 100,000 has a magnitude of about 1.1e9. Swapped bytes give
  // values all over the range.
  const bool like_floats = rules_.whole_numbers && (std::abs(std::abs(farthest) - 1.1e9) < 0.2e9 ||
                                                    extremes.highest - extremes.lowest > 1e9);
  if (too_large && !is_gentle && (!steep_everywhere || like_floats)) {
    throw InputError(
        fmt::format("{} has heights of {}, which is larger than any planet, so its header probably "
                    "gives the wrong type or byte order; "
                    "mend that, give --src-nodata if they mark voids, or give --trust-heights.",
                    name_, static_cast<Height>(farthest)),
        "src-nodata");
  }
}

void HeightCheck::note_least(double height) {
  for (double least = least_nonzero_;
       height < least && !least_nonzero_.compare_exchange_weak(least, height);) {
  }
}

// Samples up to 8 x 8 pieces of the input for low ground, walls and corners of 0. The pieces
// straddle block boundaries, so that a wall along a boundary is seen too.
template <class Height>
void HeightCheck::sample_for_collar() {
  constexpr Index most_each_way = 8;
  const Tiling pieces{extent_.size(), {301, 301}};
  const Index across = std::min(pieces.columns(), most_each_way);
  const Index down = std::min(pieces.rows(), most_each_way);
  std::vector<Height> heights;
  for (Index k = 0; read_again_ && k < across * down && least_nonzero_ >= limits_.least_wall; ++k) {
    const Rect area = pieces
                          .at(k % across * (pieces.columns() - 1) / std::max<Index>(across - 1, 1),
                              k / across * (pieces.rows() - 1) / std::max<Index>(down - 1, 1))
                          .moved(extent_.x, extent_.y);
    heights.resize(area.cells());
    const View<Height> cells = dense_view(heights.data(), area.size());
    if (!read_again_(area, cells)) continue;
    const HeightExtremes extremes = extremes_of(cells.read_only(), not_a_number<Height>);
    note_least(extremes.least_nonzero);
    // These cells still hold their fills, and a patch of fill beside the sea is not a wall.
    if (wall_in_sample_ == 0 && !is_usual_fill(static_cast<float>(extremes.least_nonzero)))
      wall_in_sample_ = wall_beside_zeros(cells.read_only(), not_a_number<Height>, extremes);
    for (const Index x : {extent_.x - area.x, extent_.right() - 1 - area.x}) {
      for (const Index y : {extent_.y - area.y, extent_.bottom() - 1 - area.y})
        zero_corners_ +=
            x >= 0 && y >= 0 && x < area.width && y < area.height && cells.at(x, y) == 0 ? 1 : 0;
    }
  }
}

bool HeightCheck::has_low_ground() {
  if (least_nonzero_ < limits_.least_wall) return true;
  std::call_once(sampled_, [this] {
    rules_.is_double ? sample_for_collar<double>() : sample_for_collar<float>();
  });
  // Zeros all round mean either a collar or an island. Every island has a beach, so the stricter
  // limit applies.
  return least_nonzero_ < (zero_corners_ >= 3 ? limits_.least_wall : limits_.low_ground);
}

template <class Height>
void HeightCheck::refuse_collar(View<const Height> cells, Height nodata,
                                const HeightExtremes& extremes) {
  const auto refuse = [&](const std::string& evidence) {
    throw InputError(fmt::format("{} has cells of 0 {}; give --src-nodata 0 if they are voids, or "
                                 "--trust-heights if they are the sea.",
                                 name_, evidence),
                     "src-nodata");
  };
  if (extremes.least_magnitude == 0) has_zero_ = true;
  const bool may_have_walls = extremes.least_magnitude == 0 &&
                              std::max(extremes.highest, -extremes.lowest) > limits_.least_wall;
  const ZeroEdge edge = may_have_walls ? edge_of_zeros(cells, nodata, limits_) : ZeroEdge::natural;
  if (edge == ZeroEdge::straight)
    refuse("along a straight wall, as reprojection leaves round a DEM that has no nodata value");
  if (edge == ZeroEdge::blended) {
    throw InputError(
        fmt::format(
            "{} has cells of 0 that resampling has blended into far greater heights; resample the "
            "original again with its nodata declared, or give --trust-heights.",
            name_),
        "trust-heights");
  }
  if (has_zero_ && least_nonzero_ < INFINITY && !has_low_ground()) {
    const double wall = std::max(wall_in_sample_, wall_beside_zeros(cells, nodata, extremes));
    if (wall > 0 && !(rules_.set_has_low_ground && rules_.set_has_low_ground()))
      refuse(
          fmt::format("beside heights of {:.6g} and beyond, with no ground between, as a collar "
                      "of voids has",
                      std::copysign(wall, extremes.highest + extremes.lowest)));
  }
  if (may_have_walls) zeros_are_judged_ = true;
}

template <class Height>
std::optional<Height> HeightCheck::inspect(const Rect& area, View<const Height> cells,
                                           Height nodata) {
  if (rules_.mode == HeightRules::Mode::trust || area.empty() ||
      (!limits_.apply && !std::isnan(known_fill_)))
    return std::nullopt;
  const HeightExtremes extremes = extremes_of(cells, nodata);
  if (extremes.lowest > extremes.highest) return std::nullopt;

  // A fill is nearly always the lowest or the highest value, but the sea floor may lie below one.
  std::vector<Height> suspects{static_cast<Height>(extremes.lowest),
                               static_cast<Height>(extremes.highest)};
  for (const Height shallow : {-999, -9999}) {
    if (extremes.lowest < shallow && shallow < extremes.highest && shallow != nodata &&
        holds(cells, shallow))
      suspects.push_back(shallow);
  }
  for (const Height value : suspects) {
    if (!is_fill(value, area, cells, nodata)) continue;
    known_fill_ = value;
    warnings_.add(limits_.apply
                      ? fmt::format("{} has cells of {} that it does not declare as nodata. They "
                                    "are taken for voids; --src-nodata none keeps them.",
                                    rules_.input, value)
                      : fmt::format("{} has cells of {} that it does not declare as nodata, and "
                                    "gdaldem takes them for heights; clino's own commands do not.",
                                    rules_.input, value));
    return limits_.apply ? std::optional(value) : std::nullopt;
  }
  note_least(extremes.least_nonzero);

  // A thin strip is judged with the chunk that it belongs to, unless it spans the input's whole
  // width.
  if (!limits_.apply || (is_thin(area.size()) && area.width < extent_.width)) return std::nullopt;
  if (rules_.from_colours && (extremes.lowest > 2 * limits_.highest_land ||
                              extremes.highest < -2 * limits_.highest_land)) {
    throw InputError(
        fmt::format("{} unpacks to heights of {:.0f} m, so --rgb names the wrong packing; "
                    "give the other, or --trust-heights.",
                    name_, extremes.lowest * rules_.metres_per_step + rules_.metres_at_zero),
        "rgb");
  }
  if (!is_thin(area.size())) {
    refuse_patches(static_cast<Height>(extremes.lowest), cells, nodata);
    if (extremes.highest > 0) refuse_patches(static_cast<Height>(extremes.highest), cells, nodata);
  }
  refuse_collar(cells, nodata, extremes);

  refuse_impossible_steps(area, cells, nodata, extremes);
  return std::nullopt;
}

template <class Height>
void HeightCheck::apply(const Rect& area, View<Height> cells) {
  while (const std::optional<Height> fill =
             inspect(area, cells.read_only(), not_a_number<Height>)) {
    for (Index y = 0; y < cells.height; ++y) {
      std::transform(
          cells.row(y), cells.row(y) + cells.width, cells.row(y),
          [value = *fill](Height cell) { return cell == value ? not_a_number<Height> : cell; });
    }
  }
}

template void HeightCheck::apply(const Rect&, View<float>);
template void HeightCheck::apply(const Rect&, View<double>);
template std::optional<float> HeightCheck::inspect(const Rect&, View<const float>, float);
template std::optional<double> HeightCheck::inspect(const Rect&, View<const double>, double);

}  // namespace clino
