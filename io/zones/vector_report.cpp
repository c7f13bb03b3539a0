#include "io/zones/vector_report.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/zones/naming.hpp"

namespace clino {
namespace {

// A new layer, filled a feature at a time.
class ReportLayer {
 public:
  // `features` is null if the rows have no geometry.
  ReportLayer(GDALDatasetH dataset, const std::string& name, OGRLayerH features,
              const std::vector<Column>& columns, const GdalLog& log, std::string failure)
      : columns_(columns), log_(log), failure_(std::move(failure)), driver_(driver_of(dataset)) {
    const bool has_shapes = features != nullptr && !is_one_of(driver_, {"XLSX", "ODS"});
    layer_ = GDALDatasetCreateLayer(dataset, name.c_str(),
                                    has_shapes ? OGR_L_GetSpatialRef(features) : nullptr,
                                    has_shapes ? type_for(features, dataset) : wkbNone, nullptr);
    require(layer_ != nullptr);
    OGRFeatureDefnH theirs = features != nullptr ? OGR_L_GetLayerDefn(features) : nullptr;
    for (int k = 0; theirs != nullptr && k < OGR_FD_GetFieldCount(theirs); ++k) {
      OGRFieldDefnH field = OGR_FD_GetFieldDefn(theirs, k);
      places_.push_back(add_field(OGR_Fld_GetNameRef(field), OGR_Fld_GetType(field), field));
    }
    zone_place_ = add_field("zone", OFTString);
    const bool has_long_integers =
        has_word(text_of(GDALGetMetadataItem(GDALGetDatasetDriver(dataset),
                                             GDAL_DMD_CREATIONFIELDDATATYPES, nullptr)),
                 "Integer64");
    for (const Column& column : columns)
      add_field(column.name, column.is_count && has_long_integers ? OFTInteger64 : OFTReal);
  }

  void add(const ZoneReport& zone, OGRFeatureH own) {
    const Feature row(OGR_F_Create(OGR_L_GetLayerDefn(layer_)));
    places_.reserve(1);  // GDAL wants a list, even an empty one
    require(own == nullptr ||
            OGR_F_SetFromWithMap(row.get(), own, TRUE, places_.data()) == OGRERR_NONE);
    int place = zone_place_;
    OGR_F_SetFieldString(row.get(), place, with_valid_utf8(zone.zone).c_str());
    for (const Column& column : columns_) {
      const double value = column.value(zone);
      std::isnan(value) ? OGR_F_SetFieldNull(row.get(), ++place)
                        : OGR_F_SetFieldDouble(row.get(), ++place, value);
    }
    // GDAL would write such text as a formula.
    for (int k = 0; driver_ == "ODS" && k <= zone_place_; ++k) {
      const std::string text = text_of(OGR_F_GetFieldAsString(row.get(), k));
      if (text.starts_with("of:=")) OGR_F_SetFieldString(row.get(), k, ("'" + text).c_str());
    }
    require(OGR_L_CreateFeature(layer_, row.get()) == OGRERR_NONE);
  }

 private:
  void require(bool succeeded) const { log_.require<OutputError>(succeeded, failure_); }

  // A shapefile's polygons and lines may each have several parts, which other formats call another
  // type.
  static OGRwkbGeometryType type_for(OGRLayerH features, GDALDatasetH dataset) {
    const OGRwkbGeometryType type = OGR_L_GetGeomType(features);
    bool mixed = false;
    OGR_L_ResetReading(features);
    for (Feature one; !mixed && (one = Feature(OGR_L_GetNextFeature(features)));) {
      OGRGeometryH shape = OGR_F_GetGeometryRef(one.get());
      mixed = shape != nullptr && OGR_G_GetGeometryType(shape) != type;
    }
    return mixed && driver_of(dataset) != "ESRI Shapefile" ? wkbUnknown : type;
  }

  // Returns its place. A name that is taken gets a number.
  int add_field(const std::string& name, OGRFieldType type, OGRFieldDefnH like = nullptr) {
    OGRFeatureDefnH fields = OGR_L_GetLayerDefn(layer_);
    const auto is_taken = [&](const std::string& one) {
      return OGR_FD_GetFieldIndex(fields, one.c_str()) >= 0 ||
             lowercase(one) == lowercase(text_of(OGR_L_GetFIDColumn(layer_))) ||
             lowercase(one) == lowercase(text_of(OGR_L_GetGeometryColumn(layer_)));
    };
    std::string free = name;
    for (int number = 2; is_taken(free); ++number) free = fmt::format("{}_{}", name, number);
    const std::unique_ptr<std::remove_pointer_t<OGRFieldDefnH>, Closer<OGR_Fld_Destroy>> field(
        OGR_Fld_Create(free.c_str(), type));
    if (like != nullptr) {
      OGR_Fld_SetSubType(field.get(), OGR_Fld_GetSubType(like));
      OGR_Fld_SetWidth(field.get(), OGR_Fld_GetWidth(like));
      OGR_Fld_SetPrecision(field.get(), OGR_Fld_GetPrecision(like));
    } else if (type == OFTReal && driver_ == "ESRI Shapefile") {
      // Its usual 15 decimals leave no room for the square metres of a county.
      OGR_Fld_SetWidth(field.get(), 28);
      OGR_Fld_SetPrecision(field.get(), 12);
    }
    const int place = OGR_FD_GetFieldCount(fields);
    require(OGR_L_CreateField(layer_, field.get(), TRUE) == OGRERR_NONE &&
            OGR_FD_GetFieldCount(OGR_L_GetLayerDefn(layer_)) == place + 1);
    return place;
  }

