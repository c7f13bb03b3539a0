#pragma once

#include "geo/cf/attributes.hpp"

namespace clino {

// Returns the CRS that a grid mapping variable describes, as text for parse_crs(), or an empty
// string if it describes none. `axis_metres` is the length of the axes' unit, in which CF gives the
// false easting and northing. Throws InputError, citing `name`, for an unknown projection.
std::string crs_in_grid_mapping(const Attributes& mapping, double axis_metres,
                                const std::string& name);

// Returns the name of the variable that the grid_mapping attribute refers to. The attribute's long
// form, "wgs: lat lon crs: x y", may name several, and then the one for `axis` is chosen.
std::string grid_mapping_name(const Attributes& variable, const std::string& axis);

}  // namespace clino
