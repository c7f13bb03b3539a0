#pragma once

// Whether a file that exists is one that clino wrote, by any release. --resume replaces no other.

#include "io/publish/location.hpp"
#include "io/report/report_format.hpp"

namespace clino {

// In a database, only the layer of that name is judged. JSON must be of that product.
bool is_clinos_report(const Location& file, const ReportFormat& format, const std::string& layer,
                      std::string_view product);

bool is_clinos_preview(const Location& file);

}  // namespace clino
