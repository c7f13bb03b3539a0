// Polygon union by trapezoidal decomposition. The plane is halved recursively until each part has
// few edges. A part is then cut into horizontal slabs at every vertex and crossing, so that no
// edges cross within a slab and they can be ordered from left to right.

#include "geo/zones/dissolve.hpp"

#include <algorithm>
#include <tuple>

#include "core/progress.hpp"

namespace clino {
namespace {

// An edge that is not horizontal, with its lower end first.
struct SlabEdge {
  MapPoint low;
  MapPoint high;
  Index polygon;

  [[nodiscard]] double x_at(double y) const {
    return y <= low.y    ? low.x
           : y >= high.y ? high.x
                         : low.x + (y - low.y) / (high.y - low.y) * (high.x - low.x);
  }
};
using SlabEdges = std::vector<SlabEdge>;

struct Trapezoid {
  SlabEdge left;
  SlabEdge right;
  double low;
  double high;
};

// Adds the part of an edge with y between `low` and `high`, if there is such a part.
void add_between(const SlabEdge& edge, double low, double high, SlabEdges& edges) {
  low = std::max(low, edge.low.y);
  high = std::min(high, edge.high.y);
  if (low < high) edges.push_back({{edge.x_at(low), low}, {edge.x_at(high), high}, edge.polygon});
}

std::array<SlabEdges, 2> split_at_y(const SlabEdges& edges, double y) {
  std::array<SlabEdges, 2> halves;
  for (const SlabEdge& edge : edges) {
    add_between(edge, -INFINITY, y, halves[0]);
    add_between(edge, y, INFINITY, halves[1]);
  }
  return halves;
}

// Splits the edges at a vertical line. Wherever the line runs through a polygon, both halves get an
// edge along it, so that their polygons stay closed.
std::array<SlabEdges, 2> split_at_x(const SlabEdges& edges, double x) {
  std::array<SlabEdges, 2> halves;
  for (const SlabEdge& edge : edges) {
    const auto [low, high, polygon] = edge;
    const int first = low.x < x ? 0 : 1;
    const int second = high.x < x ? 0 : 1;
    const MapPoint cut =
        first == second ? high
                        : MapPoint{x, std::lerp(low.y, high.y, (x - low.x) / (high.x - low.x))};
    if (low.y < cut.y) halves.at(first).push_back({low, cut, polygon});
    if (cut.y < high.y) halves.at(second).push_back({cut, high, polygon});
  }
  // The cut is inside a polygon where an odd number of its edges lie to the left.
  std::vector<std::pair<Index, double>> ends;
  for (const SlabEdge& edge : halves[0])
    ends.insert(ends.end(), {{edge.polygon, edge.low.y}, {edge.polygon, edge.high.y}});
  std::ranges::sort(ends);
  for (std::size_t k = 0; k < ends.size(); k += 2) {
    if (ends[k].second == ends[k + 1].second) continue;
    for (SlabEdges& half : halves)
      half.push_back({{x, ends[k].second}, {x, ends[k + 1].second}, ends[k].first});
  }
  return halves;
}

// Returns the sorted y of every end point and crossing. `edges` must be sorted by their lower ends.
std::vector<double> slab_bounds(const SlabEdges& edges) {
  std::vector<double> bounds;
  for (auto one = edges.begin(); one != edges.end(); ++one) {
    bounds.insert(bounds.end(), {one->low.y, one->high.y});
    for (auto other = one + 1; other != edges.end() && other->low.y < one->high.y; ++other) {
      const double top = std::min(one->high.y, other->high.y);
      const double before = one->x_at(other->low.y) - other->low.x;
      const double after = one->x_at(top) - other->x_at(top);
      if (before * after < 0)
        bounds.push_back(std::lerp(other->low.y, top, before / (before - after)));
    }
  }
  std::ranges::sort(bounds);
  bounds.erase(std::unique(bounds.begin(), bounds.end()), bounds.end());
  return bounds;
}

// A sweep line that calls use(trapezoid) for each part of the union.
template <class Use>
class UnionSweep {
 public:
  UnionSweep(std::size_t polygons, Use use, const Progress& keep_going)
      : is_inside_(polygons), use_(use), keep_going_(keep_going) {}

  void run(SlabEdges edges) {
    constexpr std::size_t few = 48;
    if (edges.size() <= few) return sweep(edges);
    if (edges.size() > 64 * few) report(keep_going_, 0);
    const auto median = [&](double MapPoint::* axis) {
      const auto middle = edges.begin() + std::ssize(edges) / 2;
      const auto centre = [&](const SlabEdge& edge) {
        return (edge.low.*axis + edge.high.*axis) / 2;
      };
      std::ranges::nth_element(edges, middle, {}, centre);
      return centre(*middle);
    };
    const auto larger = [](const std::array<SlabEdges, 2>& both) {
      return std::max(both[0].size(), both[1].size());
    };
    std::array<SlabEdges, 2> halves = split_at_y(edges, median(&MapPoint::y));
    if (larger(halves) > edges.size() / 20 * 11) {
      std::array<SlabEdges, 2> upright = split_at_x(edges, median(&MapPoint::x));
      if (larger(upright) < larger(halves)) halves = std::move(upright);
    }
    if (larger(halves) > edges.size() - edges.size() / 8)
      return sweep(edges);  // halving no longer helps
    edges = {};
    for (SlabEdges& half : halves) run(std::move(half));
  }

