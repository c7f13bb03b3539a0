#pragma once

// Statistics the plain way, one value after another, to judge clino's.

#include <gtest/gtest.h>

#include <cmath>

#include "clino/report.hpp"
#include "tests/support/raster.hpp"

namespace clino::testing {

inline std::vector<double> valid_values(const Raster<float>& raster, float nodata = NAN) {
  std::vector<double> valid;
  std::copy_if(raster.cells.begin(), raster.cells.end(), std::back_inserter(valid),
               [&](float value) { return !std::isnan(value) && value != nodata; });
  return valid;
}

inline ::testing::AssertionResult describes(const Statistics& found,
                                            const std::vector<double>& values,
                                            double tolerance = 2e-6) {
  if (found.count != std::ssize(values)) {
    return ::testing::AssertionFailure() << found.count << " cells, not " << values.size();
  }
  if (values.empty()) return ::testing::AssertionResult(std::isnan(found.mean));
  long double sum = 0;
  long double squares = 0;
  for (const double value : values) sum += value;
  const long double mean = sum / values.size();
  for (const double value : values) squares += (value - mean) * (value - mean);
  const long double stddev = std::sqrt(squares / values.size());
  const auto [min, max] = std::minmax_element(values.begin(), values.end());
  const long double near = tolerance + 1e-13 * stddev;
  return ::testing::AssertionResult(found.min == *min && found.max == *max &&
                                    std::abs(found.mean - mean) <= near &&
                                    std::abs(found.stddev - stddev) <= near)
         << found.min << " to " << found.max << ", " << found.mean << " +- " << found.stddev
         << " against " << *min << " to " << *max << ", " << mean << " +- " << stddev;
}

inline ::testing::AssertionResult divides(const std::vector<SlopeClass>& found,
                                          const std::vector<double>& values,
                                          const std::vector<double>& breaks, double cell_area) {
  std::vector<Index> cells(breaks.size() + 1);
  for (const double value : values) {
    ++cells[std::upper_bound(breaks.begin(), breaks.end(), value) - breaks.begin()];
  }
  if (found.size() != cells.size())
    return ::testing::AssertionFailure() << found.size() << " classes";
  for (std::size_t k = 0; k < cells.size(); ++k) {
    if (found[k].cells != cells[k] ||
        found[k].area_m2 != cell_area * static_cast<double>(cells[k])) {
      return ::testing::AssertionFailure()
             << "class " << k << " has " << found[k].cells << " cells and " << found[k].area_m2
             << " m2, not " << cells[k] << " cells";
    }
  }
  return ::testing::AssertionSuccess();
}

}  // namespace clino::testing
