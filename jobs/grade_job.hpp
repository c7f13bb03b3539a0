#pragma once

#include "clino/input.hpp"
#include "clino/report.hpp"
#include "io/grade/grade_tables.hpp"  // the bindings hand out a report as these tables
#include "jobs/request.hpp"

namespace clino {

// Measures the grade along lines, and writes any tables and preview of it.
Report run_grade_job(const Input& input, const Request& request);

}  // namespace clino
