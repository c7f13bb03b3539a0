#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "clino/options.hpp"

namespace clino {

/// The comparison with the float64 reference. Differences are angles in degrees, in any units.
struct CheckResult {
  static constexpr double tolerance = 1e-4;

  double max_difference = 0;
  std::int64_t column = 0;  ///< of the largest difference
  std::int64_t row = 0;
  std::int64_t cells = 0;              ///< compared
  std::int64_t nodata_mismatches = 0;  ///< cells where only one of the two has a value

  [[nodiscard]] bool passed() const {
    return max_difference <= tolerance && nodata_mismatches == 0;
  }
};

/// What a finished job used and found.
struct Report {
  std::int64_t width = 0;
  std::int64_t height = 0;
  Device device = Device::cpu;  ///< cuda if the GPU computed any of it
  std::string device_name;      ///< the GPU, or the CPU's vector target
  int threads = 0;
  Distance distance = Distance::map;
  std::string height_unit;
  std::optional<CheckResult> check;  ///< if it did not pass, no output was written
  std::vector<std::string> warnings;
  double seconds = 0;
};

}  // namespace clino
