#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "core/pipeline/sink.hpp"
#include "core/totals/words.hpp"

namespace clino {

// Neighbouring cells of one row that are in one class.
struct ClassRun {
  std::int32_t y;
  std::int32_t begin;
  std::int32_t end;
  std::int32_t number;  // of the class, from 1
};

// Collects a job's classes as runs, from any number of passes at once.
class ClassRuns {
 public:
  // Cells of a class below `first_kept` are left out.
  explicit ClassRuns(int first_kept) : first_kept_(first_kept) {}

  // Returns a sink for the part of the raster that starts at (x, y). Its voids must be NaN.
  std::unique_ptr<Sink> sink(Index x, Index y, const TallyRules& rules);

  // Returns the runs row by row, from the left, joined across windows and overlapping tiles.
  std::vector<ClassRun> take_in_order();

 private:
  class RunSink;

  int first_kept_;
  std::mutex mutex_;
  std::vector<std::vector<ClassRun>> by_window_;
};

}  // namespace clino
