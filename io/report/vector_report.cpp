#include "io/report/vector_report.hpp"

#include <set>

#include "clino/errors.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "gdal/quirks/checked_writes.hpp"
#include "geo/crs.hpp"
#include "geo/reprojection.hpp"
#include "io/report/report_layer.hpp"
#include "io/zones/naming.hpp"

namespace clino {
namespace {

// A folder in GDAL's in-memory file system. The destructor removes it.
class MemoryFolder {
 public:
  MemoryFolder() : name_(fmt::format("/vsimem/clino-{}", fmt::ptr(this))) {}
  ~MemoryFolder() {
    const GdalLog suppressed;
    VSIRmdirRecursive(name_.c_str());
  }
  MemoryFolder(const MemoryFolder&) = delete;
  MemoryFolder& operator=(const MemoryFolder&) = delete;

  [[nodiscard]] std::string operator/(const std::string& file) const {
    VSIMkdir(name_.c_str(), 0777);  // it may be there already
    return fmt::format("{}/{}", name_, file);
  }

 private:
  std::string name_;
};

// A summary of the zones' features, from reading them all once.
struct FeatureSummary {
  Index rows = 0;
  Feature sample;  // the first feature that has a geometry
  std::set<OGRwkbGeometryType> types;
  std::set<int> dimensions;
  bool has_heights = false;
  bool has_control_characters = false;
};

bool is_control_character(unsigned char c) {
  return c < ' ' && c != '\t' && c != '\n' && c != '\r';
}

// Adds the dimension of each part of the shape to `dimensions`. Only the parts of a geometry
// collection can differ in dimension.
void add_dimensions(OGRGeometryH shape, std::set<int>& dimensions) {
  if (wkbFlatten(OGR_G_GetGeometryType(shape)) != wkbGeometryCollection)
    return void(dimensions.insert(OGR_G_GetDimension(shape)));
  for (int k = 0; k < OGR_G_GetGeometryCount(shape); ++k)
    add_dimensions(OGR_G_GetGeometryRef(shape, k), dimensions);
}

FeatureSummary summarise_features(OGRLayerH features, LayerPlan& plan, const Progress& keep_going) {
  FeatureSummary census;
  plan.text_bytes.resize(OGR_FD_GetFieldCount(OGR_L_GetLayerDefn(features)));
  OGR_L_ResetReading(features);
  while (Feature feature{OGR_L_GetNextFeature(features)}) {
    if (census.rows++ % 1024 == 0) report(keep_going, 0);
    for (int k = 0; k < std::ssize(plan.text_bytes); ++k) {
      const OGRFieldType type = OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature.get(), k));
      if (type == OFTInteger || type == OFTInteger64 || type == OFTReal) continue;
      const std::string text = with_valid_utf8(text_of(OGR_F_GetFieldAsString(feature.get(), k)));
      plan.text_bytes[k] = std::max(plan.text_bytes[k], static_cast<int>(text.size()));
      census.has_control_characters |= std::ranges::any_of(text, is_control_character);
    }
    OGRGeometryH shape = OGR_F_GetGeometryRef(feature.get());
    if (shape != nullptr) census.types.insert(OGR_G_GetGeometryType(shape));
    if (shape == nullptr || OGR_G_IsEmpty(shape) != 0) {
      plan.lacks_shapes = true;
      continue;
    }
    add_dimensions(shape, census.dimensions);
    census.has_heights |= OGR_G_Is3D(shape) != 0;
    if (!census.sample) census.sample = std::move(feature);
  }
  return census;
}

// These two make a sample for a table whose shapes are not known yet.
Ring ring_round_centre_of(const Georeference& dem) {
  const GeoTransform transform = dem.transform.value();
  const auto [x, y] = centre_of(transform, dem.size);
  const double side = steps_of(transform).norm();
  return {{x, y}, {x + side, y}, {x, y + side}};
}

Feature feature_with(Shape shape) {
  Feature feature(OGR_F_Create(OGR_FD_Create("sample")));
  if (OGR_F_SetGeometryDirectly(feature.get(), shape.release()) != OGRERR_NONE)
    throw std::bad_alloc();
  return feature;
}

MapPoint a_point_of(OGRFeatureH feature) {
  OGREnvelope box;
  OGR_G_GetEnvelope(OGR_F_GetGeometryRef(feature), &box);
  return {box.MinX, box.MinY};
}

