#pragma once

#include <optional>
#include <string>

#include "gdal/calls.hpp"
#include "geo/length_unit.hpp"

namespace clino {

// Parses any CRS text that GDAL understands, or returns null. The result has the traditional GIS
// axis order, with x to the east as in a geotransform.
Crs parse_crs(const std::string& text);

// Returns the CRS as WKT2. Throws InputError if GDAL cannot export it.
std::string wkt_of(OGRSpatialReferenceH crs);

// Returns the CRS as WKT2 without any vertical part. Throws InputError if that fails.
std::string horizontal_wkt(OGRSpatialReferenceH crs);

// Whether two horizontal CRSs, given as WKT, are equivalent, however each is spelt.
bool same_crs(const std::string& one, const std::string& other);

// Returns the CRS as it reads back from a .prj file, where datums have Esri's names. Empty if a
// .prj cannot hold it.
std::string as_in_prj(const std::string& wkt);

std::optional<LengthUnit> vertical_unit(OGRSpatialReferenceH crs);

// Returns the unit of the map's axes, or nullopt if the CRS is null or angular.
std::optional<LengthUnit> linear_unit(OGRSpatialReferenceH crs);

// Whether the axes are angles.
bool is_angular(OGRSpatialReferenceH crs);

// Whether the axes are longitude and latitude about the body's true poles, not rotated ones.
bool is_plain_lon_lat(OGRSpatialReferenceH crs);

// Returns a full turn, 360 degrees, in the angular unit of a lat/lon CRS.
double full_turn_of(OGRSpatialReferenceH lon_lat);

// Returns the lat/lon CRS on the datum of `crs`, with longitude as x, or null if there is none.
Crs lon_lat_of(OGRSpatialReferenceH crs);

// Whether the CRS has a vertical axis that measures depth.
bool points_down(OGRSpatialReferenceH crs);

// Returns `crs`, or null if it is empty or is a placeholder that a GDAL driver invents for a file
// with no CRS.
OGRSpatialReferenceH unless_placeholder(OGRSpatialReferenceH crs);

inline OGRSpatialReferenceH crs_of(GDALDatasetH dataset) {
  return unless_placeholder(GDALGetSpatialRef(dataset));
}

}  // namespace clino
