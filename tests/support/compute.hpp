#pragma once

// Kernels on arrays, and the judging of their results.

#include <gtest/gtest.h>

#include <functional>

#include "core/pipeline/task.hpp"
#include "tests/support/raster.hpp"

namespace clino::testing {

struct KernelSettings {
  Stencil stencil;
  MetricField metric{.uniform = north_up_metric(1, 1)};
  double nodata = not_a_number<double>;
  std::string product = "slope";
  HeightStep step;
};

// The output starts poisoned and lies between guard bands: a cell left out, or a stray store, fails
// the test. The input has no slack around it, so that sanitizers see a stray load.
template <class Height>
Raster<float> compute(Device device, const Raster<Height>& heights,
                      const KernelSettings& settings = {});

// Several products from one call.
template <class Height>
std::vector<Raster<float>> compute_all(Device device, const std::vector<std::string>& products,
                                       const Raster<Height>& heights,
                                       const KernelSettings& settings);

// Within the promised tolerance of the float64 reference, with the same nodata cells.
template <class Height>
::testing::AssertionResult matches_reference(const Raster<float>& result,
                                             const Raster<Height>& heights,
                                             const KernelSettings& settings = {});

::testing::AssertionResult same_bits(const Raster<float>& a, const Raster<float>& b);

// Over the cells at least `margin` from the edge. NaN must meet NaN.
::testing::AssertionResult all_near(const Raster<float>& result,
                                    const std::function<double(Index, Index)>& expected,
                                    double tolerance, Index margin = 0);
::testing::AssertionResult all_near(const Raster<float>& result, double expected, double tolerance,
                                    Index margin = 0);

// Every combination of method, edges and voids, with the units in rotation.
std::vector<Stencil> every_stencil();

std::vector<std::string> products_without_rays();

double degrees_of(double tangent);
double tangent_of(double degrees);

}  // namespace clino::testing
