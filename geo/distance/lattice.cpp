#include "geo/distance/lattice.hpp"

#include <unordered_map>

#include "core/pipeline/task.hpp"
#include "core/pool.hpp"
#include "gdal/calls.hpp"
#include "geo/distance/smooth_square.hpp"

namespace clino {
namespace {

constexpr Index root_size = 16 * patch_size;

constexpr double tolerance = 1e-4;  // relative

constexpr double nan = not_a_number<double>;
constexpr Matrix no_ground{nan, nan, nan, nan};

// Caches exact matrices: neighbouring squares, and windows within a square, ask for the same cells.
class Samples {
 public:
  explicit Samples(ExactMatrix exact) : exact_(std::move(exact)) {}

  Matrix at(Index column, Index row) {
    constexpr std::size_t most = 1 << 14;
    if (known_.size() >= most) known_.clear();
    const auto [entry, is_new] = known_.try_emplace(row * (Index{1} << 32) + column);
    if (is_new) entry->second = exact_(column, row).value_or(no_ground);
    return entry->second;
  }

 private:
  ExactMatrix exact_;
  std::unordered_map<Index, Matrix> known_;
};

struct Bilinear {
  Matrix origin;
  Matrix per_x;
  Matrix per_y;
  Matrix per_xy;

  // Returns the same function with its origin moved to (x, y).
  [[nodiscard]] Bilinear from(Index x, Index y) const {
    const auto u = static_cast<double>(x);
    const auto v = static_cast<double>(y);
    return {origin + per_y * v + (per_x + per_xy * v) * u, per_x + per_xy * v, per_y + per_xy * u,
            per_xy};
  }
};

constexpr Bilinear constant(const Matrix& matrix) {
  return {matrix, {}, {}, {}};
}

// Builds one window's field.
class Refinement {
 public:
  Refinement(Samples& samples, const Rect& window, double cells_per_radius)
      : samples_(samples), window_(window), cells_per_radius_(cells_per_radius) {
    field_.x_in_patch = window.x % patch_size;
    field_.y_in_patch = window.y % patch_size;
    field_.patches_across = ceil_div(field_.x_in_patch + window.width, patch_size);
    field_.patches.resize(field_.patches_across *
                          ceil_div(field_.y_in_patch + window.height, patch_size));
  }

  MetricField run() && {
    pieces(root_size).for_each_in(window_, [&](Index column, Index row) {
      cover({column * root_size, row * root_size, root_size, root_size}, nullptr);
    });
    return std::move(field_);
  }

 private:
  [[nodiscard]] Tiling pieces(Index side) const {
    return {{window_.right(), window_.bottom()}, {side, side}};
  }

  Matrix sample_at(Index x, Index y, const SmoothSquare* smooth) {
    return smooth != nullptr ? smooth->at(x, y) : samples_.at(x, y);
  }

  // Fills in the square's part of the field, splitting it into quarters until a bilinear fit is
  // good enough. `smooth`, if not null, spans the square and is sampled instead of PROJ.
  void cover(const Rect& square, const SmoothSquare* smooth) {
    if (intersection(square, window_).empty()) return;
    if (square.width == 1) {
      put(square, constant(sample_at(square.x, square.y, smooth)));
      return;
    }
    if (const auto fit = square.width > 2 ? fitted(square, smooth) : std::nullopt) {
      put(square, *fit);
      return;
    }
    std::optional<SmoothSquare> own;
    if (smooth == nullptr && square.width >= 8 && is_local(square)) {
      own = SmoothSquare::fit(square, [&](Index x, Index y) { return samples_.at(x, y); });
    }
    const Index half = square.width / 2;
    for (const Index dy : {Index{0}, half}) {
      for (const Index dx : {Index{0}, half}) {
        cover({square.x + dx, square.y + dy, half, half}, own ? &*own : smooth);
      }
    }
  }

  // Whether the square is small enough to be judged by a few samples. On a larger one, they could
  // miss a lobe of the map, or agree by symmetry.
  [[nodiscard]] bool is_local(const Rect& square) const {
    return static_cast<double>(square.width) <= cells_per_radius_ / 4;
  }

