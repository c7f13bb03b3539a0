#include "io/zones/naming.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

// Returns the index of the field that names the features, or -1 if they are named by their IDs.
int field_index(OGRLayerH layer, const ShapeSource& source) {
  OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer);
  const bool are_lines = source.use == LayerUse::lines;
  if (source.field.empty()) return are_lines ? OGR_FD_GetFieldIndex(fields, "name") : -1;
  const int index = OGR_FD_GetFieldIndex(fields, source.field.c_str());
  if (index >= 0 || source.field == text_of(OGR_L_GetFIDColumn(layer))) return index;
  const std::vector<std::string> names = fields_of(layer);
  const char* option = are_lines ? "line-field" : "zone-field";
  throw InputError(
      fmt::format("{} has no field {}; {}.", source.path, source.field,
                  names.empty() ? fmt::format("leave out --{}", option)
                                : fmt::format("give --{} one of {}", option, joined(names))),
      option);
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

ZoneNaming::ZoneNaming(OGRLayerH layer, const ShapeSource& source)
    : field_(field_index(layer, source)), merges_(field_ >= 0 && source.use == LayerUse::zones) {}

ZoneName ZoneNaming::of(OGRFeatureH feature) {
  ZoneName name = name_of_zone(feature, field_);
  if (!merges_ && name.text.empty()) name = name_of_zone(feature, -1);
  name.id = merges_ ? ids_.try_emplace(name.text, count_).first->second : count_;
  if (name.id == count_) ++count_;
  return name;
}

}  // namespace clino
