#include "io/polygons/patches.hpp"

#include <numeric>

#include "core/progress.hpp"
#include "io/area.hpp"

namespace clino {
namespace {

// A union-find in which each set is named by its lowest member.
class DisjointSets {
 public:
  explicit DisjointSets(Index count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Index first_of(Index member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(Index one, Index other) {
    one = first_of(one);
    other = first_of(other);
    parents_[std::max(one, other)] = std::min(one, other);
  }

 private:
  std::vector<Index> parents_;
};

// Calls touch(one, other) for each pair of runs that share an edge.
template <class Touch>
void for_each_touching_pair(const std::vector<ClassRun>& runs, Touch touch) {
  Index above = 0;
  for (Index k = 0; k < std::ssize(runs); ++k) {
    const ClassRun& run = runs[k];
    if (k > 0 && runs[k - 1].y == run.y && runs[k - 1].end == run.begin) touch(k - 1, k);
    while (runs[above].y < run.y - 1 || (runs[above].y < run.y && runs[above].end <= run.begin))
      ++above;
    for (Index other = above; runs[other].y < run.y && runs[other].begin < run.end; ++other)
      touch(other, k);
  }
}

// Measures runs on the ground as the totals measure cells. Runs must come from the top down.
class RunRuler {
 public:
  explicit RunRuler(const Dem& dem) : dem_(dem), area_(cells_wanted(dem)) {}

  double area_of(const ClassRun& run) {
    const auto cells = static_cast<double>(run.end - run.begin);
    if (dem_.cell_area) return cells * *dem_.cell_area;
    if (run.y >= bottom_) {
      top_ = run.y;
      bottom_ = std::min(top_ + patch_size, area_.height);
      metric_ = dem_.metric_source->over({area_.x, area_.y + top_, area_.width, bottom_ - top_});
    }
    const MetricView metric = metric_.view();
    const auto of_cell = [&](Index x) {
      const Metric m = metric.at(x, run.y - top_);
      const double area =
          std::pow(dem_.step.in_metres, 2) / std::abs(double{m.east_per_column} * m.north_per_row -
                                                      double{m.east_per_row} * m.north_per_column);
      return std::isfinite(area) ? area : 0;
    };
    if (metric.patches == nullptr) return cells * of_cell(run.begin);
    double sum = 0;
    for (Index x = run.begin; x < run.end; ++x) sum += of_cell(x);
    return sum;
  }

 private:
  const Dem& dem_;
  Rect area_;
  Index top_ = 0;
  Index bottom_ = 0;
  MetricField metric_;
};

// Returns each run's patch, and fills in all but the patches' runs. `end_run` counts them.
std::vector<Index> label_runs(const std::vector<ClassRun>& runs, const Dem& dem,
                              std::vector<ClassPatch>& patches, const Progress& keep_going) {
  DisjointSets joined(std::ssize(runs));
  for_each_touching_pair(runs, [&](Index one, Index other) {
    if (runs[one].number == runs[other].number) joined.join(one, other);
  });
  RunRuler ruler(dem);
  std::vector<Index> labels(runs.size());
  for (Index k = 0; k < std::ssize(runs); ++k) {
    if (k % (1 << 16) == 0) report(keep_going, 1);
    const ClassRun& run = runs[k];
    const Index first = joined.first_of(k);
    labels[k] = first == k ? std::ssize(patches) : labels[first];
    if (first == k) patches.push_back({.number = run.number, .bounds = {run.begin, run.y, 0, 0}});
    ClassPatch& patch = patches[labels[k]];
    const Index left = std::min<Index>(patch.bounds.x, run.begin);
    patch.bounds = {left, patch.bounds.y, std::max<Index>(patch.bounds.right(), run.end) - left,
                    run.y + 1 - patch.bounds.y};
    patch.area_m2 += ruler.area_of(run);
    ++patch.end_run;
  }
  return labels;
}

}  // namespace

Patches find_patches(const std::vector<ClassRun>& runs, const Dem& dem, MinimumArea minimum,
                     const Progress& keep_going) {
  Patches found;
  std::vector<ClassPatch>& patches = found.all;
  const std::vector<Index> labels = label_runs(runs, dem, patches, keep_going);

  DisjointSets groups(std::ssize(patches));
  if (minimum.square_metres > 0 && minimum.counts_neighbours)
    for_each_touching_pair(
        runs, [&](Index one, Index other) { groups.join(labels[one], labels[other]); });
  std::vector<double> group_areas(patches.size());
  for (Index k = 0; k < std::ssize(patches); ++k)
    group_areas[groups.first_of(k)] += patches[k].area_m2;

  constexpr Index dropped = -1;
  constexpr double for_rounding = 1 - 1e-7;  // a group of exactly the minimum is kept
  Index kept_runs = 0;
  for (Index k = 0; k < std::ssize(patches); ++k) {
    ClassPatch& patch = patches[k];
    const bool is_kept = group_areas[groups.first_of(k)] >= minimum.square_metres * for_rounding;
    ++(is_kept ? found.counts.written : found.counts.dropped);
    (is_kept ? found.counts.area_m2 : found.counts.dropped_area_m2) += patch.area_m2;
    patch.first_run = is_kept ? std::exchange(kept_runs, kept_runs + patch.end_run) : dropped;
    patch.end_run = patch.first_run;
  }
  found.runs.resize(kept_runs);
  for (std::size_t k = 0; k < runs.size(); ++k) {
    if (ClassPatch& patch = patches[labels[k]]; patch.first_run != dropped)
      found.runs[patch.end_run++] = runs[k];
  }
  std::erase_if(patches, [](const ClassPatch& patch) { return patch.first_run == dropped; });
  return found;
}

}  // namespace clino