  // Returns the bilinear fit through the square's corners, or nullopt if it is out of tolerance at
  // the centre or at the midpoint of any side.
  std::optional<Bilinear> fitted(const Rect& square, const SmoothSquare* smooth) {
    const Index half = square.width / 2;
    const auto side = static_cast<double>(square.width);
    const auto sample = [&](Index i, Index j) {
      return sample_at(square.x + i * half, square.y + j * half, smooth);
    };
    if (!is_local(square)) return std::nullopt;

    const Matrix corner = sample(0, 0);
    if (std::isnan(corner.a)) {
      for (Index j = -1; j <= 3; ++j) {
        for (Index i = -1; i <= 3; ++i) {
          if (!std::isnan(sample(i, j).a)) return std::nullopt;
        }
      }
      return constant(no_ground);
    }
    const Matrix across = sample(2, 0) - corner;
    const Matrix down = sample(0, 2) - corner;
    const Bilinear fit{corner, across * (1 / side), down * (1 / side),
                       (sample(2, 2) - corner - across - down) * (1 / (side * side))};
    for (const auto& [i, j] : {std::pair{1, 1}, {1, 0}, {0, 1}, {2, 1}, {1, 2}}) {
      if (!(relative_error(fit.from(i * half, j * half).origin, sample(i, j)) <= tolerance))
        return std::nullopt;
    }
    return fit;
  }

  Patch& patch(Index column, Index row) {
    return field_.patches[(row - window_.y / patch_size) * field_.patches_across + column -
                          window_.x / patch_size];
  }

  void put(const Rect& square, const Bilinear& fit) {
    const Rect wanted = intersection(square, window_);
    if (square.width >= patch_size) {
      pieces(patch_size).for_each_in(wanted, [&](Index column, Index row) {
        const Bilinear part = fit.from(column * patch_size - square.x, row * patch_size - square.y);
        patch(column, row) = {as_metric(part.origin), as_metric(part.per_x), as_metric(part.per_y),
                              as_metric(part.per_xy)};
      });
      return;
    }
    Patch& owner = patch(square.x / patch_size, square.y / patch_size);
    if (owner.listed < 0) {
      owner.listed = std::ssize(field_.listed);
      field_.listed.resize(field_.listed.size() + 4 * patch_cells);
    }
    for (Index y = wanted.y; y < wanted.bottom(); ++y) {
      const Bilinear line = fit.from(0, y - square.y);
      float* cell =
          &field_.listed[owner.listed + y % patch_size * patch_size + wanted.x % patch_size];
      for (auto x = static_cast<int>(wanted.x - square.x); x < wanted.right() - square.x;
           ++x, ++cell) {
        const Metric metric = as_metric(line.origin + line.per_x * x);
        cell[0] = metric.east_per_column;
        cell[patch_cells] = metric.east_per_row;
        cell[2 * patch_cells] = metric.north_per_column;
        cell[3 * patch_cells] = metric.north_per_row;
      }
    }
  }

  Samples& samples_;
  Rect window_;
  double cells_per_radius_;
  MetricField field_;
};

class LatticeMetrics final : public MetricSource {
 public:
  LatticeMetrics(std::function<ExactMatrix()> make_exact, double cells_per_radius)
      : samples_([make = std::move(make_exact)] { return std::make_unique<Samples>(make()); }),
        cells_per_radius_(cells_per_radius) {}

  [[nodiscard]] MetricField over(const Rect& window) const override {
    return samples_.with([&](Samples& samples) {
      const GdalLog suppressed;  // PROJ complains of each point outside its domain
      return Refinement(samples, window, cells_per_radius_).run();
    });
  }

 private:
  mutable Pool<Samples> samples_;
  double cells_per_radius_;
};

}  // namespace

std::unique_ptr<MetricSource> make_lattice_metrics(std::function<ExactMatrix()> make_exact,
                                                   double cells_per_radius) {
  return std::make_unique<LatticeMetrics>(std::move(make_exact), cells_per_radius);
}

}  // namespace clino
