#include "io/grade/segments.hpp"

#include "core/parallel.hpp"
#include "core/pipeline/plan.hpp"
#include "core/text.hpp"
#include "io/grade/height_sampler.hpp"

namespace clino {
namespace {

// A run of a route's equal steps. One that is away from the DEM becomes a single segment, so that a
// stray fix on the far side of the world costs nothing.
struct StepRun {
  double first;
  double end;
  bool is_near;

  [[nodiscard]] double segments() const { return is_near ? end - first : 1; }
};

bool is_near_dem(MapPoint from, MapPoint to, const PlacedLines& lines, Size raster) {
  if (std::isnan(from.x + to.x)) return false;
  const double turn = lines.columns_in_a_turn;
  const double off_centre = from.x - static_cast<double>(raster.width) / 2;
  const double shift = turn > 0 ? turn * std::round(off_centre / turn) : 0;
  Box box;
  for (const MapPoint end : {from, to}) box.include({end.x - shift, end.y});
  constexpr double margin = 1;  // in cells, for a line that runs along the DEM's edge
  const auto is_met = [&](double east_by) {
    return meets({box.west + east_by - margin, box.south - margin, box.east + east_by + margin,
                  box.north + margin},
                 raster);
  };
  return is_met(0) || is_met(turn) || is_met(-turn);
}

std::vector<StepRun> step_runs_of(const Route& route, const PlacedLines& lines, Size raster,
                                  double step) {
  const double steps = std::max(1.0, std::round(route.length() / step));
  std::vector<StepRun> runs;
  const auto extend_to = [&](double end, bool is_near) {
    const double done = runs.empty() ? 0 : runs.back().end;
    if (end <= done) return;
    if (runs.empty() || runs.back().is_near != is_near) runs.push_back({done, end, is_near});
    runs.back().end = end;
  };
  for (std::size_t k = 1; k < route.cells.size(); ++k) {
    if (!is_near_dem(route.cells[k - 1], route.cells[k], lines, raster)) continue;
    extend_to(std::floor(route.stations[k - 1] / route.length() * steps), false);
    extend_to(std::ceil(route.stations[k] / route.length() * steps), true);
  }
  extend_to(steps, false);
  return runs;
}

LineSurvey cut_into_segments(const PlacedLines& lines, const Dem& dem, const SegmentRules& rules) {
  std::vector<std::vector<StepRun>> of_routes;
  double total = 0;
  for (const PlacedLine& line : lines.all) {
    for (const Route& route : line.routes) {
      of_routes.push_back(step_runs_of(route, lines, dem.place.size, rules.step_m));
      for (const StepRun& run : of_routes.back()) total += run.segments();
    }
  }
  const double parts = std::clamp(std::ceil(rules.step_m / rules.finest_m - 1e-6), 1.0, 4096.0);
  const double bytes_each =
      150 + parts * sizeof(float);  // here, in the index by chunk, and in the report
  if (total * bytes_each > static_cast<double>(rules.memory)) {
    throw UsageError(fmt::format("At a --step of {:g} m, the lines have {:.3g} segments, which do "
                                 "not fit in {}; give a longer step, or fewer lines.",
                                 rules.step_m, total, readable_bytes(rules.memory)),
                     "step");
  }
  LineSurvey survey{.rises = std::vector<float>(static_cast<std::size_t>(total * parts), NAN)};
  std::vector<MeasuredSegment>& segments = survey.segments;
  segments.reserve(static_cast<std::size_t>(total));
  auto runs = of_routes.begin();
  for (const PlacedLine& line : lines.all) {
    for (const Route& route : line.routes) {
      const auto station = [&, steps = runs->back().end](double step) {
        return route.length() * (step / steps);
      };
      for (const StepRun& run : *runs++) {
        for (Index k = 0; k < static_cast<Index>(run.segments()); ++k) {
          const double first = run.first + static_cast<double>(k);
          segments.push_back({static_cast<std::size_t>(&line - lines.all.data()), &route,
                              station(first), station(run.is_near ? first + 1 : run.end)});
        }
      }
    }
  }
  const auto each = static_cast<std::size_t>(parts);
  for (std::size_t k = 0; k < segments.size(); ++k)
    segments[k].rises = std::span(survey.rises).subspan(k * each, each);
  return survey;
}

// Measures the segments whose middles lie in one chunk at a time.
class Surveyor {
 public:
  Surveyor(CachedSource& source, const Dem& dem, double columns_in_a_turn)
      : dem_(dem), heights_(source, dem, columns_in_a_turn) {}

