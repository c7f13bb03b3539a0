#pragma once

#include <algorithm>
#include <vector>

#include "geo/zones/rings.hpp"

namespace clino {

// An unbroken line on a DEM's grid, with the distance along the ground to each of its vertices.
struct Route {
  Ring cells;                    // columns and rows; NaN where the DEM's CRS has no such place
  std::vector<double> stations;  // in metres, from 0, and strictly increasing

  [[nodiscard]] double length() const { return stations.back(); }

  [[nodiscard]] MapPoint at(double station) const {
    const auto next =
        std::upper_bound(stations.begin() + 1, stations.end() - 1, station) - stations.begin();
    const double share = (station - stations[next - 1]) / (stations[next] - stations[next - 1]);
    const MapPoint from = cells[next - 1];
    return {from.x + share * (cells[next].x - from.x), from.y + share * (cells[next].y - from.y)};
  }

  // Replaces `part` with the line from one station to a later one.
  void cut(double from, double to, Ring& part) const {
    part.assign(1, at(from));
    for (auto k = std::ranges::upper_bound(stations, from) - stations.begin();
         k < std::ssize(stations) && stations[k] < to; ++k)
      part.push_back(cells[k]);
    part.push_back(at(to));
  }
};

}  // namespace clino
