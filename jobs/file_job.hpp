#pragma once

#include "clino/input.hpp"
#include "clino/report.hpp"
#include "jobs/device_policy.hpp"
#include "jobs/request.hpp"

namespace clino {

// Runs a job that reads a raster or a set of tiles. The job writes a file or a folder of tiles, or
// only returns statistics.
Report run_file_job(const Input& input, const Request& request,
                    const DevicePolicy& devices = this_machine());

// Calls job() with the input in a form that can be read in any order, within the options' session
// with GDAL, and times it.
Report run_on_input(const Input& input, const Options& options,
                    const std::function<Report(const Input&)>& job);

}  // namespace clino
