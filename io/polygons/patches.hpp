#pragma once

#include "clino/report.hpp"
#include "io/input/dem.hpp"
#include "io/polygons/class_runs.hpp"

namespace clino {

// Cells of one class that are joined by their edges.
struct ClassPatch {
  int number = 0;  // of the class
  double area_m2 = 0;
  Rect bounds;
  Index first_run = 0;  // its runs are in order, so the first starts at its top left corner
  Index end_run = 0;
};

struct Patches {
  std::vector<ClassPatch> all;
  std::vector<ClassRun> runs;  // patch by patch
  PolygonCounts counts;
};

// The patches that are too small to keep.
struct MinimumArea {
  double square_metres = 0;
  bool counts_neighbours = true;  // whether a patch counts with the patches that it touches
};

// Groups the runs, which must be in order and relative to the DEM's area, into patches.
Patches find_patches(const std::vector<ClassRun>& runs, const Dem& dem, MinimumArea minimum,
                     const Progress& keep_going);

}  // namespace clino
