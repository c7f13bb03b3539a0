// Translates the grid mappings in Appendix F of the CF conventions into PROJ strings. Before 3.8,
// GDAL can do this only for attributes that are in a netCDF file.

#include "geo/cf/grid_mapping.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"

namespace clino {
namespace {

std::string ellipsoid_in(const Attributes& mapping) {
  const auto major = mapping.number("semi_major_axis");
  const auto minor = mapping.number("semi_minor_axis");
  const double flattening = mapping.number("inverse_flattening").value_or(0);
  if (major && flattening > 0) return fmt::format("+a={} +rf={}", *major, flattening);
  if (major && minor) return fmt::format("+a={} +b={}", *major, *minor);
  const auto radius = major ? major : mapping.number("earth_radius");
  return radius ? fmt::format("+R={}", *radius) : "+datum=WGS84";
}

std::string rotated_pole_in(const Attributes& mapping) {
  return fmt::format("+proj=ob_tran +o_proj=longlat +o_lat_p={} +o_lon_p={} +lon_0={}",
                     mapping.number("grid_north_pole_latitude").value_or(90),
                     mapping.number("north_pole_grid_longitude").value_or(0),
                     mapping.number("grid_north_pole_longitude").value_or(-180) + 180);
}

std::string projection_in(const Attributes& mapping, const std::string& method,
                          double axis_metres) {
  std::string text = "+proj=" + method;
  const auto add = [&](const char* parameter, std::initializer_list<const char*> names,
                       double factor = 1) {
    for (const char* name : names) {
      if (const auto value = mapping.number(name)) {
        text += fmt::format(" +{}={}", parameter, *value * factor);
        return;
      }
    }
  };
  add("lon_0", {"straight_vertical_longitude_from_pole", "longitude_of_central_meridian",
                "longitude_of_projection_origin"});
  add("lat_0", {"latitude_of_projection_origin"});
  add("k_0", {"scale_factor_at_central_meridian", "scale_factor_at_projection_origin"});
  // CF gives the false easting and northing in the axes' unit. If that would put them more than the
  // Earth's circumference away, the writer must have left them in metres.
  const double furthest = std::max(std::abs(mapping.number("false_easting").value_or(0)),
                                   std::abs(mapping.number("false_northing").value_or(0)));
  const double origin_metres = furthest * axis_metres > 6.5e7 ? 1 : axis_metres;
  add("x_0", {"false_easting"}, origin_metres);
  add("y_0", {"false_northing"}, origin_metres);
  const std::vector<double> parallels = mapping.numbers("standard_parallel");
  if (method == "omerc") {
    add("lonc", {"longitude_of_projection_origin"});
    add("alpha", {"azimuth_of_central_line"});
  } else if (method != "aea" && method != "lcc") {
    add("lat_ts", {"standard_parallel"});
  } else if (!parallels.empty()) {
    text += fmt::format(" +lat_1={} +lat_2={}", parallels.front(), parallels.back());
  } else {
    add("lat_1", {"latitude_of_projection_origin"});
  }
  return text;
}

}  // namespace

std::string crs_in_grid_mapping(const Attributes& mapping, double axis_metres,
                                const std::string& name) {
  if (std::string wkt = mapping.text({"crs_wkt", "spatial_ref", "esri_pe_string"}); !wkt.empty())
    return wkt;

  const std::map<std::string, std::string> methods{{"albers_conical_equal_area", "aea"},
                                                   {"azimuthal_equidistant", "aeqd"},
                                                   {"lambert_azimuthal_equal_area", "laea"},
                                                   {"lambert_conformal_conic", "lcc"},
                                                   {"lambert_cylindrical_equal_area", "cea"},
                                                   {"mercator", "merc"},
                                                   {"oblique_mercator", "omerc"},
                                                   {"orthographic", "ortho"},
                                                   {"polar_stereographic", "stere"},
                                                   {"sinusoidal", "sinu"},
                                                   {"stereographic", "stere"},
                                                   {"transverse_mercator", "tmerc"}};
  const std::string kind = lowercase(mapping.text("grid_mapping_name"));
  const std::string body = fmt::format(" {} +pm={}", ellipsoid_in(mapping),
                                       mapping.number("longitude_of_prime_meridian").value_or(0));
  if (kind == "latitude_longitude") return "+proj=longlat" + body;
  if (kind == "rotated_latitude_longitude") return rotated_pole_in(mapping) + body;
  if (methods.contains(kind)) return projection_in(mapping, methods.at(kind), axis_metres) + body;

  if (const auto code = mapping.number("epsg_code")) return fmt::format("EPSG:{}", *code);
  std::string text =
      mapping.text({"epsg_code", "proj4", "proj4text", "proj4_params", "proj4string"});
  if (text.empty() && !kind.empty()) {
    throw InputError(
        fmt::format("{} has the grid mapping \"{}\", which clino does not know; give --crs.", name,
                    kind),
        "crs");
  }
  return text;
}

std::string grid_mapping_name(const Attributes& variable, const std::string& axis) {
  const std::string text = variable.text("grid_mapping");
  std::string name;
  for (const std::string& word : take_strings(CSLTokenizeString2(text.c_str(), " \t", 0))) {
    const std::size_t colon = word.find(':');
    if (colon != std::string::npos) name = word.substr(0, colon);
    if (!name.empty() && word.substr(colon + 1) == axis) return name;
  }
  return text.substr(0, text.find_first_of(": "));
}

}  // namespace clino
