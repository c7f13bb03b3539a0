#include "io/zones/outlines.hpp"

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
  std::map<Index, Piece> pieces;
  for (const Ring& ring : rings) {
    for (std::size_t k = 0; k < ring.size(); ++k) {
      Edge edge{ring[k], ring[(k + 1) % ring.size()]};
      if (edge.top.y > edge.bottom.y) std::swap(edge.top, edge.bottom);
      const Index first = first_from(edge.top.y, 0, raster_.height);
      const Index end = first_from(edge.bottom.y, 0, raster_.height);
      for (Index band = first / band_rows; first < end && band * band_rows < end; ++band) {
        Piece& piece = pieces.try_emplace(band, Piece{zone, INFINITY, -INFINITY, {}}).first->second;
        piece.left = std::min({piece.left, edge.top.x, edge.bottom.x});
        piece.right = std::max({piece.right, edge.top.x, edge.bottom.x});
        piece.edges.push_back(edge);
      }
    }
  }
  for (auto& [band, piece] : pieces) {
    if (piece.right < 0 || piece.left > static_cast<double>(raster_.width)) continue;
    piece.edges.shrink_to_fit();
    bands_[band].push_back(std::move(piece));
  }
}

void Outlines::finish() {
  for (auto& [band, pieces] : bands_) {
    std::sort(pieces.begin(), pieces.end(),
              [](const Piece& a, const Piece& b) { return a.zone < b.zone; });
  }
}

// Along each row, the inside lies between every other pair of crossings.
void Outlines::scan(const Piece& piece, const Rect& area, std::vector<Run>& runs) {
  std::vector<std::pair<Index, Index>> crossings;  // row, column
  for (const auto& [top, bottom] : piece.edges) {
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

void Outlines::cover(const Rect& window, Tally& tally) const {
  std::vector<Run> runs;
  for (Index band = window.y / band_rows; band * band_rows < window.bottom(); ++band) {
    const auto found = bands_.find(band);
    if (found == bands_.end()) continue;
    const std::vector<Piece>& pieces = found->second;
    const Rect area = intersection(window, {0, band * band_rows, raster_.width, band_rows});
    for (std::size_t k = 0; k < pieces.size(); ++k) {
      const Piece& piece = pieces[k];
      if (piece.right >= static_cast<double>(area.x) &&
          piece.left <= static_cast<double>(area.right())) {
        scan(piece, area, runs);
      }
      if (runs.empty() || (k + 1 < pieces.size() && pieces[k + 1].zone == piece.zone)) continue;

      // Where a zone's own polygons overlap, a cell counts once.
      std::sort(runs.begin(), runs.end());
      Run done{-1, 0, 0};
      for (Run run : runs) {
        if (run.y == done.y) run.begin = std::max(run.begin, done.end);
        if (run.begin >= run.end) continue;
        tally.cover(piece.zone, run.y - window.y, run.begin - window.x, run.end - window.x);
        done = run;
      }
      runs.clear();
    }
  }
}

}  // namespace clino
