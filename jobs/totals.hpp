#pragma once

#include "core/totals/totals.hpp"
#include "core/totals/zones.hpp"
#include "jobs/request.hpp"

namespace clino {

// Returns empty totals for the product. Totals made for the same product and request can be added
// together.
std::unique_ptr<Totals> empty_totals(const ProductRequest& product, const Request& request,
                                     const Dem& dem);

// Returns statistics of the values as the file stores them, which may be packed or class numbers.
Statistics stored_statistics(const Totals& totals, const CellFormat& cells);

// Throws UsageError if the zones' figures would need more than --memory, or than the machine has.
// `zones` may be null.
void require_room_for_zones(const Zones* zones, const Options& options);

}  // namespace clino
