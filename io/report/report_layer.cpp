#include "io/report/report_layer.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/zones/line_placer.hpp"
#include "io/report/column_names.hpp"

namespace clino {

Shape forced_to(Shape shape, OGRwkbGeometryType type) {
  return Shape(OGR_G_ForceTo(shape.release(), type, nullptr));
}

ReportLayer::ReportLayer(GDALDatasetH dataset, Setting setting)
    : setting_(std::move(setting)),
      field_types_(text_of(GDALGetMetadataItem(GDALGetDatasetDriver(dataset),
                                               GDAL_DMD_CREATIONFIELDDATATYPES, nullptr))) {
  const ReportFormat& format = setting_.format;
  const LayerPlan& plan = setting_.plan;
  std::vector<std::string> options;
  if (format.layer_option != nullptr) options.emplace_back(format.layer_option);
  // With today's date, the bytes of two runs would differ.
  if (std::string_view(format.driver) == "ESRI Shapefile")
    options.emplace_back("DBF_DATE_LAST_UPDATE=2000-01-01");
  if (std::string_view(format.driver) == "FlatGeobuf") {
    // FlatGeobuf's spatial index cannot hold a row without a geometry. The index is built in a
    // temporary file.
    const Path file = GDALGetDescription(dataset);
    options.push_back(plan.lacks_shapes ? "SPATIAL_INDEX=NO"
                                        : "TEMPORARY_DIR=" + file.parent_path().string());
  }
  OGRSpatialReferenceH crs = plan.type == wkbNone ? nullptr
                             : plan.stored_crs    ? plan.stored_crs.get()
                                                  : plan.crs.get();
  layer_ = GDALDatasetCreateLayer(dataset, setting_.name.c_str(), crs, plan.type,
                                  list_of(options).List());
  require(layer_ != nullptr);
  if (plan.stored_crs) {
    const Crs pacific = parse_crs("+proj=longlat +datum=WGS84 +lon_wrap=180");
    to_stored_.reset(OCTNewCoordinateTransformation(plan.crs.get(), crs));
    to_pacific_.reset(pacific ? OCTNewCoordinateTransformation(crs, pacific.get()) : nullptr);
    require(to_stored_ && to_pacific_);
  }

  // A KML layer starts with fields for the name and the description of a placemark.
  const int drivers_fields = OGR_FD_GetFieldCount(OGR_L_GetLayerDefn(layer_));
  for (int k = 0; k < std::ssize(plan.text_bytes); ++k) {
    OGRFieldDefnH field = OGR_FD_GetFieldDefn(OGR_L_GetLayerDefn(setting_.features), k);
    const OGRFieldType type = OGR_Fld_GetType(field);
    // A type that the driver lacks is stored as text. Text holds any value exactly, whereas a
    // double would round a long integer.
    const bool is_held = has_word(field_types_, OGR_GetFieldTypeName(type));
    const int own = OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(layer_), OGR_Fld_GetNameRef(field));
    const bool fills_own =
        own >= 0 && own < drivers_fields && std::ranges::count(field_indices_, own) == 0;
    field_indices_.push_back(fills_own
                                 ? own
                                 : add_field(OGR_Fld_GetNameRef(field), is_held ? type : OFTString,
                                             is_held ? field : nullptr, plan.text_bytes[k]));
  }
  field_indices_.reserve(1);  // GDAL needs a non-null pointer even if the field map is empty
  if (!setting_.table.key.empty()) add_field(setting_.table.key, OFTString);
  first_column_index_ = OGR_FD_GetFieldCount(OGR_L_GetLayerDefn(layer_));
  const std::vector<std::string> names =
      shortened_column_names(setting_.table.columns, format.longest_name);
  for (std::size_t k = 0; k < names.size(); ++k) {
    const Column& column = setting_.table.columns[k];
    add_field(names[k],
              column.is_count && has_word(field_types_, "Integer64") ? OFTInteger64 : OFTReal);
    adds_up_.push_back(adds_up(column));
  }
}

