#include "io/publish/layered_file.hpp"

#include <regex>

#include "core/progress.hpp"
#include "core/text.hpp"
#include "gdal/quirks/quirks.hpp"
#include "gdal/session.hpp"
#include "gdal/sql.hpp"
#include "io/zones/layers.hpp"

namespace clino {
namespace {

// Without this setting, GDAL hides the tables of a SQLite database that have no geometry.
constexpr const char* all_tables_key = "SQLITE_LIST_ALL_TABLES";

// Queries gpkg_contents, since GDAL lists a GeoPackage's raster tables only if there are several.
std::vector<std::string> raster_tables_in(GDALDatasetH geopackage) {
  OGRLayerH rows = GDALDatasetExecuteSQL(
      geopackage,
      "SELECT table_name FROM gpkg_contents WHERE data_type NOT IN ('features', 'attributes', "
      "'aspatial')",
      nullptr, nullptr);
  std::vector<std::string> names;
  for (Feature row; rows != nullptr && (row = Feature(OGR_L_GetNextFeature(rows)));)
    names.emplace_back(OGR_F_GetFieldAsString(row.get(), 0));
  if (rows != nullptr) GDALDatasetReleaseResultSet(geopackage, rows);
  return names;
}

std::vector<std::string> variables_in(GDALDatasetH dataset) {
  std::vector<std::string> names;
  for (const std::string& part : subdatasets_of(dataset))
    names.push_back(part.substr(part.rfind(':') + 1));
  // These are the coordinates that clino gives a Zarr store's one variable.
  std::erase_if(
      names, [](const std::string& name) { return is_one_of(name, {"/X", "/Y", "/spatial_ref"}); });
  return names.size() > 1 ? names : std::vector<std::string>();
}

// Before GDAL 3.8, deleting a layer fails if the file lacks two triggers that GeoPackage 1.4
// dropped. This adds triggers with those names that do nothing.
void add_old_triggers(GDALDatasetH geopackage, OGRLayerH layer) {
  const auto quoted = [](const char* name) {
    return std::regex_replace(text_of(name), std::regex("\""), "\"\"");
  };
  for (const int number : {1, 3}) {
    const std::string statement = fmt::format(
        R"(CREATE TRIGGER IF NOT EXISTS "rtree_{0}_{1}_update{2}" AFTER UPDATE ON "{0}" BEGIN SELECT 1; END)",
        quoted(OGR_L_GetName(layer)), quoted(OGR_L_GetGeometryColumn(layer)), number);
    execute_sql(geopackage, statement, "DEBUG");
  }
}

class LayerTransaction final : public Change {
 public:
  LayerTransaction(Path source, Path database, std::string layer, const std::string& output)
      : source_(std::move(source)),
        path_(std::move(database)),
        layer_(std::move(layer)),
        failure_(fmt::format("Cannot write {}", output)) {}

  // Closing the file rolls the transaction back. If SQLite has already rolled back, as it does on a
  // full disk, GDAL would write the new layer's extent over the old layer's. So the connection is
  // made read-only first.
  ~LayerTransaction() override {
    const GdalLog suppressed;
    if (database_) execute_sql(database_.get(), "PRAGMA query_only = 1", "DEBUG");
    database_.reset();
  }
  LayerTransaction(const LayerTransaction&) = delete;
  LayerTransaction& operator=(const LayerTransaction&) = delete;

  [[nodiscard]] UndoCost undo_cost() const override { return UndoCost::impossible; }
  bool undo() override { return false; }

