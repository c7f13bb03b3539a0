#pragma once

#include <functional>

#include "core/pipeline/backend.hpp"
#include "core/reference/checker.hpp"
#include "core/totals/totals.hpp"
#include "jobs/request.hpp"

namespace clino {

// What a job found over its whole raster. Each pointer is null unless the job asked for that item.
struct Findings {
  const Totals* totals;
  const Zones* zones;
  const Checker* checker;
  DeviceUsed device;
  int threads;
};

// Builds the report, except for its warnings and its time. May add to `warnings`.
Report report_of(const Request& request, const Dem& dem, const Findings& found, Warnings& warnings);

// Runs `job` and records its duration in the report. Rethrows std::bad_alloc and std::system_error
// as an Error that names the input.
Report timed(const std::string& input, const std::function<Report()>& job);

// The same, without the timing.
void explain_system_errors(const std::string& input, const std::function<void()>& action);

// Gives the report's classes, and its zones', the names of the product's categories, if it has any.
void name_classes(Report& report, const ProductRequest& product);

// Returns the ranges of the product's classes, with nothing counted in them.
std::vector<SlopeClass> empty_classes(const ProductRequest& product);

}  // namespace clino
