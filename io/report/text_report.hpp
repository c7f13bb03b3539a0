#pragma once

#include "clino/options.hpp"
#include "io/output/table.hpp"
#include "io/publish/staged_file.hpp"

namespace clino {

// Writes a header row and then the table's rows, as CSV or with another separator. The rows must
// have names.
void write_text_report(const StagedFile& file, const Table& table, char separator,
                       const Progress& keep_going);

}  // namespace clino
