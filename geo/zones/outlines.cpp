#include "geo/zones/outlines.hpp"

#include <bit>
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

// Fills by the even-odd rule. Each crossing of a row flips a bit in that row's bitmap, so the
// crossings need no sorting, and two in one cell cancel.
void Outlines::scan(const PolygonPart& part, const Rect& area, std::vector<Run>& runs) {
  const Index left = first_from(part.left - 1, area.x, area.right());
  const Index right = first_from(part.right + 1, area.x, area.right());
  const Index words = (right - left) / 64 + 1;
  std::vector<std::uint64_t> flips(words * area.height);
  // An edge wholly left of the area only flips whether its rows start inside the polygon. So only
  // the rows where such edges begin and end are recorded.
  std::vector<bool> flips_of_start(area.height + 1);
  for (const auto& [top, bottom] : part.edges) {
    const double per_row = (bottom.x - top.x) / (bottom.y - top.y);
    const auto column_at = [&, from = top](Index y) {
      return first_from(from.x + (static_cast<double>(y) + 0.5 - from.y) * per_row, left, right) -
             left;
    };
    const Index begin = first_from(top.y, area.y, area.bottom());
    const Index end = first_from(bottom.y, area.y, area.bottom());
    if (begin == end) continue;
    const Index first = column_at(begin);
    const Index last = column_at(end - 1);
    if (std::min(first, last) == right - left) continue;
    if (std::max(first, last) == 0) {
      flips_of_start[begin - area.y].flip();
      flips_of_start[end - area.y].flip();
      continue;
    }
    for (Index y = begin; y < end; ++y) {
      const Index x = first == last ? first : column_at(y);
      flips[(y - area.y) * words + x / 64] ^= std::uint64_t{1} << (x % 64);
    }
  }
  bool starts_inside = false;
  for (Index y = 0; y < area.height; ++y) {
    starts_inside ^= flips_of_start[y];
    flips[y * words] ^= starts_inside ? 1 : 0;
    Index begin = -1;
    for (Index word = 0; word < words; ++word) {
      for (std::uint64_t bits = flips[y * words + word]; bits != 0; bits &= bits - 1) {
        const Index x = left + 64 * word + std::countr_zero(bits);
        if (begin >= 0) runs.push_back({area.y + y, begin, x});
        begin = begin >= 0 ? -1 : x;
      }
    }
    if (begin >= 0 && begin < right) runs.push_back({area.y + y, begin, right});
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
      if (!std::ranges::is_sorted(runs)) std::ranges::sort(runs);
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
