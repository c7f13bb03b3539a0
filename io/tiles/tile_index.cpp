#include "io/tiles/tile_index.hpp"

#include <cpl_json.h>
#include <cpl_minixml.h>
#include <ogr_api.h>

#include <set>

#include "core/platform/file_system.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "gdal/session.hpp"
#include "io/input/open_dataset.hpp"
#include "io/input/text_dataset.hpp"
#include "io/text/text_grid.hpp"
#include "io/zones/layers.hpp"

namespace clino {
namespace {

constexpr std::string_view gti_prefix = "GTI:";

bool is_json(const std::string& path) {
  return is_one_of(extension_of(path), {"json", "geojson", "ndjson", "jsonl", "geojsonl"});
}

// A name in an index is relative to the index. gdaltindex also writes names relative to the folder
// that it was run in.
std::string resolved_name(std::string name, const std::string& index) {
  if (name.starts_with("file://")) name.erase(0, 7);
  if (Path(name).is_absolute() || contains(name, "://")) return name;
  const std::string with_slashes = Path(index);
  const std::string beside = with_slashes.substr(0, with_slashes.rfind('/') + 1) +
                             name.substr(name.starts_with("./") ? 2 : 0);
  std::error_code absent;
  return !std::filesystem::exists(beside, absent) && std::filesystem::exists(name, absent) ? name
                                                                                           : beside;
}

class StacReader {
 public:
  StacReader(TileIndex& index, const Progress& keep_going)
      : index_(index), keep_going_(keep_going) {}

  // Returns false if the file is JSON of another kind.
  bool read(const std::string& path) {
    std::error_code absent;
    if (!seen_.insert(weakly_canonical_path(path, absent)).second) return true;
    const std::string text = as_utf8(contents_of(path, keep_going_), path);
    if (!contains(text, "\"assets\"") && !contains(text, "\"stac_version\"")) return false;
    index_.files.push_back(path);
    const bool by_lines = !is_one_of(extension_of(path), {"json", "geojson"});
    for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
      end = by_lines ? std::min(text.find('\n', at), text.size()) : text.size();
      const std::string one(trimmed(std::string_view(text).substr(at, end - at)));
      if (one.empty()) continue;
      const GdalLog log;
      CPLJSONDocument document;
      log.require<InputError>(document.LoadMemory(one), fmt::format("{} is not valid JSON", path));
      add(document.GetRoot(), path);
    }
    return true;
  }

 private:
  void add(const CPLJSONObject& object, const std::string& path) {
    report(keep_going_, 0);
    const bool is_list = object.GetType() == CPLJSONObject::Type::Array;
    if (!is_list && object.GetString("type") == "Feature") return add_item(object, path);
    for (const CPLJSONObject& item : is_list ? object.ToArray() : object.GetArray("features"))
      add(item, path);
    for (const CPLJSONObject& link : is_list ? CPLJSONArray() : object.GetArray("links")) {
      if (link.GetString("rel") == "next")
        throw InputError(
            fmt::format("{} is only one page of a search; save all its items, or remove its link "
                        "to the next page.",
                        path));
      if (!is_one_of(link.GetString("rel"), {"item", "child"})) continue;
      const std::string target = resolved_name(link.GetString("href"), path);
      if (is_remote(target) || is_virtual_path(target))
        throw InputError(fmt::format(
            "{} links to items on a server; save a list of the items, and give that.", path));
      if (!read(target))
        throw InputError(fmt::format("{} links to {}, which is not STAC.", path, target));
    }
  }

  // An item often has masks and previews beside its heights. Each test narrows the choice, unless
  // no asset passes it.
  void add_item(const CPLJSONObject& item, const std::string& path) {
    std::vector<CPLJSONObject> assets = item.GetObj("assets").GetChildren();
    const auto has_role = [](const CPLJSONObject& asset,
                             std::initializer_list<std::string_view> roles) {
      for (const CPLJSONObject& role : asset.GetArray("roles")) {
        if (is_one_of(role.ToString(), roles)) return true;
      }
      return false;
    };
    std::erase_if(assets, [&](const CPLJSONObject& asset) {
      const std::string href = asset.GetString("href");
      return has_role(asset, {"thumbnail", "overview", "visual", "metadata", "data-mask"}) ||
             !(contains(asset.GetString("type"), "tiff") ||
               has_raster_extension(href.substr(0, href.find('?'))));
    });
    const auto narrow = [&](auto passes) {
      if (std::ranges::any_of(assets, passes)) std::erase_if(assets, std::not_fn(passes));
    };
    narrow([&](const CPLJSONObject& asset) {
      return has_role(asset, {"elevation", "dem"}) ||
             is_one_of(lowercase(asset.GetName()), {"dem", "dtm", "dsm", "elevation"});
    });
    narrow([&](const CPLJSONObject& asset) { return has_role(asset, {"data"}); });
    narrow([](const CPLJSONObject& asset) { return asset.GetName() == "data"; });
    if (assets.size() == 1)
      return index_.tiles.push_back(resolved_name(assets.front().GetString("href"), path));

    std::vector<std::string> names(assets.size());
    std::ranges::transform(assets, names.begin(), &CPLJSONObject::GetName);
    throw InputError(fmt::format(
        "The item {} of {} has {}; give @ and a list of the files that hold the heights.",
        item.GetString("id"), path,
        assets.empty() ? "no raster asset"
                       : fmt::format("several raster assets ({})", joined(names))));
  }

