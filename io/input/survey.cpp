#include "io/input/survey.hpp"

#include <set>

#include "clino/errors.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "geo/matrix.hpp"
#include "io/input/cf_file.hpp"
#include "io/input/subdataset.hpp"
#include "io/input/text_dataset.hpp"
#include "io/input/truncation.hpp"
#include "io/input/vrt_sources.hpp"

namespace clino {
namespace {

// The metadata of one dataset, including whatever it inherits from its sources.
struct DatasetMetadata {
  DatasetPlacement placement;
  std::optional<GeoTransform> gdal_transform;
  std::string gdal_crs;               // GDAL's CRS, only if it differs from the placement's
  std::optional<double> axis_metres;  // set if there are coordinate variables; 1 for degrees
  std::vector<StatedUnit> units;
  std::optional<bool> downward;
  VoidRules voids;
  double scale = 1;
  double offset = 0;
  bool gdal_overlooks_scale = false;  // and the offset
  std::vector<DeflateSource> deflate_sources;
};

class Surveyor {
 public:
  Surveyor(const std::string& path, const OpenOptions& how)
      : path_(path),
        options_(how.options),

        keep_going_(how.keep_going),
        already_surveyed_(how.already_surveyed) {}

  DatasetMetadata visit(GDALDatasetH dataset, const std::string& name, int band, int depth) {
    const auto files = take_strings(GDALGetFileList(dataset));
    add_file(name);
    for (const std::string& file : files) add_file(file);
    if (GDALGetRasterCount(dataset) == 0) return {};

    band = std::min(band, GDALGetRasterCount(dataset));
    const std::string driver = driver_of(dataset);
    if (driver != "VRT") refuse_if_truncated(dataset, files);
    DatasetMetadata said = read_own_metadata(dataset, depth == 0 ? path_ : name, band);
    if (driver == "VRT") {
      add_sources(dataset, band, depth, said);
    } else if (depth > 0) {
      if (is_text_driver(driver)) refuse_if_misread(dataset, name, keep_going_);
      if (!survey.block) survey.block = block_size(GDALGetRasterBand(dataset, 1));
    }
    if (is_deflate_tiff(dataset) && (depth > 0 || GDALGetRasterCount(dataset) > 1) &&
        !file_on_disk(name).empty()) {
      said.deflate_sources.push_back(
          {name, raster_size(dataset), options_.rgb ? 0 : band, GeoTransform{0, 1, 0, 0, 0, 1}});
    }
    return said;
  }

  void add_file(const std::string& name) {
    const std::string file = file_on_disk(name);
    if (const std::string remote = remote_file_in(name);
        !remote.empty() && listed_.insert(remote).second)
      survey.files.push_back({remote});
    if (!file.empty() && listed_.insert(file).second) survey.files.push_back(input_file(file));
  }

  DatasetSurvey survey;

 private:
  DatasetMetadata read_own_metadata(GDALDatasetH dataset, const std::string& name,
                                    int number) const {
    GDALRasterBandH band = GDALGetRasterBand(dataset, number);
    const std::optional<CfVariable> variable = cf_variable_of(dataset, name);
    const Attributes attributes = variable ? variable->attributes : Attributes(metadata_of(band));
    DatasetMetadata said{.placement = placement_by_gdal(dataset),
                         .scale = GDALGetRasterScale(band, nullptr),
                         .offset = GDALGetRasterOffset(band, nullptr)};
    said.gdal_transform = said.placement.place.transform;

    if (already_surveyed_ && !variable) return said;

    std::string unit = text_of(GDALGetRasterUnitType(band));
    if (trimmed(unit).empty())
      unit = attributes.text({"units", "unit", "elevation_unit_name", "vertical_units"});
    const Crs mapped =
        variable ? parse_crs(variable->mapping.text({"crs_wkt", "spatial_ref"})) : nullptr;
    OGRSpatialReferenceH crs = mapped ? mapped.get() : crs_of(dataset);
    if (const StatedUnit stated = stated_unit(unit, crs); !stated.empty()) said.units = {stated};
    said.downward = downward_in(attributes);
    if (!said.downward && vertical_unit(crs)) said.downward = points_down(crs);
    if (!variable) return said;

    said.placement = placement_by_axes(dataset, *variable, options_);
    said.axis_metres = unit_of(variable->columns).metres.value_or(1);
    if (said.placement.has_crs && crs_of(dataset) != nullptr) {
      const std::string theirs = horizontal_wkt(crs_of(dataset));
      if (theirs != said.placement.place.crs) said.gdal_crs = theirs;
    }
    const GDALDataType type = GDALGetRasterDataType(band);
    said.voids = void_rules_in(
        attributes, GDALDataTypeIsInteger(type) != 0 ? GDALGetDataTypeSizeBits(type) : 0);
    if (const auto scale = attributes.number("scale_factor");
        scale && *scale != 1 && said.scale == 1) {
      said.scale = *scale;
      said.offset = attributes.number("add_offset").value_or(0);
      said.gdal_overlooks_scale = true;
    }
    return said;
  }

