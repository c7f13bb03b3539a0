#pragma once

#include "clino/options.hpp"
#include "io/output/table.hpp"
#include "io/publish/staged_file.hpp"

namespace clino {

// A row for each zone under a row of headings, as CSV or with another separator.
void write_text_report(const StagedFile& file, const std::vector<ZoneReport>& zones,
                       const std::vector<Column>& columns, char separator,
                       const Progress& keep_going);

}  // namespace clino
