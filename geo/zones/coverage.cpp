#include "geo/zones/coverage.hpp"

#include <array>
#include <map>
#include <utility>

namespace clino {
namespace {

// Coverage is in fixed point, so that a running sum along a row is exact wherever it starts.
constexpr Index all_of_a_cell = Index{1} << 32;
constexpr Index sliver = 1 << 6;  // smaller coverage is rounding error from an edge on a cell side

Index cell_within(double position, Index begin, Index end) {
  return static_cast<Index>(
      std::clamp(std::floor(position), static_cast<double>(begin), static_cast<double>(end)));
}

// The cells of `area` that the box reaches.
Rect cells_reached(const Box& box, const Rect& area) {
  const Index x = cell_within(box.west, area.x, area.right());
  const Index y = cell_within(box.south, area.y, area.bottom());
  return {x, y, cell_within(box.east + 1, x, area.right()) - x,
          cell_within(box.north + 1, y, area.bottom()) - y};
}

// Returns the interval of t for which lerp(from, to, t) is between `low` and `high`. The interval
// is not clamped to [0, 1]. If `from` equals `to`, it is taken to be between them throughout.
std::pair<double, double> interval_between(double from, double to, double low, double high) {
  if (from == to) return {0, 1};
  return std::minmax({(low - from) / (to - from), (high - from) / (to - from)});
}

std::pair<double, double> interval_in_cell(double from, double to, Index cell) {
  return interval_between(from, to, static_cast<double>(cell), static_cast<double>(cell + 1));
}

// Returns the fraction of an edge that is in the box. The box includes its left and upper sides.
double part_in(const Box& box, MapPoint from, MapPoint to) {
  if ((from.x == to.x && (from.x < box.west || from.x >= box.east)) ||
      (from.y == to.y && (from.y < box.south || from.y >= box.north)))
    return 0;
  const auto [enters, leaves] = interval_between(from.y, to.y, box.south, box.north);
  const auto [in, out] = interval_between(from.x, to.x, box.west, box.east);
  return std::max(0.0, std::min({leaves, out, 1.0}) - std::max({enters, in, 0.0}));
}

// Returns the area of the box that lies to the right of an edge, negated if the edge runs upwards.
double area_right_of(const Box& box, MapPoint from, MapPoint to) {
  const auto [enters, leaves] = interval_between(from.y, to.y, box.south, box.north);
  const double first = std::max(enters, 0.0);
  const double last = std::min(leaves, 1.0);
  if (first >= last) return 0;
  const auto [in, out] = interval_between(from.x, to.x, box.west, box.east);
  const std::array ways{first, std::clamp(in, first, last), std::clamp(out, first, last), last};
  double area = 0;
  for (std::size_t k = 1; k < ways.size(); ++k) {
    const double x = std::lerp(from.x, to.x, (ways[k - 1] + ways[k]) / 2);
    area += (ways[k] - ways[k - 1]) * (box.east - std::clamp(x, box.west, box.east));
  }
  return area * (to.y - from.y);
}

Box box_of(const SplitCell& cell, const Rect& part) {
  const auto at = [](Index whole_cells, Index steps) {
    return static_cast<double>(whole_cells) + static_cast<double>(steps) / SplitCell::side;
  };
  return {at(cell.x, part.x), at(cell.y, part.y), at(cell.x, part.right()),
          at(cell.y, part.bottom())};
}

}  // namespace

// Rasterises shapes over one window, and records the zones' shares in its tally.
class CellShares::Scanner {
 public:
  Scanner(const Rect& window, Tally& tally, bool whole_cells)
      : window_(window), tally_(tally), whole_cells_(whole_cells) {}

  // All the pieces belong to one zone. `area` is the part of the window that is in their band.
  void cover(std::span<const Piece> pieces, const Rect& area) {
    runs_.clear();
    int polygons = 0;
    for (const Piece& piece : pieces) {
      const Rect cells = cells_reached(piece.bounds, area);
      if (cells.empty()) continue;
      if (piece.kind == Share::Kind::part) {
        scan(piece, cells);
        ++polygons;
      } else {
        for (const Edge& edge : piece.edges) follow(piece, edge, cells);
      }
    }
    if (polygons > 1) join_runs();
    for (const Run& run : runs_) give(pieces.front().zone, run);
    if (!tally_.split_cells().empty()) cover_split_cells(pieces, area);
  }

 private:
  struct Run {
    Index y;
    Index begin;
    Index end;
    Index covered;
  };