// Whether a place has the same coordinates in both CRSs, to about a centimetre.
bool agree_at(MapPoint point, OGRSpatialReferenceH one, OGRSpatialReferenceH other) {
  if (same_crs(horizontal_wkt(one), horizontal_wkt(other))) return true;
  const GdalLog suppressed;
  const Reprojection between(one, other);
  const std::optional<MapPoint> moved = between.exists() ? between.of_one(point) : std::nullopt;
  return moved &&
         std::hypot(moved->x - point.x, moved->y - point.y) < (is_angular(one) ? 1e-7 : 1e-2);
}

}  // namespace

class VectorReport::State {
 public:
  State(const ReportFormat& format, const TableSpec& spec)
      : format_(format), spec_(spec), failure_("Cannot write " + spec.path) {
    const GdalLog suppressed;  // any warnings were given when the features were first read
    const ShapeSource& source = spec.features;
    if (!source.path.empty()) source_ = open_shapes(source.path);
    if (source_) features_ = chosen_layer(source_.get(), source.path, source.layer, source.use);
  }

  void make_plan(const Georeference& dem, Warnings& warnings, const Progress& keep_going) {
    const GdalLog suppressed;
    const bool has_own_shapes = spec_.own_shapes != TableSpec::OwnShapes::none;
    plan_.lacks_shapes = features_ == nullptr && !has_own_shapes;
    FeatureSummary census =
        features_ != nullptr ? summarise_features(features_, plan_, keep_going) : FeatureSummary();
    if (has_own_shapes) census.sample = feature_with(own_shape_of({ring_round_centre_of(dem)}));
    const Table blank = spec_.blank(census.dimensions.contains(1));
    require_room(census, std::ssize(blank.columns));
    // A shapefile with no geometry type would be written as a .dbf alone.
    if (format_.shapes == ReportFormat::Shapes::one_kind) plan_.type = wkbUnknown;
    if (census.sample && format_.shapes != ReportFormat::Shapes::none) {
      Warnings unsaid;
      OGRSpatialReferenceH own = nullptr;
      if (has_own_shapes) {
        plan_.type = OGR_G_GetGeometryType(OGR_F_GetGeometryRef(census.sample.get()));
      } else {
        choose_type(census);
        own = crs_of_layer(source_.get(), features_, dem, spec_.features.path, unsaid);
      }
      plan_.crs = own != nullptr    ? Crs(OSRClone(own))
                  : dem.crs.empty() ? nullptr
                                    : parse_crs(dem.crs);
      if (format_.shapes == ReportFormat::Shapes::lon_lat) store_lon_lat(census.sample.get());
    }
    if (format_.is_database || trial_write_keeps_crs(census.sample.get(), blank)) return;
    store_lon_lat(census.sample.get());
    warnings.add(fmt::format("{} cannot state the CRS, so its shapes are in WGS 84.", spec_.path));
  }