  void move_to(const Rect& chunk) {
    chunk_ = chunk;
    heights_.prefer(chunk);
    metric_ = dem_.metric_source->over(chunk);
  }

  void measure(MeasuredSegment& segment) {
    segment.route->cut(segment.from, segment.to, path_);
    if (!std::ranges::all_of(path_,
                             [&](MapPoint point) { return heights_.is_on_whole_ground(point); })) {
      segment.is_off_dem = !std::ranges::all_of(
          path_, [&](MapPoint point) { return heights_.on_dem(point).has_value(); });
      if (segment.is_off_dem || crosses_a_void()) return;
    }
    const double start = heights_.at(path_.front());
    const double end = heights_.at(path_.back());
    segment.grade = (end - start) * dem_.step.in_metres / (segment.to - segment.from);
    if (std::isnan(segment.grade)) return;
    const std::size_t parts = segment.rises.size();
    double before = start;
    for (std::size_t k = 1; k <= parts; ++k) {
      const double share = static_cast<double>(k) / static_cast<double>(parts);
      const double after =
          k == parts ? end
                     : heights_.at(segment.route->at(std::lerp(segment.from, segment.to, share)));
      segment.rises[k - 1] =
          static_cast<float>((after - std::exchange(before, after)) * dem_.step.in_metres);
    }
    const MapPoint middle = segment.route->at((segment.from + segment.to) / 2);
    const double height = heights_.at(middle);
    segment.elevation = height * dem_.step.in_unit + dem_.step.zero;
    segment.cross_slope = cross_slope_at(middle, height, segment);
  }

 private:
  // Looks at every half cell, since a void may lie between two ends that have heights.
  bool crosses_a_void() {
    for (std::size_t k = 1; k < path_.size(); ++k) {
      const MapPoint from = path_[k - 1];
      const MapPoint along{path_[k].x - from.x, path_[k].y - from.y};
      const double steps = std::ceil(2 * std::max(std::abs(along.x), std::abs(along.y)));
      for (Index step = 0; step < static_cast<Index>(steps); ++step) {
        const double share = (static_cast<double>(step) + 0.5) / steps;
        const auto point = heights_.on_dem({from.x + share * along.x, from.y + share * along.y});
        if (!point || heights_.is_void(*point)) return true;
      }
    }
    return false;
  }