  // Rasterises a polygon by accumulating signed areas. Each edge covers everything to its right,
  // and edges that run the opposite way subtract that coverage again.
  void scan(const Piece& polygon, const Rect& cells) {
    changes_.assign((cells.width + 1) * cells.height, 0);
    for (const auto& [from, to] : polygon.edges) {
      const auto [top, bottom] = from.y < to.y ? std::pair(from, to) : std::pair(to, from);
      const auto at = [top = top, bottom = bottom](double y) {
        return y <= top.y ? top
               : y >= bottom.y
                   ? bottom
                   : MapPoint{top.x + (y - top.y) / (bottom.y - top.y) * (bottom.x - top.x), y};
      };
      const Index end = cell_within(bottom.y + 1, cells.y, cells.bottom());
      for (Index y = cell_within(top.y, cells.y, end); y < end && top.y < bottom.y; ++y) {
        const MapPoint upper = at(static_cast<double>(y));
        const MapPoint lower = at(static_cast<double>(y + 1));
        const Index sign = from.y < to.y ? 1 : -1;
        upper.x <= lower.x ? add_in_row(upper, lower, sign, y, cells)
                           : add_in_row(lower, upper, -sign, y, cells);
      }
    }
    for (Index y = 0; y < cells.height; ++y) {
      const Index* row = &changes_[y * (cells.width + 1)];
      Index covered = 0;
      for (Index x = 0; x < cells.width;) {
        covered += row[x];
        const Index begin = x++;
        while (x < cells.width && row[x] == 0) ++x;
        if (covered != 0)
          runs_.push_back({cells.y + y, cells.x + begin, cells.x + x, std::abs(covered)});
      }
    }
  }

  // Adds to `changes_`, cell by cell, the coverage from the part of an edge that is in row y.
  void add_in_row(MapPoint left, MapPoint right, Index sign, Index y, const Rect& cells) {
    const auto depth_of = [&](double row) {
      return static_cast<Index>((row - static_cast<double>(y)) * all_of_a_cell);
    };
    const auto depth_at = [&](double x) {
      return depth_of(
          x >= right.x ? right.y : left.y + (x - left.x) / (right.x - left.x) * (right.y - left.y));
    };
    Index* row = &changes_[(y - cells.y) * (cells.width + 1)];
    double x = left.x;
    Index depth = depth_of(left.y);
    if (const auto first = static_cast<double>(cells.x); x < first) {
      row[0] += sign * (depth_at(first) - depth);
      if (right.x <= first) return;
      x = first;
      depth = depth_at(first);
    }
    for (Index column = cell_within(x, cells.x, cells.right()); column < cells.right(); ++column) {
      const auto side = static_cast<double>(column + 1);
      const double next = std::min(side, right.x);
      const Index before = std::exchange(depth, depth_at(next));
      const Index height = sign * (depth - before);
      const auto own =
          static_cast<Index>(static_cast<double>(height) * ((side - x) + (side - next)) / 2);
      row[column - cells.x] += own;
      row[column - cells.x + 1] += height - own;
      if (next == right.x) return;
      x = next;
    }
  }

  // Merges the runs of a zone's polygons, summing their coverage where they share a cell.
  void join_runs() {
    std::vector<std::tuple<Index, Index, Index>> steps;  // row, column, change
    for (const auto [y, begin, end, covered] : runs_)
      steps.insert(steps.end(), {{y, begin, covered}, {y, end, -covered}});
    std::ranges::sort(steps);
    runs_.clear();
    Index covered = 0;
    for (std::size_t k = 0; k + 1 < steps.size(); ++k) {
      const auto [y, x, change] = steps[k];
      covered += change;
      if (covered > 0 && std::get<1>(steps[k + 1]) > x)
        runs_.push_back({y, x, std::get<1>(steps[k + 1]), covered});
    }
  }

  [[nodiscard]] Share share_at(Index x, Index y, Share::Kind kind, double amount,
                               double down = 0) const {
    return {static_cast<std::int32_t>(x - window_.x),
            static_cast<std::int32_t>(y - window_.y),
            kind,
            0,
            amount,
            down};
  }

  void give(ZoneId zone, const Run& run) {
    if (run.covered < sliver) return;
    if (whole_cells_ || run.covered > all_of_a_cell - sliver)
      return tally_.cover(zone, run.y - window_.y, run.begin - window_.x, run.end - window_.x,
                          !whole_cells_);
    for (Index x = run.begin; x < run.end; ++x)
      tally_.cover(zone, share_at(x, run.y, Share::Kind::part,
                                  static_cast<double>(run.covered) / all_of_a_cell));
  }

  void cover_split_cells(std::span<const Piece> pieces, const Rect& area) {
    const std::vector<SplitCell>& all = tally_.split_cells();
    std::map<const SplitCell*, double> covered;
    for (const Piece& piece : pieces) {
      const Rect cells = cells_reached(piece.bounds, area);
      if (cells.empty() || (whole_cells_ && piece.kind == Share::Kind::part)) continue;
      for (auto cell = std::ranges::lower_bound(all, cells.y, {}, &SplitCell::y);
           cell != all.end() && cell->y < cells.bottom(); ++cell) {
        if (cell->x < cells.x || cell->x >= cells.right()) continue;
        for (const Rect& part : cell->own_parts)
          covered[&*cell] += cover_part(piece, *cell, box_of(*cell, part));
      }
    }
    for (const auto& [cell, amount] : covered) {
      if (amount * all_of_a_cell >= sliver)
        tally_.cover_part(pieces.front().zone,
                          share_at(cell->x, cell->y, Share::Kind::part, std::min(amount, 1.0)));
    }
  }

