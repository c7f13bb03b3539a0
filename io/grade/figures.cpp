#include "io/grade/figures.hpp"

#include "core/reference/reference.hpp"

namespace clino {
namespace {

double in_units(double tangent, Units units) {
  if (units == Units::percent) return 100 * tangent;
  return std::atan(tangent) * (units == Units::degrees ? degrees_per_radian : 1);
}

// Returns the steepest tangent from end to end of any part of an unbroken stretch that has the
// given length, or NaN if the stretch is shorter. The profile is straight over each step, so the
// steepest part starts or stops at the end of one.
double steepest_over(std::span<const float> rises, double step, double length) {
  const auto count = static_cast<double>(rises.size());
  if (length / step > count * (1 + 1e-6)) return NAN;
  const double steps = std::min(length / step, count);
  std::vector<double> heights{0};
  for (const float one : rises) heights.push_back(heights.back() + one);
  const auto height_at = [&](double place) {
    const double first = std::min(std::floor(place), count - 1);
    const auto k = static_cast<std::size_t>(first);
    return heights[k] + (place - first) * (heights[k + 1] - heights[k]);
  };
  double rise = 0;
  for (std::size_t k = 0; k < heights.size(); ++k) {
    for (const double other : {static_cast<double>(k) - steps, static_cast<double>(k) + steps}) {
      if (other >= 0 && other <= count)
        rise = std::max(rise, std::abs(height_at(other) - heights[k]));
    }
  }
  return rise / (steps * step);
}

// The rises of a route's segments lie one after another, and are NaN where there is no height.
double steepest_sustained(std::span<const MeasuredSegment> segments, double length) {
  double steepest = NAN;
  for (auto first = segments.begin(); first != segments.end();) {
    const auto end = std::find_if(first, segments.end(), [&](const MeasuredSegment& one) {
      return one.route != first->route;
    });
    // A segment that is away from the DEM may be many steps long.
    const auto length_of = [](const MeasuredSegment& one) { return one.to - one.from; };
    const double step = length_of(*std::ranges::min_element(first, end, {}, length_of)) /
                        static_cast<double>(first->rises.size());
    for (std::span<const float> rest(first->rises.data(), first->rises.size() * (end - first));
         !rest.empty();) {
      const auto unbroken = static_cast<std::size_t>(
          std::ranges::find_if(rest, [](float rise) { return std::isnan(rise); }) - rest.begin());
      steepest = std::fmax(steepest, steepest_over(rest.first(unbroken), step, length));
      rest = rest.subspan(std::min(unbroken + 1, rest.size()));
    }
    first = end;
  }
  return steepest;
}

void add_gap(LineReport& line, double from, double to, bool is_off_dem) {
  (is_off_dem ? line.off_dem_m : line.void_m) += to - from;
  if (!line.gaps.empty() && line.gaps.back().to_m == from &&
      line.gaps.back().is_off_dem == is_off_dem) {
    line.gaps.back().to_m = to;
  } else {
    line.gaps.push_back({from, to, is_off_dem});
  }
}

}  // namespace

LineReport figures_of(const ZoneName& name, std::span<const MeasuredSegment> segments,
                      const FigureRules& rules) {
  LineReport found{.line = name.text, .is_number = name.is_number, .classes = rules.classes};
  for (SlopeClass& one : found.classes) one.length_m = 0;
  found.segments.reserve(segments.size());
  double start = 0;  // of the segment's route
  int part = 0;
  double climb = 0;
  double descent = 0;
  double sum = 0;
  for (const MeasuredSegment& one : segments) {
    if (one.from == 0) start = found.length_m;
    part += one.from == 0 ? 1 : 0;
    found.length_m = start + one.to;
    const double length = one.to - one.from;
    const Segment& segment = found.segments.emplace_back(
        Segment{start + (one.from + one.to) / 2, length, one.elevation,
                in_units(one.grade, rules.units), in_units(one.cross_slope, rules.units), part});
    if (std::isnan(one.grade)) {
      add_gap(found, start + one.from, found.length_m, one.is_off_dem);
      continue;
    }
    const double size = std::abs(segment.grade);
    found.measured_m += length;
    (one.grade > 0 ? climb : descent) += std::abs(one.grade) * length;
    sum += size * length;
    found.max_grade = std::fmax(found.max_grade, size);
    found.max_cross_slope = std::fmax(found.max_cross_slope, segment.cross_slope);
    if (const auto own = std::ranges::upper_bound(found.classes, size, {}, &SlopeClass::to);
        own != found.classes.end())
      own->length_m = own->length_m.value_or(0) + length;
  }
  if (found.measured_m == 0) return found;
  found.climb_m = climb;
  found.descent_m = descent;
  found.mean_grade = sum / found.measured_m;
  found.max_sustained_grade =
      in_units(steepest_sustained(segments, rules.sustained_m), rules.units);
  for (SlopeClass& one : found.classes)
    one.percent = 100 * one.length_m.value_or(0) / found.measured_m;
  return found;
}

}  // namespace clino
