#pragma once

#include "geo/zones/placer.hpp"
#include "io/polygons/patches.hpp"

namespace clino {

// Has GDAL trace the outlines of patches. Patches of about one size and place are traced together
// as a batch, from a raster that holds only them. So a patch has no seam, several threads can trace
// at once, and only a few batches' outlines are in memory.
class PatchTracer {
 public:
  // Sorts the patches into the order in which they must be asked for.
  PatchTracer(Patches& patches, const GeoTransform& transform, int threads, Progress keep_going);

  // Returns a valid polygon on the map. Its first ring is its outside, and runs anticlockwise.
  Polygon outline_of(Index patch);

 private:
  void trace_from(Index patch);
  void trace_batch(Index first, Index end, const Progress& keep_going);

  Patches& patches_;
  GeoTransform transform_;
  int threads_;
  Progress keep_going_;
  Index first_traced_ = 0;
  std::vector<Polygon> traced_;
};

}  // namespace clino