// Adds a field and returns its index. If the name is taken, a number is appended to it. `like`, if
// not null, supplies the subtype, width and precision.
int ReportLayer::add_field(const std::string& name, OGRFieldType type, OGRFieldDefnH like,
                           int text_bytes) {
  OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer_);
  const auto is_taken = [&](const std::string& one) {
    return OGR_FD_GetFieldIndex(fields, one.c_str()) >= 0 ||
           lowercase(one) == lowercase(text_of(OGR_L_GetFIDColumn(layer_))) ||
           lowercase(one) == lowercase(text_of(OGR_L_GetGeometryColumn(layer_)));
  };
  const auto ending_with = [&](const std::string& end) {
    const std::size_t longest = setting_.format.longest_name;
    std::size_t kept = longest == 0 ? name.size() : std::min(name.size(), longest - end.size());
    // Do not cut a UTF-8 character in two.
    while (kept < name.size() && (name[kept] & 0xC0) == 0x80) --kept;
    return name.substr(0, kept) + end;
  };
  // The MapInfo driver corrupts any field name that is not ASCII.
  if (std::string_view(setting_.format.driver) == "MapInfo File" &&
      std::ranges::any_of(name, [](unsigned char c) { return c > 127; }))
    return add_field(fmt::format("field_{}", OGR_FD_GetFieldCount(fields) + 1), type, like,
                     text_bytes);
  std::string free = ending_with("");
  for (int number = 2; is_taken(free); ++number) free = ending_with(fmt::format("_{}", number));
  const std::unique_ptr<std::remove_pointer_t<OGRFieldDefnH>, Closer<OGR_Fld_Destroy>> field(
      OGR_Fld_Create(free.c_str(), type));
  if (like != nullptr) {
    const int width = OGR_Fld_GetWidth(like);
    OGR_Fld_SetSubType(field.get(), OGR_Fld_GetSubType(like));
    OGR_Fld_SetWidth(field.get(),
                     width > 0 && type == OFTString ? std::max(width, text_bytes) : width);
    OGR_Fld_SetPrecision(field.get(), OGR_Fld_GetPrecision(like));
  } else if (type == OFTReal && std::string_view(setting_.format.driver) == "ESRI Shapefile") {
    // The driver's default of 15 decimals leaves too few digits for a county's area in square
    // metres.
    OGR_Fld_SetWidth(field.get(), 28);
    OGR_Fld_SetPrecision(field.get(), 12);
  }
  const int place = OGR_FD_GetFieldCount(fields);
  require(OGR_L_CreateField(layer_, field.get(), TRUE) == OGRERR_NONE &&
          OGR_FD_GetFieldCount(OGR_L_GetLayerDefn(layer_)) == place + 1);
  return place;
}

// A shape that crosses 180 degrees carries on past it, or else it would span the whole map. Cutting
// it in two would need GEOS, which not every GDAL has.
void ReportLayer::move_to_lon_lat(OGRGeometryH shape) const {
  const auto width = [&] {
    OGREnvelope box;
    OGR_G_GetEnvelope(shape, &box);
    return box.MaxX - box.MinX;
  };
  const bool is_local = width() < 10'000 * kilometre_in(setting_.plan.crs.get());
  require(OGR_G_Transform(shape, to_stored_.get()) == OGRERR_NONE);
  if (is_local && width() > 180) require(OGR_G_Transform(shape, to_pacific_.get()) == OGRERR_NONE);
}

void ReportLayer::set_shape(OGRFeatureH row, Shape shape) const {
  if (!shape) return;
  if (setting_.plan.forces_type) shape = forced_to(std::move(shape), setting_.plan.type);
  if (to_stored_) move_to_lon_lat(shape.get());
  // Some drivers would reproject a shape from the CRS that its own file states, which may be wrong.
  OGR_G_AssignSpatialReference(shape.get(), OGR_L_GetSpatialRef(layer_));
  require(OGR_F_SetGeometryDirectly(row, shape.release()) == OGRERR_NONE);
}

void ReportLayer::add(Index number, OGRFeatureH feature, Shape shape, bool is_first_of_zone) {
  const Feature row(OGR_F_Create(OGR_L_GetLayerDefn(layer_)));
  require(feature == nullptr ||
          OGR_F_SetFromWithMap(row.get(), feature, TRUE, field_indices_.data()) == OGRERR_NONE);
  set_shape(row.get(),
            feature != nullptr ? Shape(OGR_F_StealGeometry(row.get())) : std::move(shape));
  int place = first_column_index_ - 1;
  if (const Table& table = setting_.table; !table.key.empty())
    OGR_F_SetFieldString(row.get(), place, std::string(table.name_of(number).text).c_str());
  const bool is_ods = std::string_view(setting_.format.driver) == "ODS";
  for (int k = 0; k <= place; ++k) {
    if (OGR_Fld_GetType(OGR_F_GetFieldDefnRef(row.get(), k)) != OFTString) continue;
    const std::string text = text_of(OGR_F_GetFieldAsString(row.get(), k));
    // The ODS driver would write text that starts with "of:=" as a formula.
    const std::string stored =
        fmt::format("{}{}", is_ods && text.starts_with("of:=") ? "'" : "", with_valid_utf8(text));
    if (stored != text) OGR_F_SetFieldString(row.get(), k, stored.c_str());
  }
  for (std::size_t k = 0; k < setting_.table.columns.size(); ++k) {
    const double value =
        is_first_of_zone || !adds_up_[k] ? setting_.table.columns[k].value(number) : NAN;
    std::isnan(value) ? OGR_F_SetFieldNull(row.get(), ++place)
                      : OGR_F_SetFieldDouble(row.get(), ++place, value);
  }
  require(OGR_L_CreateFeature(layer_, row.get()) == OGRERR_NONE);
}

}  // namespace clino
