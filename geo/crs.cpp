#include "geo/crs.hpp"

#include <cpl_conv.h>

#include <array>
#include <cmath>

#include "clino/errors.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

struct KnownUnit {
  const char* name;
  double metres;
  std::string_view spellings;  // letters only, each between spaces
};

constexpr std::array known_units{
    KnownUnit{"m", 1, " m meter meters metre metres mtr masl gpm "},
    KnownUnit{"dm", 0.1, " dm decimeter decimeters decimetre decimetres "},
    KnownUnit{"cm", 0.01, " cm centimeter centimeters centimetre centimetres "},
    KnownUnit{"mm", 0.001, " mm millimeter millimeters millimetre millimetres "},
    KnownUnit{"km", 1000, " km kilometer kilometers kilometre kilometres "},
    KnownUnit{"ft", 0.3048,
              " ft foot feet ift intlft ftintl footintl intlfeet internationalfoot"
              " internationalfeet footinternational "},
    KnownUnit{"us-ft", 1200.0 / 3937,
              " usft ftus sft usfoot usfeet footus feetus ussurveyfoot ussurveyfeet ussurveyft"
              " surveyfoot surveyfeet surveyft "},
    KnownUnit{"in", 0.0254, " in inch inches "},
    KnownUnit{"yd", 0.9144, " yd yard yards "},
    KnownUnit{"fathom", 1.8288, " fath fathom fathoms "},
};

// A CRS's unit under our own name for it, if we have one.
LengthUnit unit_of(const char* name, double metres) {
  for (const KnownUnit& unit : known_units) {
    if (std::abs(metres / unit.metres - 1) < 1e-9) return {unit.name, unit.metres};
  }
  return {text_of(name), metres};
}

std::optional<LengthUnit> unit_spelt(std::string_view name) {
  std::string letters = lowercase(name);
  std::erase_if(letters, [](char c) {
    return c == ' ' || c == '-' || c == '_' || c == '.' || c == '(' || c == ')';
  });
  for (const KnownUnit& unit : known_units) {
    if (unit.spellings.find(' ' + letters + ' ') != std::string_view::npos) {
      return LengthUnit{unit.name, unit.metres};
    }
  }
  return std::nullopt;
}

}  // namespace

Crs parse_crs(const std::string& text) {
  Crs crs(OSRNewSpatialReference(nullptr));
  const GdalLog unheard;
  if (!crs || OSRSetFromUserInput(crs.get(), text.c_str()) != OGRERR_NONE) return nullptr;
  OSRSetAxisMappingStrategy(crs.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return crs;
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
  char* wkt = nullptr;
  const std::array<const char*, 2> format{"FORMAT=WKT2_2019", nullptr};
  const bool done = OSRExportToWktEx(crs, &wkt, format.data()) == OGRERR_NONE;
  const std::unique_ptr<char, Closer<VSIFree>> owner(wkt);
  log.require<InputError>(done, "The CRS cannot be written down", "; give one with --crs");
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

std::optional<LengthUnit> vertical_unit(OGRSpatialReferenceH crs) {
  if (crs == nullptr || OSRIsVertical(crs) == 0) return std::nullopt;
  char* name = nullptr;
  const double metres = OSRGetTargetLinearUnits(crs, "VERT_CS", &name);
  return unit_of(name, metres);
}

bool is_angular(OGRSpatialReferenceH crs) {
  // A planetocentric CRS is none of GDAL's kinds.
  return OSRIsGeographic(crs) != 0 || (OSRIsProjected(crs) == 0 && OSRIsLocal(crs) == 0 &&
                                       OSRIsGeocentric(crs) == 0 && OSRIsVertical(crs) == 0);
}

std::optional<LengthUnit> linear_unit(OGRSpatialReferenceH crs) {
  if (crs == nullptr || is_angular(crs)) return std::nullopt;
  char* name = nullptr;
  const double metres = OSRGetLinearUnits(crs, &name);
  return unit_of(name, metres);
}

std::optional<LengthUnit> parse_length_unit(const std::string& name) {
  // The longest run of leading words that is a unit: "feet (US)", "metres above sea level".
  for (std::size_t end = name.size(); end != std::string::npos && end > 0;
       end = name.find_last_of(" ,(", end - 1)) {
    if (auto unit = unit_spelt(std::string_view(name).substr(0, end))) return unit;
  }
  return std::nullopt;
}

}  // namespace clino
