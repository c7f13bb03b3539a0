#pragma once

#include <array>
#include <functional>
#include <vector>

#include "core/pipeline/task.hpp"

namespace clino::cpu {

// The Terms of one row of a task's cells.
struct FitRow {
  static constexpr Index spare = 16;  // after each row, for a whole vector

  explicit FitRow(Index width) {
    for (std::vector<float>& term : terms) term.resize(width + spare);
  }

  Index y = 0;
  std::array<std::vector<float>, 5> terms;
  bool partial = false;  // then some cells are for_a_coarser_level, and have been given already
};

using UseFitRow = std::function<void(const FitRow&)>;

// These give each row at least once.
void least_squares_rows(const Task& task, Fit fit, const UseFitRow& use);
void range_rows(const Task& task, const UseFitRow& use);

}  // namespace clino::cpu
