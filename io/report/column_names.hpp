#pragma once

#include "io/output/table.hpp"

namespace clino {

// Returns the columns' names for a format that limits a name to `longest` bytes (0 means no limit).
// If any name in a family of columns with a common prefix is too long, the whole family is
// shortened in the same way: "area_acre_30_35" becomes "a_30_35", and "aspect_stddev" becomes
// "asp_stddev".
std::vector<std::string> shortened_column_names(const std::vector<Column>& columns,
                                                std::size_t longest);

// Whether the column's values can be summed over zones. Counts, areas and lengths can; extremes,
// means and percentages cannot.
bool adds_up(const Column& column);

}  // namespace clino
