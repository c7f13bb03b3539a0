#pragma once

#include "io/input/dem.hpp"
#include "io/polygons/class_runs.hpp"
#include "io/report/table_file.hpp"

namespace clino {

// The file of --polygons: a polygon for each connected patch of a class.
class PolygonFile {
 public:
  // Stages the file in `commit`. Classes that have names, such as landforms, have no background, so
  // all of them get polygons and each patch counts alone for --min-area. Otherwise the first class
  // is the background.
  PolygonFile(const Options& options, const Dem& dem, bool has_named_classes, Commit& commit,
              Warnings& warnings);

  // For the passes to fill.
  ClassRuns& runs() { return runs_; }

  PolygonCounts write(const std::vector<SlopeClass>& classes, int threads, Warnings& warnings);

 private:
  const Options& options_;
  const Dem& dem_;
  bool has_named_classes_;
  ClassRuns runs_;
  TableFile file_;
};

}  // namespace clino
