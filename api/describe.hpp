#pragma once

#include "api/request.hpp"
#include "core/ledger.hpp"
#include "io/input/dem.hpp"

namespace clino {

std::string unit_of(const Product& product, const Stencil& stencil, const Dem& dem);

// What a file says of itself from the start: all the settings that decide its cells.
Description describe(const Wanted& wanted, const Options& options, const Dem& dem,
                     const Georeference& place);

// Of the cells as they are stored, which may be the numbers of classes.
Statistics stored_statistics(const Ledger& ledger);

}  // namespace clino