 private:
  void sweep(SlabEdges& edges) {
    std::ranges::sort(edges, {}, [](const SlabEdge& edge) { return edge.low.y; });
    const std::vector<double> bounds = slab_bounds(edges);
    std::vector<std::pair<double, const SlabEdge*>> active;
    auto next = edges.begin();
    for (std::size_t k = 1; k < bounds.size(); ++k) {
      if (k % 1024 == 0) report(keep_going_, 0);
      const double low = bounds[k - 1];
      std::erase_if(active, [&](const auto& one) { return one.second->high.y <= low; });
      for (; next != edges.end() && next->low.y <= low; ++next) active.emplace_back(0, &*next);
      for (auto& [x, edge] : active) x = edge->x_at(low) + edge->x_at(bounds[k]);
      std::ranges::sort(active);
      find_spans(active, low);
      close_ended_spans(low);
    }
    spans_.clear();
    if (!bounds.empty()) close_ended_spans(bounds.back());
  }

  // Finds the slab's spans that are inside any polygon. By the even-odd rule, a point is in a
  // polygon if an odd number of that polygon's edges lie to its left.
  void find_spans(const std::vector<std::pair<double, const SlabEdge*>>& active, double low) {
    spans_.clear();
    int depth = 0;
    double last_end = NAN;
    for (const auto& [x, edge] : active) {
      const bool enters = (is_inside_[edge->polygon] ^= 1) != 0;
      if (enters && depth == 0 && x != last_end) spans_.push_back({edge, edge, low});
      depth += enters ? 1 : -1;
      if (depth > 0) continue;
      spans_.back().right = edge;
      last_end = x;
    }
  }

  // Emits the trapezoids that end at `y`. A span between the same two edges as in the slab below
  // extends its trapezoid instead.
  void close_ended_spans(double y) {
    std::ranges::sort(spans_, {}, &Span::left);
    for (const Span& old : open_) {
      const auto same = std::ranges::lower_bound(spans_, old.left, {}, &Span::left);
      if (same != spans_.end() && same->left == old.left && same->right == old.right) {
        same->since = old.since;
      } else {
        use_(Trapezoid{*old.left, *old.right, old.since, y});
      }
    }
    open_.swap(spans_);
  }

  struct Span {
    const SlabEdge* left;
    const SlabEdge* right;
    double since;
  };

  std::vector<std::uint8_t> is_inside_;
  std::vector<Span> spans_;
  std::vector<Span> open_;
  Use use_;
  const Progress& keep_going_;
};

// Whether the ring turns left at every vertex, and rises and falls only once. Most land parcels are
// convex, and so skip the sweep.
bool is_convex(const Ring& ring) {
  const std::size_t count =
      ring.size() -
      (ring.size() > 1 && ring.front().x == ring.back().x && ring.front().y == ring.back().y ? 1
                                                                                             : 0);
  int peaks = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const MapPoint a = ring[k];
    const MapPoint b = ring[(k + 1) % count];
    const MapPoint c = ring[(k + 2) % count];
    if (!((b.x - a.x) * (c.y - b.y) > (b.y - a.y) * (c.x - b.x))) return false;
    peaks += a.y < b.y && b.y >= c.y ? 1 : 0;
  }
  return peaks == 1;
}

}  // namespace

std::vector<Polygon> dissolved(std::vector<Polygon> polygons, const Progress& keep_going) {
  if (polygons.size() == 1 && polygons[0].size() == 1 && is_convex(polygons[0][0])) return polygons;
  SlabEdges edges;
  double summed_area = 0;
  std::optional<MapPoint> origin;  // subtracted, since large coordinates lose precision in areas
  for (Index number = 0; number < std::ssize(polygons); ++number) {
    for (const Ring& ring : polygons[number]) {
      summed_area += signed_area(ring);
      for (std::size_t k = 0; k < ring.size(); ++k) {
        const MapPoint next = ring[(k + 1) % ring.size()];
        if (!(std::abs(next.x) + std::abs(next.y) < 1e100))
          return polygons;  // a coordinate is NaN or absurdly large
        origin = origin.value_or(ring[k]);
        const MapPoint from{ring[k].x - origin->x, ring[k].y - origin->y};
        const MapPoint to{next.x - origin->x, next.y - origin->y};
        if (from.y != to.y)
          edges.push_back(from.y < to.y ? SlabEdge{from, to, number} : SlabEdge{to, from, number});
      }
    }
  }
  const auto twice_area = [](const Trapezoid& one) {
    return (one.high - one.low) * ((one.right.x_at(one.low) - one.left.x_at(one.low)) +
                                   (one.right.x_at(one.high) - one.left.x_at(one.high)));
  };
  double area = 0;
  UnionSweep(
      polygons.size(), [&](const Trapezoid& one) { area += twice_area(one) / 2; }, keep_going)
      .run(edges);
  if (!origin || std::abs(area - summed_area) <= 1e-9 * area) return polygons;

  std::vector<Polygon> parts;
  const auto add_part = [&](const Trapezoid& one) {
    const auto corner = [&](const SlabEdge& edge, double y) {
      return MapPoint{origin->x + edge.x_at(y), origin->y + y};
    };
    if (twice_area(one) > 0)
      parts.push_back({{corner(one.left, one.low), corner(one.right, one.low),
                        corner(one.right, one.high), corner(one.left, one.high)}});
  };
  UnionSweep(polygons.size(), add_part, keep_going).run(std::move(edges));
  return parts;
}

}  // namespace clino
