#include "tests/support/terrain.hpp"

#include <cmath>
#include <numbers>
#include <random>
#include <thread>

namespace clino::testing {
namespace {

// In [-1, 1), and a function of its arguments alone.
float noise(Index x, Index y, std::uint64_t salt) {
  std::uint64_t bits =
      x * 0x9E3779B97F4A7C15U + y * 0xC2B2AE3D27D4EB4FU + salt * 0x165667B19E3779F9U;
  bits = (bits ^ (bits >> 31U)) * 0xD6E8FEB86659FD93U;
  bits = (bits ^ (bits >> 29U)) * 0xD6E8FEB86659FD93U;
  return static_cast<float>(bits >> 40U) / 0x1p23F - 1;
}

float ease(float t) {
  return t * t * (3 - 2 * t);
}

// Adds one wavelength of value noise to a row.
void add_octave(float* row, Index width, Index x, Index y, int octave, unsigned seed) {
  const Index wavelength = Index{1} << octave;
  const float step = 1 / static_cast<float>(wavelength);
  const float amplitude = 0.06F * std::pow(static_cast<float>(wavelength), 1.1F);
  const float down = ease(static_cast<float>(y % wavelength) * step);
  const auto node = [&](Index column) {
    const std::uint64_t salt = std::uint64_t{seed} * 32 + octave;
    const float above = noise(column, y / wavelength, salt);
    return amplitude * (above + down * (noise(column, y / wavelength + 1, salt) - above));
  };
  float left = node(x / wavelength);
  for (Index done = 0, column = x / wavelength; done < width; ++column) {
    const float right = node(column + 1);
    const auto first = static_cast<int>(x + done - column * wavelength);
    const auto count = static_cast<int>(std::min(wavelength - first, width - done));
    for (int k = 0; k < count; ++k) {
      row[done + k] += left + ease(static_cast<float>(first + k) * step) * (right - left);
    }
    done += count;
    left = right;
  }
}

}  // namespace

void fill_terrain(View<float> out, Index x, Index y, unsigned seed) {
  const Index threads =
      out.size().cells() < 1'000'000 ? 1 : std::max(1U, std::thread::hardware_concurrency());
  std::vector<std::jthread> workers;
  workers.reserve(threads);
  for (Index first = 0; first < threads; ++first) {
    workers.emplace_back([=] {
      for (Index row = first; row < out.height; row += threads) {
        std::fill_n(out.row(row), out.width, 0.0F);
        for (int octave = 1; octave <= 12; ++octave) {
          add_octave(out.row(row), out.width, x, y + row, octave, seed);
        }
        for (Index k = 0; k < out.width; ++k) out.at(k, row) += 1500;
      }
    });
  }
}

Raster<float> terrain(Size size, unsigned seed) {
  Raster<float> raster(size);
  fill_terrain(raster.view(), 0, 0, seed);
  return raster;
}

void punch_voids(View<float> cells, double fraction, Index max_radius, float value, unsigned seed) {
  std::mt19937_64 random(seed);
  const auto below = [&](Index limit) { return static_cast<Index>(random() % limit); };
  std::vector<bool> punched(cells.size().cells());
  auto left = static_cast<Index>(fraction * static_cast<double>(cells.size().cells()));
  while (left > 0) {
    const Index centre_x = below(cells.width);
    const Index centre_y = below(cells.height);
    const Index radius = below(max_radius + 1);
    const Rect box =
        intersection({centre_x - radius, centre_y - radius, 2 * radius + 1, 2 * radius + 1},
                     whole(cells.size()));
    for (Index y = box.y; y < box.bottom(); ++y) {
      for (Index x = box.x; x < box.right(); ++x) {
        const Index squared = (x - centre_x) * (x - centre_x) + (y - centre_y) * (y - centre_y);
        if (squared > radius * radius || punched[y * cells.width + x]) continue;
        punched[y * cells.width + x] = true;
        cells.at(x, y) = value;
        --left;
      }
    }
  }
}

MetricField metric_by_row(Index rows) {
  MetricField field;
  for (Index y = 0; y < rows; ++y) {
    const double latitude = 46 + static_cast<double>((rows - y) % 100'000) / 3600;
    field.rows.push_back(north_up_metric(30.9 * std::cos(latitude * std::numbers::pi / 180), 30.9));
  }
  return field;
}

MetricField metric_in_patches(const Rect& window, Index listed_every) {
  MetricField field;
  field.x_in_patch = window.x % patch_size;
  field.y_in_patch = window.y % patch_size;
  field.patches_across = ceil_div(field.x_in_patch + window.width, patch_size);
  const Tiling patches{{window.right(), window.bottom()}, {patch_size, patch_size}};
  patches.for_each_in(window, [&](Index column, Index row) {
    const float wobble = 0.1F * noise(column, row, 7);
    Patch patch{.origin = {{0.9F + wobble, 0.1F, -0.2F, -1.1F + wobble}},
                .per_x = {{1e-3F, 2e-4F, -3e-4F, 4e-4F}},
                .per_y = {{-5e-4F, 6e-4F, 7e-4F, -8e-4F}},
                .per_xy = {{1e-6F, -2e-6F, 3e-6F, 4e-6F}}};
    if (listed_every > 0 && (column + row) % listed_every == 0) {
      patch.listed = static_cast<Index>(field.listed.size());
      for (Index k = 0; k < 4 * patch_cells; ++k) {
        const float value = noise(k, column + 1000 * row, 8);
        field.listed.push_back(value > 0.99F ? NAN : value);
      }
    }
    field.patches.push_back(patch);
  });
  return field;
}

}  // namespace clino::testing
