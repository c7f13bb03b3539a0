// The table of all options. To add an option, give it a member in clino/options.hpp and a row here.
// Tests then require it in docs/usage.md and in Python's type stubs.

#include <cmath>

#include "clino/errors.hpp"
#include "jobs/options/option.hpp"

namespace clino {
namespace {

template <class T>
std::string choices_of(const T& value) {
  if constexpr (std::is_enum_v<T>) {
    return choices<T>();
  } else if constexpr (requires { value.has_value(); }) {
    return choices_of(typename T::value_type());
  } else {
    return "";
  }
}

template <class Member>
Field field_of(Member member, decltype(Field::set) own_parser = nullptr) {
  const Options defaults;
  using T = std::remove_cvref_t<decltype(member(defaults))>;
  const auto by_type = [](Options& all, const OptionValue& value) { value.into(Member()(all)); };
  return {.set = own_parser != nullptr ? own_parser : by_type,
          .text = [](const Options& all) { return value_text(Member()(all)); },
          .numbers = [](const Options& all) { return numbers_in(Member()(all)); },
          .choices = choices_of(member(defaults)),
          .is_switch = std::is_same_v<T, bool>,
          .repeats =
              std::is_same_v<T, std::vector<std::string>> || std::is_same_v<T, std::vector<Also>>};
}

#define FIELD(member, ...) \
  field_of([](auto& all) -> auto& { return all.member; } __VA_OPT__(, ) __VA_ARGS__)

constexpr Limits any_number{[](double x) { return std::isfinite(x); }, "a number"};
constexpr Limits above_zero{[](double x) { return std::isfinite(x) && x > 0; }, "a number above 0"};
constexpr Limits not_negative{[](double x) { return std::isfinite(x) && x >= 0; }, "0 or more"};
constexpr Limits not_zero{[](double x) { return std::isfinite(x) && x != 0; },
                          "a number other than 0"};
constexpr Limits up_to_90{[](double x) { return x >= 0 && x <= 90; }, "from 0 to 90"};
constexpr Limits thread_count{[](double x) { return x >= 1 && x <= 4096; }, "from 1 to 4096"};
constexpr Limits direction_count{[](double x) { return x >= 4 && x <= 64; }, "from 4 to 64"};
constexpr Limits percent{[](double x) { return x >= 0 && x <= 100; }, "from 0 to 100"};

// The default of --sustained is shown as it would be typed.
Field with_unit(Field field) {
  field.text = [](const Options& all) { return value_text(all.grade.sustained_m) + "m"; };
  return field;
}

std::vector<Option> rows() {
  using enum OptionGroup;
  using enum Scope;
  using enum Changes;
  // clang-format off
  return {
    {"units", "", "The result's unit",
     FIELD(stencil.units), product, arrays, cells},
    // "over" must come before "method" and "edges", because it restricts their values.
    {"over", "NxM|DISTANCE", "Measure over more cells than 3x3, such as 9x9, 30m or 100ft",
     FIELD(stencil.over), product, grid, cells},
    {"method", "", "Horn's formula uses eight neighbours, the other four",
     FIELD(stencil.method, set_method), product, arrays, cells},
    {"kind", "", "Curvature: total, along the slope or across it. Openness: positive or negative",
     FIELD(stencil.curvature), product, arrays, cells},
    {"north", "", "What azimuths are measured from; auto is true north for aspect on a grid over 5 degrees off",
     FIELD(stencil.north), product, grid, cells},
    {"azimuth", "DEGREES", "The sun's direction, clockwise from north",
     FIELD(stencil.light.azimuth), product, arrays, cells, any_number},
    {"altitude", "DEGREES", "The sun's angle above the horizon",
     FIELD(stencil.light.altitude), product, arrays, cells, up_to_90},
    {"exaggeration", "F", "Multiplies heights, for the hillshade alone",
     FIELD(stencil.light.exaggeration), product, arrays, cells, above_zero},
    {"multidirectional", "", "Four suns, from 225 to 360 degrees",
     FIELD(stencil.light.multidirectional), product, arrays, cells},
    {"radius", "DISTANCE", "How far to look for the horizon, such as 100m or 50cells; without a sun, 10cells by default",
     FIELD(stencil.horizon.radius), product, arrays, cells},
    {"directions", "N", "The number of directions to look in",
     FIELD(stencil.horizon.directions), product, arrays, cells, direction_count},
    {"flat", "DEGREES", "The steepest angle that counts as level",
     FIELD(stencil.horizon.flat), product, arrays, cells, up_to_90},
    {"time", "TIME", "Take the real sun at that time, such as 2027-06-21T12:00Z",
     FIELD(stencil.horizon.time), product, arrays, cells},
    {"date", "DATE", "The day, such as 2027-12-21",
     FIELD(stencil.horizon.date), product, arrays, cells},
    {"edges", "", "Beyond the edge: carry the ground on, mirror it, or leave the outermost ring empty",
     FIELD(stencil.edges, set_edges), product, arrays, cells},
    {"voids", "", "Beside nodata: use the valid neighbours, or give nodata",
     FIELD(stencil.voids), product, arrays, cells},

    {"distance", "", "On the ground or the map; auto is ground where the CRS distorts",
     FIELD(input.distance), input, grid},
    {"band", "N", "The band that holds the heights, from 1",
     FIELD(input.band), input, files, cells, above_zero},
    {"src-nodata", "V|none", "The input's nodata value, as it is stored; none keeps every value",
     FIELD(input.nodata, set_nodata), input, arrays},
    {"trust-heights", "", "Take fills such as -9999, and impossible ground, for heights",
     FIELD(input.trust_heights), input, grid},
    {"crs", "CRS", "Such as EPSG:32633; relabels, and does not reproject",
     FIELD(input.crs), input, grid, file},
    {"cell-size", "X[,Y]", "In the CRS's linear unit; in metres for lat/lon",
     FIELD(input.cell_size), input, grid, cells, above_zero},
    {"z-unit", "UNIT", "The heights' unit: m, cm, ft, us-ft...",
     FIELD(input.z_unit), input, grid},
    {"z-factor", "F", "Multiplies heights, on top of their scale and unit",
     FIELD(input.z_factor), input, grid, cells, not_zero},
    {"rgb", "", "How heights are packed in three Byte bands",
     FIELD(input.rgb), input, files},

    // A tile's record says which cells it holds, so a whole tile stays valid if the area changes.
    {"bbox", "XMIN,YMIN,XMAX,YMAX", "Only the cells that this box overlaps",
     FIELD(input.bbox), area, files, nothing, any_number},
    {"bbox-crs", "CRS", "The box's CRS, such as EPSG:4326; else it is in the DEM's",
     FIELD(input.bbox_crs), area, files, nothing},
    {"clip", "FILE", "Only the cells whose centres are in these polygons",
     FIELD(input.clip), area, grid, nothing},
    {"clip-layer", "NAME", "The layer of --clip, if it has several of polygons",
     FIELD(input.clip_layer), area, grid, nothing},

    {"lines", "FILE", "The lines to measure: GPX, or any vector format, in any CRS",
     FIELD(grade.lines), lines, Scope::grade, nothing},
    {"line-layer", "NAME", "The layer of --lines, if it has several",
     FIELD(grade.layer), lines, Scope::grade, nothing},
    {"line-field", "NAME", "The attribute that names a line; else name, or the feature ID",
     FIELD(grade.field), lines, Scope::grade, nothing},
    {"step", "DISTANCE", "The length of a segment, such as 10m or 25ft; else two cells",
     FIELD(grade.step_m, set_step), lines, Scope::grade, nothing, above_zero},
    {"sustained", "DISTANCE", "The length over which a grade counts as sustained",
     with_unit(FIELD(grade.sustained_m, set_sustained)), lines, Scope::grade, nothing, above_zero},
    {"segments", "FILE", "Write a row for each segment: .gpkg, .csv or another vector format",
     FIELD(grade.segments), lines, Scope::grade, nothing},
    {"length-unit", "", "In tables and reports; JSON stays in metres",
     FIELD(grade.length_unit), lines, Scope::grade, nothing},

    {"bands", "BAND,...", "Each is PRODUCT[:KIND][@DISTANCE], such as elevation, slope@30m or curvature:plan@90m",
     FIELD(output.bands, set_bands), output, stack, nothing},
    {"format", "NAME", "A GDAL driver, such as COG; else the extension decides",
     FIELD(output.format), output, rasters, file},
    {"co", "KEY=VALUE", "A creation option of the format",
     FIELD(output.creation_options), output, rasters, file},
    {"precision", "STEP", "Round to a power of two up to STEP, to compress better",
     FIELD(output.precision), output, rasters, cells, above_zero},
    {"type", "", "How cells are stored; a value that does not fit is an error",
     FIELD(output.type), output, rasters},
    {"scale", "STEP", "What a stored 1 stands for, such as 0.01 with Int16",
     FIELD(output.scale), output, rasters, cells, above_zero},
    {"nodata", "V", "The output's nodata value",
     FIELD(output.nodata), output, rasters},
    {"colors", "C1,C2,...", "For each class: a name, #rrggbb, or none for transparent",
     FIELD(output.colors, set_colors), output, files},
    {"also", "PRODUCT=FILE", "One more product from the same read",
     FIELD(output.also), output, rasters, nothing},
    {"resume", "", "In a folder of outputs, redo only the tiles that are out of date",
     FIELD(output.resume), output, rasters, nothing},
    {"preview", "FILE.png", "Draw the result as a map, or the profiles of lines",
     FIELD(output.preview), output, files, nothing},
    {"overwrite", "", "Replace existing outputs",
     FIELD(output.overwrite), output, files, nothing},

    // "classes" must come after "units", because the breaks are in those units.
    {"classes", "B1,B2,...|avalanche|compass", "Class breaks in the result's unit; a class is [from, to)",
     FIELD(questions.classes, set_classes), questions, arrays},
    {"where", "CONDITION", "Only the cells that meet it: \"slope<10\", aspect=135..225, \"elevation>=800\"",
     FIELD(questions.where), questions, arrays},
    {"measure", "NAME,...", "Statistics of other products too, or of elevation",
     FIELD(questions.measure, set_measure), questions, files, nothing},
    {"percentiles", "P1,P2,...", "Such as 50,90; overall and for each zone",
     FIELD(questions.percentiles), questions, files, nothing, percent},
    {"zones", "FILE", "Polygons, lines, points or a table of them, or an integer raster on the same grid",
     FIELD(questions.zones), questions, files, nothing},
    {"zone-layer", "NAME", "The layer of --zones, if it has several",
     FIELD(questions.zone_layer), questions, files, nothing},
    {"zone-field", "NAME", "The attribute that names a zone; else the feature ID",
     FIELD(questions.zone_field), questions, files, nothing},
    {"zones-only", "", "Leave the whole DEM's figures out of the JSON, to compute only near the zones",
     FIELD(questions.zones_only), questions, files, nothing},
    {"coverage", "", "A polygon's cells: by their centres, all that it overlaps, or weighted",
     FIELD(questions.coverage), questions, files, nothing},
    {"report", "FILE", "Write a row for each zone or line: .csv, .json, .gpkg or another vector format",
     FIELD(questions.report), questions, files, nothing},
    {"report-layer", "NAME", "The report's layer, in a format that has layers; else named as the file",
     FIELD(questions.report_layer), questions, files, nothing},
    {"polygons", "FILE", "Write each connected patch of each class but the first, such as steep.gpkg",
     FIELD(questions.polygons), questions, files, nothing},
    {"min-area", "AREA", "Leave smaller groups of touching patches out of --polygons, such as 500m2 or 0.25acre",
     FIELD(questions.min_area_m2, set_min_area), questions, files, nothing, not_negative},
    {"area-unit", "", "In tables and reports; JSON stays in square metres",
     FIELD(questions.area_unit), questions, files, nothing},

    {"device", "auto|cpu|cuda|cuda:N", "Where to compute; every device gives the same bits",
     FIELD(execution.device, set_device), run, arrays, nothing},
    {"threads", "N", "By default, as many as the cores that this process may use",
     FIELD(execution.threads), run, arrays, nothing, thread_count},
    {"memory", "SIZE", "The most to hold in memory, such as 500M",
     FIELD(execution.memory, set_memory), run, files, nothing, above_zero},
    {"config", "KEY=VALUE", "A GDAL setting for this job, such as AWS_NO_SIGN_REQUEST=YES",
     FIELD(execution.config), run, files, nothing},
    {"check", "", "Compare every cell with the float64 reference",
     FIELD(check), run, arrays, nothing},
  };
  // clang-format on
}

#undef FIELD

}  // namespace

std::span<const Option> option_table() {
  // Never destroyed, because other threads may still use the table at exit.
  static const auto* const table = new std::vector<Option>(rows());
  return *table;
}

}  // namespace clino
