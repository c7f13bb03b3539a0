#pragma once

#include <optional>
#include <string>

#include "gdal/calls.hpp"
#include "geo/length_unit.hpp"

namespace clino {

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

// Whether they are longitude and latitude about the body's own poles, and not about rotated ones.
bool is_plain_lon_lat(OGRSpatialReferenceH crs);

// 360 degrees, in the unit of a lat/lon CRS.
double turn_of(OGRSpatialReferenceH lon_lat);

// Whether it has a vertical axis, and that measures depths.
bool points_down(OGRSpatialReferenceH crs);

// Null for an empty CRS, and for those that GDAL's drivers make up when a file has none.
OGRSpatialReferenceH unless_stand_in(OGRSpatialReferenceH crs);

inline OGRSpatialReferenceH crs_of(GDALDatasetH dataset) {
  return unless_stand_in(GDALGetSpatialRef(dataset));
}

}  // namespace clino
