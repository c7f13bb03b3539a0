#pragma once

#include "clino/options.hpp"
#include "io/output/table.hpp"
#include "io/publish/staged_file.hpp"

namespace clino {

// Writes a header row and then one row for each zone, as CSV or with another separator.
void write_text_report(const StagedFile& file, const std::vector<ZoneReport>& zones,
                       const std::vector<Column>& columns, char separator,
                       const Progress& keep_going);

}  // namespace clino
