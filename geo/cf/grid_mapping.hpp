#pragma once

#include "geo/cf/attributes.hpp"

namespace clino {

// The CRS that a grid mapping variable describes, as text for parse_crs(); empty if it describes
// none. Its false easting and northing are in the axes' unit, which is `axis_metres`.
// Throws InputError, with `name`, for a projection that it does not know.
std::string crs_in_grid_mapping(const Attributes& mapping, double axis_metres,
                                const std::string& name);

// The variable that a grid_mapping attribute names. Its long form, "wgs: lat lon crs: x y", may
// name several, and then it is the one for that axis.
std::string grid_mapping_name(const Attributes& variable, const std::string& axis);

}  // namespace clino