  const std::vector<Column>& columns_;
  const GdalLog& log_;
  std::string failure_;
  std::string driver_;
  OGRLayerH layer_ = nullptr;
  std::vector<int> places_;  // of the features' own fields
  int zone_place_ = 0;       // the columns follow it
};

}  // namespace

std::string vector_driver_for(const std::string& path) {
  const std::string extension = extension_of(path);
  if (is_one_of(extension, {"", "csv", "txt", "tsv", "dat"})) return "";
  const std::string last_two =  // as in .shp.zip
      extension_of(std::filesystem::path(path).stem()) + "." + extension;
  register_drivers();
  bool is_known = is_one_of(extension, {"parquet", "xlsx"});  // which some builds lack
  for (int k = 0; k < GDALGetDriverCount(); ++k) {
    GDALDriverH driver = GDALGetDriver(k);
    const auto item = [&](const char* key) {
      return text_of(GDALGetMetadataItem(driver, key, nullptr));
    };
    const std::string own = lowercase(item(GDAL_DMD_EXTENSIONS));
    if (!has_word(own, extension) && !has_word(own, last_two)) continue;
    if (!item(GDAL_DCAP_VECTOR).empty() && !item(GDAL_DCAP_CREATE).empty())
      return GDALGetDriverShortName(driver);
    is_known |= !item(GDAL_DCAP_VECTOR).empty();
  }
  if (is_known)
    throw UsageError(fmt::format("This GDAL cannot write --report {}; try .gpkg or .csv.", path));
  return "";
}

void write_vector_report(const StagedFile& file, const std::vector<ZoneReport>& zones,
                         const std::vector<Column>& columns, const Questions& questions,
                         Warnings& warnings) {
  const GdalLog unheard;  // the zones have been read before, and all was said then
  const Dataset source = questions.zones.empty() ? nullptr : open_shapes(questions.zones);

  OGRLayerH features =
      source ? chosen_layer(source.get(), questions.zones, questions.zone_layer, LayerUse::zones)
             : nullptr;
  const std::string failure = fmt::format("Cannot write {}", file.output());
  const GdalLog log;
  const std::string driver = vector_driver_for(file.output());
  // These are zip archives. GDAL would take the scratch folder, with the same extension in its
  // name, for the archive.
  const std::string extension = extension_of(file.output());
  const std::string archive = fmt::format("/vsimem/clino-{}.{}", fmt::ptr(&file), extension);
  const std::unique_ptr<const char, Closer<VSIUnlink>> in_memory(
      is_one_of(extension, {"xlsx", "ods", "kmz"}) ? archive.c_str() : nullptr);
  Dataset dataset(GDALCreate(GDALGetDriverByName(driver.c_str()),
                             in_memory ? in_memory.get() : file.file().c_str(), 0, 0, 0,
                             GDT_Unknown, nullptr));
  log.require<OutputError>(dataset != nullptr, failure);
  ReportLayer layer(dataset.get(), file.file().stem(), features, columns, log, failure);
  const bool in_one_go = GDALDatasetTestCapability(dataset.get(), ODsCTransactions) != 0;
  log.require<OutputError>(
      !in_one_go || GDALDatasetStartTransaction(dataset.get(), FALSE) == OGRERR_NONE, failure);
  if (features == nullptr) {
    for (const ZoneReport& zone : zones) layer.add(zone, nullptr);
  } else {
    ZoneNaming naming(features, questions);
    OGR_L_ResetReading(features);
    while (const Feature feature{OGR_L_GetNextFeature(features)}) {
      const ZoneName name = naming.of(feature.get());
      if (name.id >= std::ssize(zones) || zones[name.id].zone != name.text)
        throw InputError(fmt::format(
            "{} changed while it was being read; run again once it is complete.", questions.zones));
      layer.add(zones[name.id], feature.get());
    }
  }
  log.require<OutputError>(!in_one_go || GDALDatasetCommitTransaction(dataset.get()) == OGRERR_NONE,
                           failure);
  dataset.reset();
  log.require_no_failure<OutputError>(failure);
  if (in_memory) {
    vsi_l_offset size = 0;
    const GByte* bytes = VSIGetMemFileBuffer(in_memory.get(), &size, FALSE);
    log.require<OutputError>(bytes != nullptr, failure);
    file.write({reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)});
  }
  log.pass_warnings_to(warnings, file.output());
}

}  // namespace clino
