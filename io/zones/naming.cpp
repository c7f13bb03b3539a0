#include "io/zones/naming.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

// Returns the index of the --zone-field field, or -1 if zones are named by feature ID.
int field_index(OGRLayerH layer, const Questions& questions) {
  const std::string& name = questions.zone_field;
  OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer);
  const int index = name.empty() ? -1 : OGR_FD_GetFieldIndex(fields, name.c_str());
  if (index >= 0 || name.empty() || name == text_of(OGR_L_GetFIDColumn(layer))) return index;
  std::vector<std::string> names(OGR_FD_GetFieldCount(fields));
  for (int k = 0; k < std::ssize(names); ++k) {
    names[k] = OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(fields, k));
  }
  throw InputError(fmt::format("{} has no field {}{}.", questions.zones, name,
                               names.empty() ? "; leave out --zone-field"
                                             : "; give --zone-field one of " + joined(names)),
                   "zone-field");
}

ZoneName name_of_zone(OGRFeatureH feature, int field) {
  if (field < 0) return {0, std::to_string(OGR_F_GetFID(feature)), true};
  if (OGR_F_IsFieldSetAndNotNull(feature, field) == 0) return {0, "", false};
  const OGRFieldType type = OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature, field));
  if (type == OFTInteger || type == OFTInteger64) {
    return {0, std::to_string(OGR_F_GetFieldAsInteger64(feature, field)), true};
  }
  std::string text = OGR_F_GetFieldAsString(feature, field);
  if (type == OFTReal) {  // GDAL prints 15 digits, too few to distinguish all doubles
    const double value = OGR_F_GetFieldAsDouble(feature, field);
    const bool single = OGR_Fld_GetSubType(OGR_F_GetFieldDefnRef(feature, field)) == OFSTFloat32;
    const double printed = CPLAtof(text.c_str());
    if (single ? static_cast<float>(printed) != static_cast<float>(value) : printed != value)
      text = shortest(value);
  }
  return {0, text, false};
}

}  // namespace

ZoneNaming::ZoneNaming(OGRLayerH layer, const Questions& questions)
    : field_(field_index(layer, questions)) {}

ZoneName ZoneNaming::of(OGRFeatureH feature) {
  ZoneName name = name_of_zone(feature, field_);
  name.id = field_ < 0 ? count_ : ids_.try_emplace(name.text, count_).first->second;
  if (name.id == count_) ++count_;
  return name;
}

}  // namespace clino
