#include "geo/zones/outlines.hpp"

#include <map>

namespace clino {
namespace {

// The first cell from `begin` to `end` whose centre is at or past the position.
Index first_from(double position, Index begin, Index end) {
  return static_cast<Index>(
      std::clamp(std::ceil(position - 0.5), static_cast<double>(begin), static_cast<double>(end)));
}

}  // namespace

void Outlines::add(ZoneId zone, const std::vector<Ring>& rings) {
  std::map<Index, PolygonPart> parts;
  for (const Ring& ring : rings) {
    for (std::size_t k = 0; k < ring.size(); ++k) {
      Edge edge{ring[k], ring[(k + 1) % ring.size()]};
      if (edge.top.y > edge.bottom.y) std::swap(edge.top, edge.bottom);
      const Index first = first_from(edge.top.y, 0, raster_.height);
      const Index end = first_from(edge.bottom.y, 0, raster_.height);
      for (Index band = first / band_rows; first < end && band * band_rows < end; ++band) {
        PolygonPart& part =
            parts.try_emplace(band, PolygonPart{zone, INFINITY, -INFINITY, {}}).first->second;
        part.left = std::min({part.left, edge.top.x, edge.bottom.x});
        part.right = std::max({part.right, edge.top.x, edge.bottom.x});
        part.edges.push_back(edge);
      }
    }
  }
  for (auto& [band, part] : parts) {
    if (part.right < 0 || part.left > static_cast<double>(raster_.width)) continue;
    part.edges.shrink_to_fit();
    bands_[band].push_back(std::move(part));
  }
}

void Outlines::finish() {
  for (auto& [band, parts] : bands_) {
    std::sort(parts.begin(), parts.end(),
              [](const PolygonPart& a, const PolygonPart& b) { return a.zone < b.zone; });
  }
}

// Along each row, the inside lies between every other pair of crossings.
void Outlines::scan(const PolygonPart& part, const Rect& area, std::vector<Run>& runs) {
  std::vector<std::pair<Index, Index>> crossings;  // row, column
  for (const auto& [top, bottom] : part.edges) {
    const double per_row = (bottom.x - top.x) / (bottom.y - top.y);
    const Index end = first_from(bottom.y, area.y, area.bottom());
    for (Index y = first_from(top.y, area.y, area.bottom()); y < end; ++y) {
      const double x = top.x + (static_cast<double>(y) + 0.5 - top.y) * per_row;
      crossings.emplace_back(y, first_from(x, area.x, area.right()));
    }
  }
  std::sort(crossings.begin(), crossings.end());
  for (std::size_t k = 0; k + 1 < crossings.size(); k += 2) {
    const auto [y, begin] = crossings[k];
    if (begin < crossings[k + 1].second) runs.push_back({y, begin, crossings[k + 1].second});
  }
}

void Outlines::for_each_run(const Rect& window, const UseRun& use) const {
  std::vector<Run> runs;
  for (Index band = window.y / band_rows; band * band_rows < window.bottom(); ++band) {
    const auto found = bands_.find(band);
    if (found == bands_.end()) continue;
    const std::vector<PolygonPart>& parts = found->second;
    const Rect area = intersection(window, {0, band * band_rows, raster_.width, band_rows});
    for (std::size_t k = 0; k < parts.size(); ++k) {
      const PolygonPart& part = parts[k];
      if (part.right >= static_cast<double>(area.x) &&
          part.left <= static_cast<double>(area.right())) {
        scan(part, area, runs);
      }
      if (runs.empty() || (k + 1 < parts.size() && parts[k + 1].zone == part.zone)) continue;

      // Where a zone's own polygons overlap, a cell counts once.
      std::sort(runs.begin(), runs.end());
      Run done{-1, 0, 0};
      for (Run run : runs) {
        if (run.y == done.y) run.begin = std::max(run.begin, done.end);
        if (run.begin >= run.end) continue;
        use(part.zone, run.y - window.y, run.begin - window.x, run.end - window.x);
        done = run;
      }
      runs.clear();
    }
  }
}

}  // namespace clino