  void write(const StagedFile& file, const Table& table, Warnings& warnings,
             const Progress& keep_going) const {
    // SQLite checks its own writes, so a database does not need CheckedWrites. An archive is built
    // in memory, because GDAL would mistake a scratch folder with an archive's extension in its
    // name for an archive.
    const MemoryFolder memory;
    const std::string name = format_.is_database  ? file.file().string()
                             : format_.is_archive ? memory / file.location().filename()
                                                  : CheckedWrites::name_for(file.file());
    const CheckedWrites writes;
    const GdalLog log;
    try {
      fill(name, table, log, [&](ReportLayer& layer) { add_rows(layer, table, keep_going); });
    } catch (const OutputError&) {
      if (writes.error() == 0) throw;
    }
    if (writes.error() != 0) fail_to_write(file.output(), writes.error());
    if (format_.is_archive) {
      vsi_l_offset size = 0;
      const GByte* bytes = VSIGetMemFileBuffer(name.c_str(), &size, FALSE);
      log.require<OutputError>(bytes != nullptr, failure_);
      file.write({reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)});
    }
    log.pass_warnings_to(warnings, file.output());
  }

 private:
  [[noreturn]] void refuse(const std::string& reason) const {
    throw OutputError(
        fmt::format("{}: {}; a .gpkg or a .csv can hold this report.", failure_, reason));
  }

  void require_room(const FeatureSummary& census, Index columns) const {
    columns += 1 + std::ssize(plan_.text_bytes);
    if (format_.most_columns > 0 && columns > format_.most_columns) {
      throw OutputError(fmt::format(
          "{}: it would have {} columns, and its format takes {}; a .csv can hold this report.",
          failure_, columns, format_.most_columns));
    }
    if (format_.most_rows > 0 && census.rows > format_.most_rows)
      refuse(fmt::format("its format takes {} rows at most", format_.most_rows));
    if (format_.is_xml && census.has_control_characters)
      refuse("a field of the zones holds a control character, which XML cannot");
    for (int k = 0; format_.longest_text > 0 && k < std::ssize(plan_.text_bytes); ++k) {
      if (std::cmp_less_equal(plan_.text_bytes[k], format_.longest_text)) continue;
      refuse(fmt::format("its format would cut the field {} of the zones at {} bytes",
                         OGR_Fld_GetNameRef(OGR_FD_GetFieldDefn(OGR_L_GetLayerDefn(features_), k)),
                         format_.longest_text));
    }
  }

  // Chooses the layer's geometry type. The declared type of the source layer is used only if every
  // feature has it: a shapefile's polygon or line layer may hold multi-part features, which other
  // formats treat as a different type.
  void choose_type(const FeatureSummary& census) {
    const bool is_mixed = census.types != std::set{OGR_L_GetGeomType(features_)};
    plan_.type = is_mixed ? wkbUnknown : OGR_L_GetGeomType(features_);
    if (format_.shapes != ReportFormat::Shapes::one_kind) return;
    if (census.dimensions.size() > 1)
      refuse("its format cannot mix polygons, lines and points, as the zones do");
    const int dimension = *census.dimensions.begin();
    if (!is_mixed && wkbFlatten(plan_.type) != wkbGeometryCollection) return;
    const bool are_single_points = std::ranges::all_of(
        census.types, [](OGRwkbGeometryType type) { return wkbFlatten(type) == wkbPoint; });
    const OGRwkbGeometryType type = dimension == 2      ? wkbMultiPolygon
                                    : dimension == 1    ? wkbMultiLineString
                                    : are_single_points ? wkbPoint
                                                        : wkbMultiPoint;
    plan_.type = census.has_heights ? OGR_GT_SetZ(type) : type;
    plan_.forces_type = true;
  }

  void store_lon_lat(OGRFeatureH sample) {
    plan_.stored_crs = parse_crs("EPSG:4326");
    if (!plan_.crs) refuse("its format needs longitudes and latitudes, but the shapes have no CRS");
    const Reprojection to_lon_lat(plan_.crs.get(), plan_.stored_crs.get());
    if (!to_lon_lat.exists() || !to_lon_lat.of_one(a_point_of(sample)))
      refuse("its format cannot state the shapes' CRS, and they have no place in WGS 84");
  }

  // Writes a trial row in memory and reads it back, so that anything the driver rejects is found
  // before the pass. Returns false if the format failed to preserve the zones' CRS.
  bool trial_write_keeps_crs(OGRFeatureH sample, const Table& blank) const {
    const MemoryFolder memory;
    // The name is in lower case, so that a shapefile is found under the name that it was given.
    const std::string name = memory / lowercase(Path(spec_.path).filename().string());
    const GdalLog log;
    const bool tries_no_shape =
        plan_.lacks_shapes && std::string_view(format_.driver) == "FlatGeobuf";
    fill(name, blank, log, [&](ReportLayer& layer) {
      layer.add(0, sample, nullptr);
      if (tries_no_shape) layer.add(0, nullptr, nullptr);
    });
    if (!tries_no_shape && (!plan_.crs || plan_.stored_crs)) return true;
    const Dataset written(GDALOpenEx(name.c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
    OGRLayerH layer = written ? GDALDatasetGetLayer(written.get(), 0) : nullptr;
    if (tries_no_shape && (layer == nullptr || OGR_L_GetFeatureCount(layer, TRUE) != 2))
      refuse("this GDAL would leave out the rows that have no shape");
    OGRSpatialReferenceH stated = layer != nullptr ? OGR_L_GetSpatialRef(layer) : nullptr;
    return !plan_.crs || OSRIsLocal(plan_.crs.get()) != 0 ||
           (stated != nullptr && agree_at(a_point_of(sample), plan_.crs.get(), stated));
  }

  void fill(const std::string& name, const Table& table, const GdalLog& log,
            const std::function<void(ReportLayer&)>& add_rows_to) const {
    const bool is_kmz = format_.is_archive && std::string_view(format_.driver) == "KML";
    Dataset dataset(GDALCreate(GDALGetDriverByName(format_.driver),
                               (is_kmz ? "/vsizip/{" + name + "}/doc.kml" : name).c_str(), 0, 0, 0,
                               GDT_Unknown, nullptr));
    log.require<OutputError>(dataset != nullptr, failure_);
    const bool uses_transaction = format_.is_database;
    ReportLayer layer(dataset.get(),
                      {format_, plan_, spec_.layer_name(), features_, table, log, failure_});
    log.require<OutputError>(
        !uses_transaction || GDALDatasetStartTransaction(dataset.get(), FALSE) == OGRERR_NONE,
        failure_);
    add_rows_to(layer);
    log.require<OutputError>(
        !uses_transaction || GDALDatasetCommitTransaction(dataset.get()) == OGRERR_NONE, failure_);
    dataset.reset();
    log.require_no_failure<OutputError>(failure_);
  }

  // Returns null for a line that has no place on the map.
  [[nodiscard]] Shape own_shape_of(const std::vector<Ring>& rings) const {
    const auto as_shape = [](OGRwkbGeometryType type, const Ring& points) {
      Shape shape(OGR_G_CreateGeometry(type));
      OGR_G_SetPoints(shape.get(), static_cast<int>(points.size()), &points[0].x, sizeof(MapPoint),
                      &points[0].y, sizeof(MapPoint), nullptr, 0);
      return shape;
    };
    if (rings.front().size() < 2) return nullptr;
    if (spec_.own_shapes == TableSpec::OwnShapes::lines)
      return as_shape(wkbLineString, rings.front());
    Shape polygon(OGR_G_CreateGeometry(wkbPolygon));
    for (const Ring& ring : rings) {
      Shape closed = as_shape(wkbLinearRing, ring);
      OGR_G_CloseRings(closed.get());
      if (OGR_G_AddGeometryDirectly(polygon.get(), closed.release()) != OGRERR_NONE)
        throw OutputError(failure_ + ".");
    }

    return polygon;
  }

  void add_rows(ReportLayer& layer, const Table& table, const Progress& keep_going) const {
    Index rows = 0;
    const auto add = [&](Index row, OGRFeatureH feature, bool is_first) {
      if (rows++ % 64 == 0) report(keep_going, 1);
      const bool has_own_shape = table.shape_of && plan_.type != wkbNone;
      layer.add(row, feature, has_own_shape ? own_shape_of(table.shape_of(row)) : nullptr,
                is_first);
    };
    if (features_ == nullptr) {
      if (format_.most_rows > 0 && table.rows > format_.most_rows)
        refuse(fmt::format("its format takes {} rows at most", format_.most_rows));
      for (Index row = 0; row < table.rows; ++row) add(row, nullptr, true);
      return;
    }
    ZoneNaming naming(features_, spec_.features);
    OGR_L_ResetReading(features_);
    for (ZoneId unseen = 0; const Feature feature{OGR_L_GetNextFeature(features_)};) {
      const ZoneName name = naming.of(feature.get());
      if (name.id >= table.rows || table.name_of(name.id).text != name.text)
        throw InputError(
            fmt::format("{} changed while it was being read; run again once it is complete.",
                        spec_.features.path),
            {}, ErrorCode::input_changed);
      add(name.id, feature.get(), name.id == unseen);
      unseen = std::max<ZoneId>(unseen, name.id + 1);
    }
    OGR_L_ResetReading(features_);  // this ends any read transaction in a database
  }

  const ReportFormat& format_;
  TableSpec spec_;
  std::string failure_;
  Dataset source_;
  OGRLayerH features_ = nullptr;
  LayerPlan plan_;
};

VectorReport::VectorReport(const ReportFormat& format, const TableSpec& spec,
                           const Georeference& dem, Warnings& warnings, const Progress& keep_going)
    : state_(std::make_unique<State>(format, spec)) {
  state_->make_plan(dem, warnings, keep_going);
}

VectorReport::~VectorReport() = default;

void VectorReport::write(const StagedFile& file, const Table& table, Warnings& warnings,
                         const Progress& keep_going) const {
  state_->write(file, table, warnings, keep_going);
}

std::string TableSpec::layer_name() const {
  const Path stem = Path(path).stem();
  return !layer.empty()                         ? layer
         : extension_of(stem.string()) == "shp" ? stem.stem().string()
                                                : stem.string();
}

bool replaces_layer_of(const TableSpec& spec, const ShapeSource& source) {
  const GdalLog suppressed;
  const Dataset shapes = source.path.empty() ? nullptr : open_shapes(source.path);
  return shapes && InputFiles({files_of_shapes(shapes.get(), source.path)}).contains(spec.path) &&
         lowercase(OGR_L_GetName(chosen_layer(shapes.get(), source.path, source.layer,
                                              source.use))) == lowercase(spec.layer_name());
}

}  // namespace clino
