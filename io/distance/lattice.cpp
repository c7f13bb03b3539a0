#include "io/distance/lattice.hpp"

#include <unordered_map>

#include "core/pool.hpp"
#include "core/task.hpp"
#include "io/gdal.hpp"

namespace clino {
namespace {

constexpr Index root_size = 16 * patch_size;

// A relative error of e in the gradient is at most e/2 radians of slope.
constexpr double tolerance = 1e-4;

constexpr double nan = not_a_number<double>;
constexpr Matrix no_ground{nan, nan, nan, nan};

// Neighbouring squares, and the windows within one square, ask for the same cells.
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
      cover({column * root_size, row * root_size, root_size, root_size});
    });
    return std::move(field_);
  }

 private:
  [[nodiscard]] Tiling pieces(Index side) const {
    return {{window_.right(), window_.bottom()}, {side, side}};
  }

  void cover(const Rect& square) {
    if (intersection(square, window_).empty()) return;
    if (square.width == 1) {
      put(square, constant(samples_.at(square.x, square.y)));
    } else if (const auto fit = square.width > 2 ? fitted(square) : std::nullopt) {
      put(square, *fit);
    } else {
      const Index half = square.width / 2;
      for (const Index dy : {Index{0}, half}) {
        for (const Index dx : {Index{0}, half}) cover({square.x + dx, square.y + dy, half, half});
      }
    }
  }

  // Through the corners, if that is right halfway between them too.
  std::optional<Bilinear> fitted(const Rect& square) {
    const Index half = square.width / 2;
    const auto side = static_cast<double>(square.width);
    const auto sample = [&](Index i, Index j) {
      return samples_.at(square.x + i * half, square.y + j * half);
    };
    // Too few samples could miss a lobe of the map, or agree by symmetry.
    if (side > cells_per_radius_ / 8) return std::nullopt;

    const Matrix corner = sample(0, 0);
    if (std::isnan(corner.a)) {
      for (Index j = -1; j <= 3; ++j) {
        for (Index i = -1; i <= 3; ++i) {
          if (!std::isnan(sample(i, j).a)) return std::nullopt;
        }
      }
      return constant(no_ground);
    }
    const Bilinear fit{corner, (sample(2, 0) - corner) * (1 / side),
                       (sample(0, 2) - corner) * (1 / side),
                       (sample(2, 2) - sample(2, 0) - sample(0, 2) + corner) * (1 / (side * side))};
    for (const auto& [i, j] : {std::pair{1, 1}, {1, 0}, {0, 1}, {2, 1}, {1, 2}}) {
      const Matrix exact = sample(i, j);
      const Matrix error = (fit.from(i * half, j * half).origin - exact) * exact.inverse();
      if (!(error.norm() <= tolerance)) return std::nullopt;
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
      for (Index x = wanted.x; x < wanted.right(); ++x) {
        const Metric metric = as_metric(fit.from(x - square.x, y - square.y).origin);
        float* cell = &field_.listed[owner.listed + y % patch_size * patch_size + x % patch_size];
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

class LatticeGeometry final : public Geometry {
 public:
  LatticeGeometry(std::function<ExactMatrix()> make_exact, double cells_per_radius)
      : samples_([make = std::move(make_exact)] { return std::make_unique<Samples>(make()); }),
        cells_per_radius_(cells_per_radius) {}

  [[nodiscard]] MetricField over(const Rect& window) const override {
    return samples_.with([&](Samples& samples) {
      const GdalLog unheard;  // PROJ complains of each point outside its domain
      return Refinement(samples, window, cells_per_radius_).run();
    });
  }

 private:
  mutable Pool<Samples> samples_;
  double cells_per_radius_;
};

}  // namespace

std::unique_ptr<Geometry> make_lattice_geometry(std::function<ExactMatrix()> make_exact,
                                                double cells_per_radius) {
  return std::make_unique<LatticeGeometry>(std::move(make_exact), cells_per_radius);
}

}  // namespace clino
