#pragma once

#include "io/output/table.hpp"

namespace clino {

// The columns' names for a format that allows `longest` bytes, or any length if that is 0. Where a
// name of a family is too long, the whole family is shortened in one way: "area_acre_30_35" becomes
// "a_30_35", and "aspect_stddev" becomes "asp_stddev".
std::vector<std::string> names_within(const std::vector<Column>& columns, std::size_t longest);

// Whether the column holds an amount that adds up over zones, and not an extreme, a mean or a
// share.
bool adds_up(const Column& column);

}  // namespace clino