  void prepare(bool /*may_be_undone*/, const Progress& keep_going) override {
    const GdalLog log;
    const auto require = [&](bool succeeded) { log.require<OutputError>(succeeded, failure_); };
    // GDAL's background thread for building the R-tree would commit by itself.
    const ThreadSetting no_thread("OGR_GPKG_ALLOW_THREADED_RTREE", "NO");
    const Dataset source(GDALOpenEx(source_.c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
    OGRLayerH from = source ? GDALDatasetGetLayerByName(source.get(), layer_.c_str()) : nullptr;
    require(from != nullptr);
    const ThreadSetting with_plain_tables(all_tables_key, "YES");
    database_.reset(GDALOpenEx(path_.c_str(),
                               GDAL_OF_VECTOR | GDAL_OF_UPDATE | GDAL_OF_VERBOSE_ERROR, nullptr,
                               nullptr, nullptr));
    require(database_ && GDALDatasetStartTransaction(database_.get(), FALSE) == OGRERR_NONE);
    for (int k = GDALDatasetGetLayerCount(database_.get()) - 1; k >= 0; --k) {
      OGRLayerH old = GDALDatasetGetLayer(database_.get(), k);
      if (lowercase(OGR_L_GetName(old)) != lowercase(layer_)) continue;
      if (driver_of(database_.get()) == "GPKG" &&
          OGR_L_TestCapability(old, OLCFastSpatialFilter) != 0)
        add_old_triggers(database_.get(), old);
      require(GDALDatasetDeleteLayer(database_.get(), k) == OGRERR_NONE);
    }
    OGRLayerH to =
        GDALDatasetCreateLayer(database_.get(), layer_.c_str(), OGR_L_GetSpatialRef(from),
                               OGR_L_GetGeomType(from), list_of({"@LAUNDER=NO"}).List());
    require(to != nullptr);
    OGRFeatureDefnH fields = OGR_L_GetLayerDefn(from);
    std::vector<int> places;
    for (int k = 0; k < OGR_FD_GetFieldCount(fields); ++k) {
      require(OGR_L_CreateField(to, OGR_FD_GetFieldDefn(fields, k), FALSE) == OGRERR_NONE);
      places.push_back(k);
    }
    for (Index count = 0; const Feature row{OGR_L_GetNextFeature(from)}; ++count) {
      if (count % 256 == 0) report(keep_going, 1);
      const Feature copy(OGR_F_Create(OGR_L_GetLayerDefn(to)));
      require(OGR_F_SetFromWithMap(copy.get(), row.get(), FALSE, places.data()) == OGRERR_NONE &&
              OGR_L_CreateFeature(to, copy.get()) == OGRERR_NONE);
    }
    require(OGR_L_SyncToDisk(to) == OGRERR_NONE);  // writes the spatial index in the transaction
  }

  void apply(const Progress& /*keep_going*/) override {
    const GdalLog log;
    log.require<OutputError>(GDALDatasetCommitTransaction(database_.get()) == OGRERR_NONE,
                             failure_);
    database_.reset();
  }

 private:
  Path source_;
  Path path_;
  std::string layer_;
  std::string failure_;
  Dataset database_;
};

}  // namespace

bool may_hold_layers(const std::string& filename) {
  return has_word("gpkg sqlite db mbtiles xlsx ods kml kmz gml gpx zip shz nc nc4 h5 hdf zarr",
                  extension_of(filename));
}

Layers layers_in(const Location& file) {
  const std::string name = file.filename();
  if (is_one_of(extension_of(name), {"tif", "tiff"})) return {};
  const bool is_database = start_of(file, 15) == "SQLite format 3";
  if (!is_database && !may_hold_layers(name)) return {};
  register_drivers();
  // After any SQL, GDAL 3.13 would rewrite the file's .aux.xml, though it is open only for reading.
  const ThreadSetting without_metadata_file("GDAL_PAM_ENABLED", "NO");
  const ThreadSetting with_plain_tables(all_tables_key, "YES");
  const GdalLog log;
  const Dataset dataset = log.with_root_cause([&] {
    return Dataset(GDALOpenEx(name_for_gdal(file.name()).c_str(), GDAL_OF_VECTOR | GDAL_OF_RASTER,
                              nullptr, list_of({"@WRITE_GFS=NO"}).List(), nullptr));
  });
  if (!dataset) {
    const bool is_sound = is_database && !means_damaged_database(log.reason());
    if (is_sound && log.failed()) {
      throw OutputError(log.sentence(fmt::format("Cannot tell which layers {} holds", file.name()),
                                     "; close it in other programs, or name another file"));
    }
    return {};
  }
  Layers layers{driver_of(dataset.get())};
  for (int k = 0; k < GDALDatasetGetLayerCount(dataset.get()); ++k)
    layers.tables.emplace_back(OGR_L_GetName(GDALDatasetGetLayer(dataset.get(), k)));
  layers.rasters =
      layers.driver == "GPKG" ? raster_tables_in(dataset.get()) : variables_in(dataset.get());
  return layers;
}

bool is_same_layer(const std::string& one, const std::string& other) {
  const auto essence = [](const std::string& name) {
    constexpr std::size_t longest_sheet_name = 31;
    std::string letters = lowercase(name.substr(0, longest_sheet_name));
    std::erase_if(letters, [](unsigned char c) { return c < 128 && std::isalnum(c) == 0; });
    return letters;
  };
  return essence(one) == essence(other);
}

std::unique_ptr<Change> layer_transaction(const Path& source, const Path& database,
                                          const std::string& layer, const std::string& output) {
  return std::make_unique<LayerTransaction>(source, database, layer, output);
}

}  // namespace clino
