#pragma once

// Recognises existing files that any release of clino wrote. --resume replaces only such files.

#include "io/publish/location.hpp"
#include "io/report/report_format.hpp"

namespace clino {

// Whether `file` is a report that clino wrote. In a database, only the layer named `layer` is
// examined. A JSON report must also be a report of `product`.
bool is_clinos_report(const Location& file, const ReportFormat& format, const std::string& layer,
                      std::string_view product);

// Whether `file` looks like a preview image that clino wrote.
bool is_clinos_preview(const Location& file);

}  // namespace clino
