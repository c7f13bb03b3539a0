#pragma once

#include <optional>
#include <string>

#include "gdal/calls.hpp"

namespace clino {

struct LengthUnit {
  std::string name;
  double metres = 1;
};

// From any text that GDAL understands, with x to the east as in a geotransform. Null if it is none.
Crs parse_crs(const std::string& text);

std::string wkt_of(OGRSpatialReferenceH crs);

// As WKT, without any vertical part.
std::string horizontal_wkt(OGRSpatialReferenceH crs);

// Of two horizontal CRSs as WKT, however each is spelt.
bool same_crs(const std::string& one, const std::string& other);

std::optional<LengthUnit> vertical_unit(OGRSpatialReferenceH crs);

// Of the map's axes; nothing for lat/lon.
std::optional<LengthUnit> linear_unit(OGRSpatialReferenceH crs);

// Whether the axes are angles.
bool is_angular(OGRSpatialReferenceH crs);

// From a unit's name in any case and usual spelling.
std::optional<LengthUnit> parse_length_unit(const std::string& name);

}  // namespace clino
