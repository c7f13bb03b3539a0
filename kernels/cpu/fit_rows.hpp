#pragma once

#include <array>
#include <functional>
#include <vector>

#include "core/pipeline/task.hpp"

namespace clino::cpu {

// The Terms of one row of a task's cells.
struct FitRow {
  static constexpr Index spare = 16;  // padding after each row, for a whole vector load

  explicit FitRow(Index width) {
    for (std::vector<float>& term : terms) term.resize(width + spare);
  }

  Index y = 0;
  std::array<std::vector<float>, 5> terms;
  // If set, cells marked for_a_coarser_level must be skipped: their results come from another pass.
  bool partial = false;
};

using UseFitRow = std::function<void(const FitRow&)>;

// Both functions call `use` at least once for each row of the task. least_squares_rows() repeats
// the rows if the heights need several levels of FixedPoint.
void least_squares_rows(const Task& task, Fit fit, const UseFitRow& use);
void range_rows(const Task& task, const UseFitRow& use);

}  // namespace clino::cpu
