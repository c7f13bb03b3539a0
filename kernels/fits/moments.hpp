#pragma once

// Running moments: sums of values times powers of their offset from a window's centre. The words
// are unsigned and may wrap around in intermediate steps. A sum is correct if its final value fits.

#include <cstdint>

#include "kernels/fits/terms.hpp"

namespace clino {

// Moves the origin of the moments sums[0..degree] forward by `by` cells (a binomial shift).
template <class Word>
CLINO_INLINE void move_centre(Word* sums, int degree, int by) {
  CLINO_UNROLL
  for (int round = 1; round <= degree; ++round) {
    CLINO_UNROLL
    for (int k = degree; k >= round; --k) sums[k] -= static_cast<Word>(by) * sums[k - 1];
  }
}

// Slides a one-dimensional window forward by one cell, given the values that enter and leave it.
template <class Word>
CLINO_INLINE void slide(Word* sums, int degree, Word entering, Word leaving, std::uint32_t reach) {
  if (degree == 1) {  // the general case below, reduced to one multiplication
    sums[0] += entering - leaving;
    sums[1] += (entering + leaving) * reach + entering - sums[0];
    return;
  }
  CLINO_UNROLL
  for (int k = 0; k <= degree; ++k, leaving *= reach) sums[k] += k % 2 == 0 ? 0 - leaving : leaving;
  move_centre(sums, degree, 1);
  CLINO_UNROLL
  for (int k = 0; k <= degree; ++k, entering *= reach) sums[k] += entering;
}

// The moments of one column of a window: the sums of value * y^k, for k up to Degree.
template <int Degree, class Word>
struct ColumnMoments {
  static constexpr int count = Degree + 1;
  Word all[count];

  CLINO_INLINE void slide_down(Word entering, Word leaving, std::uint32_t reach) {
    slide(all, Degree, entering, leaving, reach);
  }
};

// The moments of a whole window: the sums of value * x^i * y^j, where i + j <= Degree.
template <int Degree, class Word>
struct Moments {
  using Column = ColumnMoments<Degree, Word>;
  static constexpr int count = (Degree + 1) * (Degree + 2) / 2;
  Word all[count];

  static constexpr int place(int i, int j) { return j * (Degree + 1) - j * (j - 1) / 2 + i; }
  [[nodiscard]] CLINO_INLINE Word of(int i, int j) const { return all[place(i, j)]; }

  CLINO_INLINE void slide_right(const Column& entering, const Column& leaving,
                                std::uint32_t reach) {
    CLINO_UNROLL
    for (int j = 0; j <= Degree; ++j)
      slide(all + place(0, j), Degree - j, entering.all[j], leaving.all[j], reach);
  }

  CLINO_INLINE void move_right(int by) {
    CLINO_UNROLL
    for (int j = 0; j <= Degree; ++j) move_centre(all + place(0, j), Degree - j, by);
  }

  CLINO_INLINE void add(const Moments& other) {
    CLINO_UNROLL
    for (int k = 0; k < count; ++k) all[k] += other.all[k];
  }
};

}  // namespace clino
