#pragma once

#include <functional>

#include "api/machine.hpp"
#include "api/request.hpp"
#include "clino/input.hpp"
#include "clino/report.hpp"

namespace clino {

Report run_job(const Input& input, const Request& request, const Machine& machine = this_machine());

// Times a job, and turns what the system throws into an Error that names the input.
Report timed(const std::string& input, const std::function<Report()>& job);

}  // namespace clino
