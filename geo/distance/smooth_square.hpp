#pragma once

#include <array>
#include <optional>

#include "geo/matrix.hpp"

namespace clino {

// Bounds the relative error of any gradient computed with `guess` instead of `exact`. A relative
// error of e is at most e/2 radians of slope. Returns NaN if either matrix has a NaN.
inline double relative_error(const Matrix& guess, const Matrix& exact) {
  return ((guess - exact) * exact.inverse()).norm();
}

// A quartic through 5 x 5 samples, which stands in for PROJ within a square of cells. It covers far
// more ground for each sample than the kernels' bilinear patches can.
class SmoothSquare {
 public:
  // Samples the square and returns the quartic. Returns nullopt if the square is not smooth, which
  // is judged by whether a quadratic through alternate samples comes close to the remaining ones.
  template <class Sample>
  static std::optional<SmoothSquare> fit(const Rect& square, Sample sample) {
    SmoothSquare smooth;
    smooth.square_ = square;
    for (int k = 0; k < 25; ++k) {
      smooth.nodes_[k] =
          sample(square.x + k % 5 * square.width / 4, square.y + k / 5 * square.width / 4);
    }
    for (int row = 0; row < 5; ++row) {
      for (int column = 0; column < 5; ++column) {
        const Matrix guess = smooth.blend(weights(column, 2), weights(row, 2));
        if (!(relative_error(guess, smooth.nodes_[5 * row + column]) <= 2e-4)) return std::nullopt;
      }
    }
    return smooth;
  }

  [[nodiscard]] Matrix at(Index column, Index row) const {
    const double nodes_per_cell = 4 / static_cast<double>(square_.width);
    return blend(weights(static_cast<double>(column - square_.x) * nodes_per_cell, 1),
                 weights(static_cast<double>(row - square_.y) * nodes_per_cell, 1));
  }

 private:
  using Weights = std::array<double, 5>;

  // Returns the Lagrange interpolation weights at `t`, from 0 to 4, using every `step`th node.
  static Weights weights(double t, int step) {
    Weights result{};
    for (int node = 0; node < 5; node += step) {
      result[node] = 1;
      for (int other = 0; other < 5; other += step) {
        if (other != node) result[node] *= (t - other) * (1.0 / (node - other));
      }
    }
    return result;
  }

  [[nodiscard]] Matrix blend(const Weights& across, const Weights& down) const {
    Matrix sum{};
    for (int k = 0; k < 25; ++k) sum = sum + nodes_[k] * (across[k % 5] * down[k / 5]);
    return sum;
  }

  Rect square_;
  std::array<Matrix, 25> nodes_{};
};

}  // namespace clino
