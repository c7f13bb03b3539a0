#include "geo/crs.hpp"

#include <cpl_conv.h>

#include <array>
#include <cmath>
#include <numbers>
#include <regex>

#include "clino/errors.hpp"
#include "core/text.hpp"

namespace clino {

namespace {

// A CRS may have heights as a third axis and no vertical part, as PROJ's +vunits gives it. GDAL
// shows that axis's unit only in the CRS's text.
std::optional<LengthUnit> unit_of_third_axis(OGRSpatialReferenceH crs) {
  const std::string wkt = wkt_of(crs);
  static const std::regex axis(R"re(ORDER\[3\],\s*LENGTHUNIT\["([^"]*)",([^,\]]+))re");
  std::smatch found;
  if (!std::regex_search(wkt, found, axis)) return std::nullopt;
  return length_unit_of(found[1], CPLAtof(found[2].str().c_str()));
}

// Returns the CRS in a dialect of WKT, or nothing if that dialect cannot hold it.
std::string exported(OGRSpatialReferenceH crs, const char* format) {
  char* wkt = nullptr;
  const std::array<const char*, 2> options{format, nullptr};
  const bool done = OSRExportToWktEx(crs, &wkt, options.data()) == OGRERR_NONE;
  const std::unique_ptr<char, Closer<VSIFree>> owner(wkt);
  return done ? wkt : "";
}

}  // namespace

Crs parse_crs(const std::string& text) {
  Crs crs(OSRNewSpatialReference(nullptr));
  const GdalLog suppressed;
  if (!crs || OSRSetFromUserInput(crs.get(), text.c_str()) != OGRERR_NONE) return nullptr;
  OSRSetAxisMappingStrategy(crs.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return crs;
}

Crs lon_lat_of(OGRSpatialReferenceH crs) {
  Crs lon_lat(OSRIsGeographic(crs) != 0 ? OSRClone(crs) : OSRCloneGeogCS(crs));
  if (lon_lat) OSRSetAxisMappingStrategy(lon_lat.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return lon_lat;
}

std::string horizontal_wkt(OGRSpatialReferenceH crs) {
  const GdalLog log;
  const Crs copy(OSRClone(crs));
  bool done = copy && OSRStripVertical(copy.get()) == OGRERR_NONE;
  if (done && OSRGetAxesCount(copy.get()) == 3) {
    done = OSRDemoteTo2D(copy.get(), nullptr) == OGRERR_NONE;
  }
  log.require<InputError>(done, "The CRS has no usable horizontal part", "; give one with --crs");
  return wkt_of(copy.get());
}

std::string wkt_of(OGRSpatialReferenceH crs) {
  const GdalLog log;
  std::string wkt = exported(crs, "FORMAT=WKT2_2019");
  log.require<InputError>(!wkt.empty(), "The CRS cannot be written down", "; give one with --crs");
  return wkt;
}

bool same_crs(const std::string& one, const std::string& other) {
  if (one == other || one.empty() || other.empty()) return one == other;
  const Crs a = parse_crs(one);
  const Crs b = parse_crs(other);
  const std::array<const char*, 3> options{"IGNORE_DATA_AXIS_TO_SRS_AXIS_MAPPING=YES",
                                           "CRITERION=EQUIVALENT_EXCEPT_AXIS_ORDER_GEOGCRS",
                                           nullptr};
  return a && b && OSRIsSameEx(a.get(), b.get(), options.data()) != 0;
}

std::string as_in_prj(const std::string& wkt) {
  const GdalLog suppressed;
  const Crs crs = parse_crs(wkt);
  const Crs read_back = crs ? parse_crs(exported(crs.get(), "FORMAT=WKT1_ESRI")) : nullptr;
  return read_back ? wkt_of(read_back.get()) : "";
}

std::optional<LengthUnit> vertical_unit(OGRSpatialReferenceH crs) {
  if (crs == nullptr) return std::nullopt;
  if (OSRIsVertical(crs) == 0)
    return OSRGetAxesCount(crs) == 3 ? unit_of_third_axis(crs) : std::nullopt;
  char* name = nullptr;
  const double metres = OSRGetTargetLinearUnits(crs, "VERT_CS", &name);
  return length_unit_of(text_of(name), metres);
}

bool is_angular(OGRSpatialReferenceH crs) {
  // GDAL puts a planetocentric CRS in none of its categories, so that is found by elimination.
  return OSRIsGeographic(crs) != 0 || (OSRIsProjected(crs) == 0 && OSRIsLocal(crs) == 0 &&
                                       OSRIsGeocentric(crs) == 0 && OSRIsVertical(crs) == 0);
}

std::optional<LengthUnit> linear_unit(OGRSpatialReferenceH crs) {
  if (crs == nullptr || is_angular(crs)) return std::nullopt;
  char* name = nullptr;
  const double metres = OSRGetLinearUnits(crs, &name);
  return length_unit_of(text_of(name), metres);
}

bool is_plain_lon_lat(OGRSpatialReferenceH crs) {
  return OSRIsGeographic(crs) != 0 && OSRIsDerivedGeographic(crs) == 0;
}

double full_turn_of(OGRSpatialReferenceH lon_lat) {
  return 2 * std::numbers::pi / OSRGetAngularUnits(lon_lat, nullptr);
}

bool points_down(OGRSpatialReferenceH crs) {
  if (crs == nullptr || OSRIsVertical(crs) == 0) return false;
  OGRAxisOrientation way = OAO_Other;
  OSRGetAxis(crs, "VERT_CS", 0, &way);
  return way == OAO_Down;
}

OGRSpatialReferenceH unless_placeholder(OGRSpatialReferenceH crs) {
  if (crs == nullptr) return nullptr;
  const GdalLog suppressed;
  const char* stated = OSRGetName(crs);
  const std::string name = lowercase(text_of(stated));
  if (stated == nullptr && OSRGetAxesCount(crs) == 0) return nullptr;
  if (name.starts_with("undefined") && name.ends_with("srs")) return nullptr;  // from GeoPackage
  // A nameless local CRS is a placeholder only if it is in metres: any other unit is information.
  const bool nameless = is_one_of(name, {"", "arbitrary", "unknown", "unnamed", "nonearth"});
  return nameless && OSRIsLocal(crs) != 0 && OSRGetLinearUnits(crs, nullptr) == 1 ? nullptr : crs;
}

}  // namespace clino
