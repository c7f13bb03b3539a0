#pragma once

#include "clino/input.hpp"
#include "clino/report.hpp"
#include "jobs/device_policy.hpp"
#include "jobs/request.hpp"

namespace clino {

// From a raster or a set of tiles to a file, to a folder, or to statistics alone.
Report run_file_job(const Input& input, const Request& request,
                    const DevicePolicy& devices = this_machine());

}  // namespace clino
