#include "io/publish/side_files.hpp"

#include <array>

#include "core/text.hpp"
#include "gdal/calls.hpp"

namespace clino {
namespace {

// The extensions of a format's side files, as space-separated lists.
struct SideFilesOfFormat {
  std::string_view driver;
  const char* written;
  const char* also_read;  // other programs add these, or the driver writes them only sometimes
};

constexpr std::array<SideFilesOfFormat, 16> side_files_of_formats{{
    {"AAIGrid", "prj", ""},
    {"BT", "", "prj"},
    {"EHdr", "hdr prj", "stx clr rep"},
    {"ENVI", "hdr", "sta"},
    {"ILWIS", "mp#", "grf csy"},
    {"PAux", "aux", ""},
    {"RRASTER", "gri", ""},
    {"RST", "rdc", "ref smp"},
    {"SAGA", "sgrd prj", "mgrd"},
    {"ESRI Shapefile", "shx dbf prj cpg", "qix sbn sbx qpj idm ind"},
    {"GML", "xsd", "gfs"},
    {"MapInfo File.mif", "mid", ""},
    {"MapInfo File.tab", "dat id map", "ind"},
    {"ESRI Shapefile.zip", "", ""},
    {"ESRI Shapefile.shz", "", ""},
    {"SAGA.sg-grd-z", "", ""},
}};

// A row for the driver with the file's extension wins over one for the driver alone.
SideFilesOfFormat row_for(const std::string& file, const OutputSpec& spec) {
  for (const std::string& key : {spec.driver + "." + extension_of(file), spec.driver}) {
    const auto* row = std::ranges::find(side_files_of_formats, key, &SideFilesOfFormat::driver);
    if (row != side_files_of_formats.end()) return *row;
  }
  return {"", "", ""};
}

std::vector<std::string> words_in(const char* text) {
  return take_strings(CSLTokenizeString(text));
}

std::string with_extension(const std::string& file, const std::string& extension) {
  return Path(file).replace_extension(extension);
}

// Returns the extensions that the file's world file may have, such as "tfw" and "tifw" for a .tif.
std::vector<std::string> world_file_extensions(const std::string& file) {
  const std::string own = extension_of(file);
  if (own.size() < 2) return {};
  return {fmt::format("{}{}w", own.front(), own.back()), own + "w"};
}

bool is_switched_on(const OutputSpec& spec, const char* key) {
  const auto option = spec.options.find(key);
  return option != spec.options.end() && CPLTestBool(option->second.c_str());
}

}  // namespace

std::vector<std::string> side_files_written(const std::string& file, const OutputSpec& spec) {
  std::vector<std::string> names;
  for (const std::string& extension : words_in(row_for(file, spec).written))
    names.push_back(with_extension(file, extension));
  if (const auto suffix = spec.options.find("SUFFIX");
      spec.driver == "ENVI" && suffix != spec.options.end() && uppercase(suffix->second) == "ADD")
    names = {file + ".hdr"};
  if (is_switched_on(spec, "TFW")) names.push_back(with_extension(file, "tfw"));
  if (is_switched_on(spec, "WORLDFILE")) names.push_back(with_extension(file, "wld"));
  std::erase(names, file);
  return names;
}

std::span<const std::string_view> side_file_suffixes() {
  static constexpr std::array<std::string_view, 12> suffixes{
      ".aux.xml",     ".ovr",     ".msk",         ".aux", ".OVR", ".MSK",
      ".ovr.aux.xml", ".msk.ovr", ".msk.aux.xml", "-wal", "-shm", "-journal"};
  return suffixes;
}

std::vector<std::string> side_files_read(const std::string& file, const OutputSpec& spec) {
  const SideFilesOfFormat row = row_for(file, spec);
  std::vector<std::string> extensions = words_in(
      fmt::format("{} {} {}", row.written, row.also_read, spec.is_raster ? "prj wld aux rrd" : "")
          .c_str());
  for (const std::string& world : spec.is_raster ? world_file_extensions(file) : words_in(""))
    extensions.push_back(world);
  std::vector<std::string> names;
  for (const std::string& extension : extensions) {
    for (const std::string& spelling : {extension, uppercase(extension)}) {
      const std::string name = with_extension(file, spelling);
      if (name != file && std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

bool may_describe(const std::string& side_file, const std::string& other) {
  const std::string side = extension_of(side_file);
  const std::string extension = extension_of(other);
  if (side == "dat")
    return is_one_of(extension, {"hdr", "tab"});  // a .dat is an ENVI raster or a MapInfo table
  if (side.ends_with('w')) return std::ranges::count(world_file_extensions(other), side) > 0;
  if (!is_one_of(side, {"prj", "hdr", "wld", "aux", "rrd", "stx", "clr"})) return false;

  // A raw binary raster may have any extension. So the lists below name the extensions that are
  // known not to use the side file, and any other file is assumed to use it.
  const auto is_listed = [&](const char* words) { return has_word(words, extension); };
  const bool is_itself_a_side_file =
      extension.ends_with('w') ? extension != "raw"
                               : is_listed(
                                     "prj hdr wld aux rrd stx clr rep sta sgrd mgrd shx dbf "
                                     "cpg qix sbn sbx qpj xsd gfs mid id map ind qml xml");
  if (is_itself_a_side_file ||
      is_listed("json geojson gpkg sqlite fgb gml kml kmz xlsx ods mif tab vrt nc zip pdf md log"))
    return false;
  if (is_listed("shp csv tsv txt asc xyz sdat")) return side == "prj";
  return !is_listed("tif tiff png jpg jpeg jp2 webp") || !is_one_of(side, {"prj", "hdr"});
}

}  // namespace clino
