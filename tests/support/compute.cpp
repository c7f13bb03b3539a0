#include "tests/support/compute.hpp"

#include <bit>
#include <cmath>
#include <numbers>

#include "clino/clino.hpp"
#include "core/reference/checker.hpp"
#include "kernels/catalogue.hpp"
#include "kernels/cpu/kernels.hpp"

#ifdef CLINO_HAS_CUDA
#include "kernels/cuda/device_metric.hpp"
#include "kernels/cuda/kernels.hpp"
#endif

namespace clino::testing {
namespace {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

constexpr float poison = -12345;

template <class Height>
Task task_for(const Height* heights, Size size, std::span<const Plane> planes,
              const KernelSettings& settings) {
  return {Heights<Height>{dense_view(heights, size), {}, static_cast<Height>(settings.nodata)},
          settings.stencil, planes, settings.step};
}

#ifdef CLINO_HAS_CUDA
template <class Height>
void run_on_gpu(const Raster<Height>& heights, std::vector<float>& out, std::vector<Plane> planes,
                const KernelSettings& settings) {
  const cuda::Stream stream = cuda::make_stream();
  const auto copy = [&](auto* to, const auto* from, std::size_t count) {
    cuda::check(cudaMemcpyAsync(to, from, count * sizeof *to, cudaMemcpyDefault, stream.get()),
                "copying");
  };
  const auto device_in = cuda::allocate<Height>(heights.cells.size());
  const auto device_out = cuda::allocate<float>(out.size());
  cuda::DeviceMetric metric;
  copy(device_in.get(), heights.cells.data(), heights.cells.size());
  copy(device_out.get(), out.data(), out.size());
  for (Plane& plane : planes) plane.out.data = device_out.get() + (plane.out.data - out.data());
  cuda::compute(task_for<Height>(device_in.get(), heights.size, planes, settings),
                metric.upload(settings.metric, stream.get()), stream.get());
  copy(out.data(), device_out.get(), out.size());
  cuda::check(cudaStreamSynchronize(stream.get()), "computing");
}
#endif

}  // namespace

template <class Height>
std::vector<Raster<float>> compute_all(Device device, const std::vector<std::string>& products,
                                       const Raster<Height>& heights,
                                       const KernelSettings& settings) {
  const Size size = heights.size;
  const Index guard = round_up(std::min<Index>(40 * size.width, 100'000) + 1024, 4);
  std::vector<float> out(guard + std::ssize(products) * (size.cells() + guard), poison);
  std::vector<Plane> planes;
  planes.reserve(products.size());
  for (const std::string& name : products) {
    planes.push_back({&product_named(name),
                      dense_view(&out[guard + planes.size() * (size.cells() + guard)], size)});
  }
  if (device == Device::cpu) {
    cpu::compute(task_for(heights.cells.data(), size, planes, settings), settings.metric.view());
  }
#ifdef CLINO_HAS_CUDA
  if (device == Device::cuda) run_on_gpu(heights, out, planes, settings);
#endif
  std::vector<Raster<float>> results;
  for (const Plane& plane : planes) {
    Raster<float>& result = results.emplace_back(size);
    copy_cells(plane.out, result.view());
    EXPECT_EQ(std::count(result.cells.begin(), result.cells.end(), poison), 0) << "cells left out";
  }
  EXPECT_EQ(std::count(out.begin(), out.end(), poison), (std::ssize(planes) + 1) * guard)
      << "a guard band was touched";
  return results;
}

template <class Height>
Raster<float> compute(Device device, const Raster<Height>& heights,
                      const KernelSettings& settings) {
  return std::move(compute_all(device, {settings.product}, heights, settings).front());
}

template <class Height>
AssertionResult matches_reference(const Raster<float>& result, const Raster<Height>& heights,
                                  const KernelSettings& settings) {
  Raster<float> copy = result;
  const Plane plane{&product_named(settings.product), copy.view()};
  Checker checker;
  checker.compare(whole(heights.size),
                  task_for(heights.cells.data(), heights.size, {&plane, 1}, settings),
                  settings.metric.view());
  const CheckResult check = checker.result();
  if (check.passed()) return AssertionSuccess();
  return AssertionFailure() << settings.product << " is " << check.max_difference << " off at "
                            << check.column << ", " << check.row << "; " << check.nodata_mismatches
                            << " disagree on nodata";
}

template std::vector<Raster<float>> compute_all(Device, const std::vector<std::string>&,
                                                const Raster<float>&, const KernelSettings&);
template std::vector<Raster<float>> compute_all(Device, const std::vector<std::string>&,
                                                const Raster<double>&, const KernelSettings&);
template Raster<float> compute(Device, const Raster<float>&, const KernelSettings&);
template Raster<float> compute(Device, const Raster<double>&, const KernelSettings&);
template AssertionResult matches_reference(const Raster<float>&, const Raster<float>&,
                                           const KernelSettings&);
template AssertionResult matches_reference(const Raster<float>&, const Raster<double>&,
                                           const KernelSettings&);

AssertionResult same_bits(const Raster<float>& a, const Raster<float>& b) {
  if (a.size != b.size || a.cells.empty()) return AssertionFailure() << "the sizes differ";
  for (Index k = 0; k < a.size.cells(); ++k) {
    if (std::bit_cast<std::uint32_t>(a.cells[k]) != std::bit_cast<std::uint32_t>(b.cells[k])) {
      return AssertionFailure() << a.cells[k] << " against " << b.cells[k] << " at "
                                << k % a.size.width << ", " << k / a.size.width;
    }
  }
  return AssertionSuccess();
}

AssertionResult all_near(const Raster<float>& result,
                         const std::function<double(Index, Index)>& expected, double tolerance,
                         Index margin) {
  if (std::min(result.size.width, result.size.height) <= 2 * margin)
    return AssertionFailure() << "no cells";
  for (Index y = margin; y < result.size.height - margin; ++y) {
    for (Index x = margin; x < result.size.width - margin; ++x) {
      const double wanted = expected(x, y);
      const double got = result.at(x, y);
      if (std::isnan(wanted) ? !std::isnan(got) : !(std::abs(got - wanted) <= tolerance)) {
        return AssertionFailure() << got << " instead of " << wanted << " at " << x << ", " << y;
      }
    }
  }
  return AssertionSuccess();
}

AssertionResult all_near(const Raster<float>& result, double expected, double tolerance,
                         Index margin) {
  return all_near(result, [=](Index, Index) { return expected; }, tolerance, margin);
}

std::vector<Stencil> every_stencil() {
  std::vector<Stencil> all;
  for (const Edges edges : {Edges::reflect, Edges::extrapolate, Edges::nodata}) {
    for (const Method method : {Method::horn, Method::zevenbergen_thorne}) {
      for (const Voids voids : {Voids::estimate, Voids::propagate}) {
        all.push_back({static_cast<Units>(all.size() % 3), method, edges, voids});
      }
    }
  }
  return all;
}

std::vector<std::string> products_without_rays() {
  std::vector<std::string> names;
  for (const Product& product : all_products()) {
    if (product.rays == Rays::none) names.emplace_back(product.name);
  }
  return names;
}

double degrees_of(double tangent) {
  return std::atan(tangent) * 180 / std::numbers::pi;
}

double tangent_of(double degrees) {
  return std::tan(degrees * std::numbers::pi / 180);
}

}  // namespace clino::testing