  // For a line or a point, records its share of the box and returns 0. For a polygon, records
  // nothing and returns the area that it covers in the box.
  double cover_part(const Piece& piece, const SplitCell& cell, const Box& box) {
    double area = 0;
    for (const auto& [from, to] : piece.edges) {
      if (piece.kind == Share::Kind::part) {
        area += area_right_of(box, from, to);
      } else if (const double part = part_in(box, from, to); part > 0) {
        tally_.cover_part(piece.zone,
                          piece.kind == Share::Kind::point
                              ? share_at(cell.x, cell.y, piece.kind, 1)
                              : share_at(cell.x, cell.y, piece.kind, part * (to.x - from.x),
                                         part * (to.y - from.y)));
      }
    }
    return std::abs(area);
  }

  // Records a line's share of each cell that this edge crosses. A point is a zero-length edge.
  void follow(const Piece& piece, const Edge& edge, const Rect& cells) {
    const auto [from, to] = edge;
    const Index end = cell_within(std::max(from.y, to.y) + 1, cells.y, cells.bottom());
    for (Index y = cell_within(std::min(from.y, to.y), cells.y, end); y < end; ++y) {
      const auto [enters, leaves] = interval_in_cell(from.y, to.y, y);
      const double first = std::max(enters, 0.0);
      const double last = std::min(leaves, 1.0);
      const auto [west, east] =
          std::minmax({std::lerp(from.x, to.x, first), std::lerp(from.x, to.x, last)});
      const Index right = cell_within(east + 1, cells.x, cells.right());
      for (Index x = cell_within(west, cells.x, right); x < right; ++x) {
        const auto [in, out] = interval_in_cell(from.x, to.x, x);
        const double part = std::min(out, last) - std::max(in, first);
        const double across = part * (to.x - from.x);
        const double down = part * (to.y - from.y);
        if (piece.kind == Share::Kind::point) {
          tally_.cover(piece.zone, share_at(x, y, piece.kind, 1));
        } else if (part > 0 && (std::abs(across) + std::abs(down)) * all_of_a_cell > sliver) {
          tally_.cover(piece.zone, share_at(x, y, piece.kind, across, down));
        }
      }
    }
  }

  Rect window_;
  Tally& tally_;
  bool whole_cells_;
  std::vector<Index> changes_;  // the change in coverage from each cell to the next
  std::vector<Run> runs_;
};

void CellShares::add(ZoneId zone, Share::Kind kind, const std::vector<Edge>& edges) {
  std::map<Index, Piece> pieces;
  for (const Edge& edge : edges) {
    const Index first = cell_within(std::min(edge.from.y, edge.to.y), 0, raster_.height);
    const Index end = cell_within(std::max(edge.from.y, edge.to.y) + 1, 0, raster_.height);
    for (Index band = first / band_rows; first < end && band * band_rows < end; ++band) {
      Piece& piece = pieces.try_emplace(band, Piece{zone, kind}).first->second;
      piece.bounds.include(edge.from);
      piece.bounds.include(edge.to);
      piece.edges.push_back(edge);
    }
  }
  for (auto& [band, piece] : pieces) {
    if (cells_reached(piece.bounds, whole(raster_)).empty()) continue;
    piece.edges.shrink_to_fit();
    bands_[band].push_back(std::move(piece));
  }
}

void CellShares::add_polygon(ZoneId zone, const std::vector<Ring>& rings) {
  std::vector<Edge> edges;
  for (const Ring& ring : rings) {
    for (std::size_t k = 0; k < ring.size(); ++k) {
      if (const MapPoint next = ring[(k + 1) % ring.size()]; next.y != ring[k].y)
        edges.push_back({ring[k], next});
    }
  }
  add(zone, Share::Kind::part, edges);
}

void CellShares::add_line(ZoneId zone, const Ring& line) {
  std::vector<Edge> edges;
  for (std::size_t k = 1; k < line.size(); ++k) edges.push_back({line[k - 1], line[k]});
  add(zone, Share::Kind::line, edges);
}

void CellShares::add_point(ZoneId zone, MapPoint point) {
  add(zone, Share::Kind::point, {{point, point}});
}

void CellShares::finish() {
  for (auto& [band, pieces] : bands_) std::ranges::sort(pieces, {}, &Piece::zone);
}

void CellShares::cover(const Rect& window, Tally& tally) const {
  Scanner scanner(window, tally, whole_cells_);
  for (Index band = window.y / band_rows; band * band_rows < window.bottom(); ++band) {
    const auto found = bands_.find(band);
    if (found == bands_.end()) continue;
    const Rect area = intersection(window, {0, band * band_rows, raster_.width, band_rows});
    for (auto first = found->second.begin(); first != found->second.end();) {
      const auto end = std::find_if(first, found->second.end(),
                                    [&](const Piece& one) { return one.zone != first->zone; });
      scanner.cover({first, end}, area);
      first = end;
    }
  }
}

}  // namespace clino
