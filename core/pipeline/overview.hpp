#pragma once

// An overview has half as many cells each way, rounded up, and readers stretch it over the same
// ground. So along a side of odd length, an overview cell is a little under two finer cells wide.
// It then overlaps up to three finer cells, which may lie in two blocks.

#include <utility>

#include "core/pipeline/blocks.hpp"

namespace clino {

// What one block contributes to the next overview.
struct Reduced {
  Rect area;  // in the overview's cells
  // If true, the contribution is a plane of means and a plane of weights, and `area` overlaps the
  // areas of the neighbouring blocks.
  bool weighted;

  [[nodiscard]] constexpr Index floats() const { return area.cells() * (weighted ? 2 : 1); }
};

// Returns the contribution of the block at `area`, in a level of size `level`. Reduction::nearest
// needs no weights, because the first of four cells lies under its overview cell even along an odd
// side.
constexpr Reduced reduced_part(const Rect& area, Size level, Reduction how) {
  const bool weighted =
      how != Reduction::nearest && (level.width % 2 == 1 || level.height % 2 == 1);
  const auto length = [&](Index cells, Index end, Index of_level) {
    return ceil_div(cells, 2) + (weighted && of_level % 2 == 1 && end < of_level ? 1 : 0);
  };
  return {{area.x / 2, area.y / 2, length(area.width, area.right(), level.width),
           length(area.height, area.bottom(), level.height)},
          weighted};
}

namespace overview {

struct First {
  float nodata;
  constexpr float operator()(float a, float b, float c, float d) const {
    return a != nodata ? a : b != nodata ? b : c != nodata ? c : d;
  }
};

struct Mean {
  float nodata;
  constexpr float operator()(float a, float b, float c, float d) const {
    const auto weight = [&](float value) { return value != nodata ? 1.0F : 0.0F; };
    const auto share = [&](float value) { return value != nodata ? value : 0.0F; };
    const float count = (weight(a) + weight(b)) + (weight(c) + weight(d));
    const float mean = ((share(a) + share(b)) + (share(c) + share(d))) / count;
    return count > 0 ? mean : nodata;
  }
};

// Each direction is measured the short way round from the first, so that 359 and 1 give 0.
struct MeanDirection {
  float nodata;
  constexpr float operator()(float a, float b, float c, float d) const {
    const float first = First{nodata}(a, b, c, d);
    const auto turn = [&](float value) {
      const float plain = value - first;
      const float shortest = plain > 180 ? plain - 360 : plain < -180 ? plain + 360 : plain;
      return value != nodata ? shortest : no_turn;
    };
    float mean = first + Mean{no_turn}(turn(a), turn(b), turn(c), turn(d));
    mean = mean < 0 ? mean + 360 : mean;
    mean = mean >= 360 ? mean - 360 : mean;
    return first != nodata ? mean : nodata;
  }
  static constexpr float no_turn = 999;
};

struct Weighted {
  float mean;
  float weight;
};

template <bool Circular>
constexpr Weighted blended(Weighted one, Weighted other) {
  const float weight = one.weight + other.weight;
  float step = other.mean - one.mean;
  if (Circular) step = step > 180 ? step - 360 : step < -180 ? step + 360 : step;
  float mean = one.mean + step * (other.weight / std::max(weight, 1e-30F));
  if (Circular) mean = mean < 0 ? mean + 360 : mean;
  if (Circular) mean = mean >= 360 ? mean - 360 : mean;
  return {mean, weight};
}

// Returns the fractions of the finer cells 2k - 1 and 2k + 1 that overview cell k covers.
constexpr std::pair<float, float> side_shares(Index k, Index finer_length) {
  if (finer_length % 2 == 0) return {0, 1};
  const auto length = static_cast<double>(finer_length + 1) / 2;
  return {static_cast<double>(k) / length, 1 - static_cast<double>(k + 1) / length};
}

}  // namespace overview
}  // namespace clino
