#pragma once

// Running sums of values times powers of their distance from a window's centre. Words are unsigned
// and may wrap on the way: a sum is right so long as it fits in the end.

#include <cstdint>

#include "kernels/fits/terms.hpp"

namespace clino {

// Moves the point that sums[0..degree] are taken about `by` cells on.
template <class Word>
CLINO_INLINE void move_centre(Word* sums, int degree, int by) {
  CLINO_UNROLL
  for (int round = 1; round <= degree; ++round) {
    CLINO_UNROLL
    for (int k = degree; k >= round; --k) sums[k] -= static_cast<Word>(by) * sums[k - 1];
  }
}

// Moves a window one cell on along its line.
template <class Word>
CLINO_INLINE void slide(Word* sums, int degree, Word entering, Word leaving, std::uint32_t reach) {
  if (degree == 1) {  // the same, with one product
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

// Of one column of a window: by powers of y.
template <int Degree, class Word>
struct ColumnMoments {
  static constexpr int count = Degree + 1;
  Word all[count];

  CLINO_INLINE void slide_down(Word entering, Word leaving, std::uint32_t reach) {
    slide(all, Degree, entering, leaving, reach);
  }
};

// Of a whole window: by x^i y^j, where i + j <= Degree.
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
