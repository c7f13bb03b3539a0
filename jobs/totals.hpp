#pragma once

#include "core/totals/totals.hpp"
#include "core/totals/zones.hpp"
#include "jobs/request.hpp"

namespace clino {

// With no cells yet. Totals of the same product and request can be added to each other.
std::unique_ptr<Totals> empty_totals(const ProductRequest& product, const Request& request,
                                     const Dem& dem);

// Of the cells as they are stored, which may be the numbers of classes.
Statistics stored_statistics(const Totals& totals, const CellFormat& cells);

// Throws UsageError if the zones' figures would outgrow --memory, or the machine. `zones` may be
// null.
void require_room_for_zones(const Zones* zones, const Options& options);

}  // namespace clino