  // Surveys one source of a VRT. Returns nullopt if the source is skipped or does not open. That is
  // not an error here: not every file of a VRT is a raster, and a bad source fails when it is read.
  std::optional<DatasetMetadata> read_source_metadata(const VrtInput& input, int depth) {
    constexpr int deepest = 32;
    if (depth > deepest) throw InputError(fmt::format("{} is a VRT that refers to itself.", path_));
    add_file(input.name);
    // One remote source stands for the rest: opening thousands would take minutes.
    if (survey.block && file_on_disk(input.name).empty()) return std::nullopt;
    const auto key = std::pair(input.name, input.band);
    if (const auto seen = seen_.find(key); seen != seen_.end()) return seen->second;
    report(keep_going_, 0);
    const GdalLog suppressed;
    const Dataset source = open_raster(input.name);
    if (!source) return std::nullopt;
    return seen_[key] = visit(source.get(), input.name, input.band, depth);
  }

  void add_sources(GDALDatasetH vrt, int band, int depth, DatasetMetadata& said) {
    const VrtContents contents = contents_of_vrt(vrt, band);
    const DatasetMetadata own = said;
    const bool sets_block = !survey.block;
    bool first = true;
    for (const VrtInput& input : contents.inputs) {
      const std::optional<DatasetMetadata> source = read_source_metadata(input, depth + 1);
      if (!source || !input.has_heights) continue;
      if (input.by_nearest_neighbour && !options_.trust_heights) {
        throw InputError(
            fmt::format(
                "{} resamples {} by nearest neighbour, which leaves steps that show as stripes; "
                "give "
                "clino "
                "the sources themselves, make it with -r bilinear, or give --trust-heights.",
                path_, input.name),
            "trust-heights");
      }
      for (DeflateSource one : source->deflate_sources) {
        one.to_input = one.to_input && input.to_vrt
                           ? std::optional(through(*input.to_vrt, *one.to_input))
                           : std::nullopt;
        said.deflate_sources.push_back(std::move(one));
      }
      inherit_placement(vrt, input, *source, first, said);
      if (first && !source->gdal_crs.empty() && crs_of(vrt) != nullptr &&
          same_crs(horizontal_wkt(crs_of(vrt)), source->gdal_crs)) {  // a copied misreading
        said.gdal_crs = source->gdal_crs;
        said.placement.place.crs = source->placement.place.crs;
        said.placement.has_crs = true;
      }
      if (!contents.changes_values) inherit_value_metadata(own, *source, first, said);
      first = false;
    }
    // GDAL warps a block at a time, and keeps its source's blocks in its cache.
    if (sets_block && contents.warps) survey.block = block_size(GDALGetRasterBand(vrt, band));
  }

