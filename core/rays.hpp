#pragma once

// Where the products of the horizon look: which cells lie on each ray, and where the sun is.

#include <functional>
#include <vector>

#include "core/product.hpp"

namespace clino {

// A ray's samples are whole cells.
struct CellRay {
  struct Offset {
    int column;
    int row;

    bool operator==(const Offset&) const = default;
  };

  double columns;  // a vector in the ray's direction, for when it has no sample
  double rows;
  std::vector<Offset> samples;  // from the nearest; there may be none
};

// Returns the rays of Rays::fan or Rays::compass. The radius must have been resolved to an ellipse.
std::vector<CellRay> cell_rays(Rays rays, const Horizon& horizon);

// The footprint of any product of the horizon. A radius that is not resolved yet counts as 1.
Footprint footprint_of_rays(Rays rays, const Horizon& horizon);

// A ray towards the sun. Its samples are one step apart, and lie between two cells.
struct SunRay {
  double columns;  // of one step. One of these two is exactly 1 or -1, and the other is no larger
  double rows;
  float tangent;  // of the sun's altitude
  float weight;   // what a cell gets if it is lit: 1 for a shadow, and minutes for a day

  // The number of steps within the radius.
  [[nodiscard]] int steps(const Radius& radius) const;
};

// The sun over a raster. It is taken to be in one place for each block of a few kilometres at most.
// Blocks are fixed to the ground, so a cell's sun does not depend on its window or its tile. Any
// thread may use this.
class SunSource {
 public:
  virtual ~SunSource() = default;

  // Calls use(cells, rays) for each part of `window` that lies in one block. A sun below the
  // horizon has no ray.
  using Use = std::function<void(const Rect&, const std::vector<SunRay>&)>;
  virtual void for_each_block(const Rect& window, Rays rays, const Use& use) const = 0;

  // In metres. Ground falls away from a level line by its distance squared over twice this.
  [[nodiscard]] virtual double planet_radius() const = 0;
};

}  // namespace clino