  TileIndex& index_;
  const Progress& keep_going_;
  std::set<Path> seen_;
};

// The settings of a GDAL tile index are in its layer's metadata, or in a .gti file that names the
// layer.
void read_gdal_index(const std::string& path, TileIndex& index, const Progress& keep_going) {
  const GdalLog log;
  std::string table = path;
  std::map<std::string, std::string> settings;
  if (extension_of(path) == "gti") {
    const CPLXMLTreeCloser tree(CPLParseXMLFile(name_for_gdal(path).c_str()));
    const CPLXMLNode* root = tree ? CPLGetXMLNode(tree.get(), "=GDALTileIndexDataset") : nullptr;
    log.require<InputError>(root != nullptr, fmt::format("{} is not a GDAL tile index", path));
    table = resolved_name(CPLGetXMLValue(root, "IndexDataset", ""), path);
    for (const auto& [element, key] : {std::pair{"IndexLayer", "TILE_INDEX_LAYER"},
                                       {"LocationField", "LOCATION_FIELD"},
                                       {"SortField", "SORT_FIELD"},
                                       {"SortFieldAsc", "SORT_FIELD_ASC"},
                                       {"Filter", "FILTER"}}) {
      if (const char* value = CPLGetXMLValue(root, element, nullptr)) settings[key] = value;
    }
    index.files.push_back(path);
  }
  const Dataset dataset(GDALOpenEx(name_for_gdal(table).c_str(),
                                   GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, nullptr, nullptr,
                                   nullptr));
  log.require_read(dataset != nullptr, fmt::format("Cannot open {} as an index of tiles", table));
  std::ranges::move(take_strings(GDALGetFileList(dataset.get())), std::back_inserter(index.files));
  settings.merge(metadata_of(dataset.get()));
  OGRLayerH layer =
      settings.contains("TILE_INDEX_LAYER")
          ? GDALDatasetGetLayerByName(dataset.get(), settings["TILE_INDEX_LAYER"].c_str())
      : GDALDatasetGetLayerCount(dataset.get()) == 1 ? GDALDatasetGetLayer(dataset.get(), 0)
                                                     : nullptr;
  if (layer == nullptr)
    throw InputError(
        fmt::format("{} does not say which of its layers is the index of tiles.", path));
  settings.merge(metadata_of(layer));
  // gdaltindex may be told another name for the field, and records it nowhere.
  std::vector<std::string> fields = fields_of(layer);
  std::erase(fields, "src_srs");
  settings.emplace("LOCATION_FIELD", fields.size() == 1 ? fields.front() : "location");
  const auto field_named = [&](const std::string& name) {
    const int field = OGR_FD_GetFieldIndex(OGR_L_GetLayerDefn(layer), name.c_str());
    if (field < 0)
      throw InputError(fmt::format(
          "{} is neither a raster nor an index of tiles: it has no field {}.", path, name));
    return field;
  };
  const int location = field_named(settings["LOCATION_FIELD"]);
  const int order = settings["SORT_FIELD"].empty() ? -1 : field_named(settings["SORT_FIELD"]);
  log.require_read(settings["FILTER"].empty() ||
                       OGR_L_SetAttributeFilter(layer, settings["FILTER"].c_str()) == OGRERR_NONE,
                   fmt::format("Cannot apply the filter of {}", path));

  // Each row is its place in the order, as a number and as text, and then its tile.
  std::vector<std::pair<std::pair<double, std::string>, std::string>> rows;
  while (const Feature feature{OGR_L_GetNextFeature(layer)}) {
    report(keep_going, 0);
    auto& [key, tile] = rows.emplace_back();
    tile = resolved_name(text_of(OGR_F_GetFieldAsString(feature.get(), location)), table);
    if (order < 0) continue;
    const OGRFieldType type = OGR_Fld_GetType(OGR_F_GetFieldDefnRef(feature.get(), order));
    const bool is_number = type == OFTInteger || type == OFTInteger64 || type == OFTReal;
    key = {is_number ? OGR_F_GetFieldAsDouble(feature.get(), order) : 0,
           text_of(OGR_F_GetFieldAsString(feature.get(), order))};
  }
  log.require_no_failure<InputError>(fmt::format("{} is damaged", table));
  const bool rising =
      !settings.contains("SORT_FIELD_ASC") || CPLTestBool(settings["SORT_FIELD_ASC"].c_str());
  std::ranges::stable_sort(rows, [&](const auto& a, const auto& b) {
    return rising ? a.first < b.first : b.first < a.first;
  });
  for (auto& row : rows) index.tiles.push_back(std::move(row.second));
}

}  // namespace

bool is_tile_index(const std::string& path) {
  const std::string extension = extension_of(path);
  if (path.starts_with(gti_prefix) || extension == "gti" ||
      contains(lowercase(path), ".gti." + extension))
    return true;
  std::error_code absent;
  if (!(is_json(path) || is_one_of(extension, {"shp", "fgb", "gpkg", "parquet"})) ||
      !std::filesystem::is_regular_file(path, absent))
    return false;
  if (extension != "gpkg") return true;
  // A GeoPackage may hold the raster itself.
  register_drivers();
  const GdalLog suppressed;
  return !open_raster(path) &&
         Dataset(GDALOpenEx(path.c_str(), GDAL_OF_VECTOR, nullptr, nullptr, nullptr));
}

TileIndex read_tile_index(const std::string& path, const Progress& keep_going) {
  register_drivers();
  const std::string file = path.substr(path.starts_with(gti_prefix) ? gti_prefix.size() : 0);
  TileIndex index;
  if (!is_json(file) || !StacReader(index, keep_going).read(file))
    read_gdal_index(file, index, keep_going);
  if (index.tiles.empty()) throw InputError(fmt::format("{} lists no tile.", path));
  return index;
}

}  // namespace clino
