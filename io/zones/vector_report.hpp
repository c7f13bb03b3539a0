#pragma once

#include "core/warnings.hpp"
#include "io/output/staged_file.hpp"
#include "io/output/table.hpp"

namespace clino {

// The GDAL driver that writes a table with that extension. Empty for CSV and for an extension that
// is no format's; throws UsageError for one that is, but cannot be written.
std::string vector_driver_for(const std::string& path);

// Each of the zones' own features, with its geometry and fields and then its zone's columns.
// Without such features, the table alone.
void write_vector_report(const StagedFile& file, const std::vector<ZoneReport>& zones,
                         const std::vector<Column>& columns, const Questions& questions,
                         Warnings& warnings);

}  // namespace clino