  // Takes the heights one cell to each side, or to one side if the other has none.
  double cross_slope_at(MapPoint middle, double height, const MeasuredSegment& segment) {
    const auto [x, y] = heights_.cell_under(heights_.on_dem(middle).value());
    const Metric metric = metric_.view().at(x - chunk_.x, y - chunk_.y);
    // The metric's transpose takes metres east and north to columns and rows.
    const Matrix to_cells = Matrix{metric.east_per_column, metric.north_per_column,
                                   metric.east_per_row, metric.north_per_row} *
                            (1 / dem_.step.in_metres);
    const Matrix to_ground = to_cells.inverse();
    const auto on_ground = [&](MapPoint from, MapPoint to) {
      const MapPoint cells{to.x - from.x, to.y - from.y};
      return MapPoint{to_ground.a * cells.x + to_ground.b * cells.y,
                      to_ground.c * cells.x + to_ground.d * cells.y};
    };
    const auto length_of = [](MapPoint vector) {
      return std::sqrt(vector.x * vector.x + vector.y * vector.y);
    };
    const double length = segment.to - segment.from;
    MapPoint ahead = on_ground(path_.front(), path_.back());
    // A segment that doubles back has no direction of its own.
    if (length_of(ahead) < length / 10)
      ahead = on_ground(middle, segment.route->at(segment.from + 0.501 * length));
    const double reach =
        std::max(length_of(on_ground({0, 0}, {1, 0})), length_of(on_ground({0, 0}, {0, 1})));
    const double scale = reach / length_of(ahead);
    const MapPoint aside{(to_cells.a * ahead.y - to_cells.b * ahead.x) * scale,
                         (to_cells.c * ahead.y - to_cells.d * ahead.x) * scale};
    const double right = heights_.at({middle.x + aside.x, middle.y + aside.y});
    const double left = heights_.at({middle.x - aside.x, middle.y - aside.y});
    const double rise = std::isnan(right)  ? height - left
                        : std::isnan(left) ? right - height
                                           : (right - left) / 2;
    return std::abs(rise * dem_.step.in_metres) / reach;
  }

  const Dem& dem_;
  HeightSampler heights_;
  Rect chunk_;
  MetricField metric_;
  Ring path_;
};

}  // namespace

// Segments are measured in the order of their chunks, so that each chunk is decoded about once.
LineSurvey measure_segments(const PlacedLines& lines, const Dem& dem, const SegmentRules& rules,
                            const Progress& progress) {
  LineSurvey survey = cut_into_segments(lines, dem, rules);
  // A chunk is needed for its own row of chunks, and for the rows above and below it.
  const SourceLayout layout = dem.source->layout();
  const Index three_rows =
      3 * layout.size.width * chunks_of(layout).down.piece * layout.cell_bytes();
  BlockCache cache(
      std::min({rules.memory / 4, 256 * mebibyte, three_rows + 4 * mebibyte * rules.threads}));
  CachedSource source(*dem.source, cache, rules.threads, [](const Rect& /*chunk*/) {});
  const Chunking& chunks = source.chunks();

  const HeightSampler places(source, dem, lines.columns_in_a_turn);
  std::map<Index, std::vector<MeasuredSegment*>> by_chunk;
  Rect last_chunk;
  std::vector<MeasuredSegment*>* of_last_chunk = nullptr;
  for (MeasuredSegment& segment : survey.segments) {
    const std::optional<MapPoint> middle =
        places.on_dem(segment.route->at((segment.from + segment.to) / 2));
    segment.is_off_dem = !middle;
    if (!middle) continue;
    const auto [x, y] = places.cell_under(*middle);
    if (const Rect cell{x, y, 1, 1}; of_last_chunk == nullptr || !encloses(last_chunk, cell)) {
      chunks.for_each_in(cell, [&](Index number) {
        last_chunk = chunks.at(number);
        of_last_chunk = &by_chunk[number];
      });
    }
    of_last_chunk->push_back(&segment);
  }
  std::vector<Rect> areas;
  std::vector<std::vector<MeasuredSegment*>> groups;
  for (auto& [number, group] : by_chunk) {
    areas.push_back(chunks.at(number));
    groups.push_back(std::move(group));
  }

  const auto make_worker = [&]() -> Worker {
    return [&, surveyor = Surveyor(source, dem, lines.columns_in_a_turn)](
               Index k, const Progress& /*keep_going*/) mutable {
      if (constexpr Index ahead = 32; k % ahead == 0)
        source.expect({areas.begin() + k, areas.begin() + std::min(k + ahead, std::ssize(areas))});
      surveyor.move_to(areas[k]);
      for (MeasuredSegment* segment : groups[k]) surveyor.measure(*segment);
    };
  };
  if (!groups.empty())
    for_each_item(std::ssize(groups), layout.concurrent ? rules.threads : 1, make_worker, progress);
  return survey;
}

}  // namespace clino
