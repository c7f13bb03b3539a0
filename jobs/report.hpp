#pragma once

#include <functional>

#include "core/pipeline/backend.hpp"
#include "core/reference/checker.hpp"
#include "core/totals/totals.hpp"
#include "jobs/request.hpp"

namespace clino {

// What a job found over its whole raster. Each pointer is null unless that was asked for.
struct Findings {
  const Totals* totals;
  const Zones* zones;
  const Checker* checker;
  DeviceUsed device;
  int threads;
};

// All but the warnings, which it may add to, and the time.
Report report_of(const Request& request, const Dem& dem, const Findings& found, Warnings& warnings);

// Times a job, and turns what the system throws into an Error that names the input.
Report timed(const std::string& input, const std::function<Report()>& job);

}  // namespace clino
