#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

#include "clino/names.hpp"
#include "kernels/backends.hpp"

namespace clino::testing {

// For SetUp(). With CLINO_REQUIRE_GPU set, the lack of a GPU is a failure.
inline void skip_without_gpu() {
  static const GpuSearch gpus = find_gpus();
  if (!gpus.found.empty()) return;
  if (std::getenv("CLINO_REQUIRE_GPU") != nullptr) FAIL() << "no GPU: " << gpus.why_none;
  GTEST_SKIP() << "no GPU: " << gpus.why_none;
}

class OnGpu : public ::testing::Test {
 protected:
  void SetUp() override { skip_without_gpu(); }
};

class OnEachDevice : public ::testing::TestWithParam<Device> {
 protected:
  void SetUp() override {
    if (GetParam() == Device::cuda) skip_without_gpu();
  }

  [[nodiscard]] static Options on_device(Options options = {}) {
    options.execution.device = GetParam();
    return options;
  }
};

}  // namespace clino::testing

#define CLINO_ON_EACH_DEVICE(Suite)                                               \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(Device::cpu, Device::cuda), \
                           [](const auto& test) { return std::string(name_of(test.param)); })
