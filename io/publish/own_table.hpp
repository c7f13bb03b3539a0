#pragma once

#include "io/publish/location.hpp"

namespace clino {

// Whether `file` is a CSV or TSV table that any release of clino wrote, judged by its header.
bool is_clinos_table(const Location& file);

}  // namespace clino
