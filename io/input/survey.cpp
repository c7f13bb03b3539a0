#include "io/input/survey.hpp"

#include <filesystem>
#include <set>

#include "clino/errors.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "io/input/text_dataset.hpp"
#include "io/input/truncation.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

StatedUnit unit_in(GDALDatasetH dataset, int band) {
  band = std::min(band, GDALGetRasterCount(dataset));
  return stated_unit(
      band > 0 ? text_of(GDALGetRasterUnitType(GDALGetRasterBand(dataset, band))) : "",
      GDALGetSpatialRef(dataset));
}

// A VRT that computes its values may have converted them, so its sources' unit is not its own.
bool changes_values(GDALDatasetH vrt) {
  const auto xml = strings_of(GDALGetMetadata(vrt, "xml:VRT"));
  const auto marks = {"<ScaleRatio>", "<LUT>", "<Exponent>", "<PixelFunctionType>",
                      "VERTICAL_SHIFT"};
  return !xml.empty() && std::any_of(marks.begin(), marks.end(),
                                     [&](const char* mark) { return contains(xml.front(), mark); });
}

class Surveyor {
 public:
  Surveyor(const std::string& path, int band, const Progress& keep_going)
      : path_(path), band_(band), keep_going_(keep_going) {}

  void visit(GDALDatasetH dataset, const std::string& name, bool unit_wanted, int depth) {
    if (unit_wanted) {
      const StatedUnit unit = unit_in(dataset, band_);
      unit_wanted = unit.empty();
      if (!unit.empty() &&
          std::find(survey.units.begin(), survey.units.end(), unit) == survey.units.end()) {
        survey.units.push_back(unit);
      }
    }
    const auto files = take_strings(GDALGetFileList(dataset));
    add_file(name);
    for (const std::string& file : files) add_file(file);

    const std::string driver = driver_of(dataset);
    if (driver == "VRT") {
      unit_wanted = unit_wanted && !changes_values(dataset);
      for (const std::string& file : files) visit_source(file, name, unit_wanted, depth + 1);
      return;
    }
    refuse_if_truncated(dataset, files);
    if (depth == 0 || GDALGetRasterCount(dataset) == 0) return;
    if (is_text_driver(driver)) refuse_if_misread(dataset, name, keep_going_);
    if (!survey.block) survey.block = block_size(GDALGetRasterBand(dataset, 1));
  }

  void add_file(const std::string& name) {
    if (std::string file = file_on_disk(name); !file.empty())
      survey.files.push_back(std::move(file));
  }

  DatasetSurvey survey;

 private:
  void visit_source(const std::string& file, const std::string& vrt, bool unit_wanted, int depth) {
    constexpr int deepest = 32;
    if (depth > deepest) throw InputError(fmt::format("{} is a VRT that refers to itself.", path_));
    if (file == vrt || is_one_of(extension_of(file), {"ovr", "msk", "xml"})) return;
    // One remote source stands for the rest: opening thousands would take minutes.
    if (survey.block && file_on_disk(file).empty()) return;
    if (!seen_.insert(file).second) return;
    report(keep_going_, 0);
    const GdalLog unheard;  // not every file of a VRT is a raster; reading will find a bad source
    if (const Dataset source = open_raster(file)) visit(source.get(), file, unit_wanted, depth);
  }

  const std::string& path_;
  int band_;
  const Progress& keep_going_;
  std::set<std::string> seen_;
};

}  // namespace

StatedUnit stated_unit(const std::string& of_band, OGRSpatialReferenceH crs) {
  StatedUnit unit{std::string(trimmed(of_band))};
  if (const auto vertical = vertical_unit(crs)) {
    unit.vertical_metres = vertical->metres;
    unit.vertical_name = vertical->name;
  }
  return unit;
}

std::string file_on_disk(std::string path) {
  if (!is_virtual_path(path)) return path;
  while (is_virtual_path(path)) {
    const bool part_of_file = path.starts_with("/vsisubfile/");
    const std::size_t end = part_of_file ? path.find(',') : path.find('/', 1);
    if (end == std::string::npos) return "";
    path.erase(0, end + 1);
    if (path.starts_with('{')) path = path.substr(1, path.rfind('}') - 1);
    if (path.starts_with("vsi")) path = fmt::format("/{}", path);
  }
  std::error_code ignored;
  for (fs::path outer = path; outer.has_relative_path(); outer = outer.parent_path()) {
    if (fs::is_regular_file(outer, ignored)) return outer;
  }
  return "";
}

DatasetSurvey survey_dataset(const std::string& path, const OpenedDataset& input, int band,
                             const Progress& keep_going) {
  Surveyor surveyor(path, band, keep_going);
  surveyor.add_file(path);
  for (const std::string& file : input.files) surveyor.add_file(file);
  surveyor.visit(input.dataset.get(), input.gdal_path, true, 0);
  return std::move(surveyor.survey);
}

}  // namespace clino