  // Reconciles a VRT's placement with that of one source. If the VRT copied this GDAL version's
  // misreading of the source's axes, it gets the same correction as the source. If it copied
  // another version's misreading, it is refused, since that version may have read the cells in
  // another order. If its author gave it a different placement, that placement is trusted.
  void inherit_placement(GDALDatasetH vrt, const VrtInput& input, const DatasetMetadata& source,
                         bool first, DatasetMetadata& said) const {
    const Georeference& stated = source.placement.place;
    const bool lacks_crs = stated.crs.empty() && stated.axis_metres.value_or(1) != 1;
    const DatasetPlacement theirs = lacks_crs && source.axis_metres && input.to_vrt
                                        ? converted_to_crs_unit(crs_of(vrt), source.placement)
                                        : source.placement;
    Georeference& place = said.placement.place;
    const GeoTransform to_source =
        inverse_of(input.to_vrt.value_or(GeoTransform{0, 1, 0, 0, 0, 1}));
    const GeoTransform copied =
        through(source.gdal_transform.value_or(GeoTransform{0, 1, 0, 0, 0, 1}), to_source);
    const bool was_copied = !said.gdal_transform || !input.to_vrt ||
                            same_grid(copied, *said.gdal_transform, place.size);
    const auto refuse = [&] {
      throw InputError(fmt::format(
          "GDAL misplaces the cells of {} inside {}; give clino the sources themselves.",
          input.name, path_));
    };
    if (!was_copied) {
      if (source.axis_metres && theirs.place.transform &&
          is_misreading(through(*said.gdal_transform, *input.to_vrt), *theirs.place.transform,
                        theirs.place.size, *source.axis_metres))
        refuse();
      return;
    }
    if (first) {
      place.crs = theirs.place.crs;
      place.axis_metres = theirs.place.axis_metres;
      place.axes_in_degrees |= theirs.place.axes_in_degrees;
    }
    if (!theirs.corrected && !said.placement.corrected) return;

    const auto right = theirs.place.transform
                           ? std::optional(through(*theirs.place.transform, to_source))
                           : std::nullopt;
    const bool agrees = first || (said.placement.corrected && right && place.transform &&
                                  same_grid(*right, *place.transform, place.size));
    if (!input.to_vrt || !agrees) refuse();
    place.transform = right;
    said.placement.corrected = true;
    said.placement.uneven = theirs.uneven;
  }

  // Inherits from a source the units, direction, void rules and scale that the VRT does not state.
  void inherit_value_metadata(const DatasetMetadata& own, const DatasetMetadata& source, bool first,
                              DatasetMetadata& said) const {
    for (const StatedUnit& unit : source.units) {
      if (own.units.empty() && std::ranges::count(said.units, unit) == 0)
        said.units.push_back(unit);
    }
    if (!own.downward) {
      if (!first && said.downward.value_or(false) != source.downward.value_or(false)) {
        throw InputError(
            fmt::format("{} mixes sources of heights and of depths; convert them to one.", path_));
      }
      said.downward = source.downward;
    }
    if (first) said.voids = source.voids;
    if (said.voids != source.voids) said.voids = {};
    // A VRT that copies packed heights and states no scale has merely lost the scale, so it
    // inherits the source's. If the user gives a --z-factor, that is taken to replace the lost
    // scale.
    if (own.scale != 1 || own.offset != 0 || (options_.z_factor && !source.gdal_overlooks_scale))
      return;
    if (first) {
      said.scale = source.scale;
      said.offset = source.offset;
      said.gdal_overlooks_scale = source.scale != 1 || source.offset != 0;
    } else if (source.scale != said.scale || source.offset != said.offset) {
      throw InputError(
          fmt::format("{} mixes sources with different band scales or offsets; give clino the "
                      "sources themselves.",
                      path_));
    }
  }

  const std::string& path_;
  const InputOptions& options_;

  const Progress& keep_going_;
  bool already_surveyed_;
  std::set<std::string> listed_;
  std::map<std::pair<std::string, int>, DatasetMetadata> seen_;
};

}  // namespace

StatedUnit stated_unit(const std::string& of_band, OGRSpatialReferenceH crs) {
  StatedUnit unit{states_no_unit(of_band) ? "" : std::string(trimmed(of_band))};
  if (const auto vertical = vertical_unit(crs)) {
    unit.vertical_metres = vertical->metres;
    unit.vertical_name = vertical->name;
  }
  return unit;
}

DatasetSurvey survey_dataset(const std::string& path, const OpenedDataset& input, int band,
                             const OpenOptions& how) {
  Surveyor surveyor(path, how);
  surveyor.add_file(path);
  for (const std::string& file : input.files) surveyor.add_file(file);
  DatasetMetadata said = surveyor.visit(input.dataset.get(), input.gdal_path, band, 0);

  DatasetSurvey survey = std::move(surveyor.survey);
  survey.placement = std::move(said.placement);
  survey.units = std::move(said.units);
  survey.downward = said.downward.value_or(false);
  survey.voids = std::move(said.voids);
  if (said.gdal_overlooks_scale) survey.scale = said.scale;
  survey.offset = said.offset;
  survey.to_verify = std::move(said.deflate_sources);
  return survey;
}

}  // namespace clino
