#include "io/polygons/polygon_file.hpp"

#include "clino/names.hpp"
#include "core/text.hpp"
#include "io/area.hpp"
#include "io/polygons/tracing.hpp"

namespace clino {
namespace {

Table table_of_patches(const std::vector<ClassPatch>& patches,
                       const std::vector<SlopeClass>& classes, bool has_names, AreaUnit unit) {
  const auto bound = [&classes](double SlopeClass::* which) {
    return [&classes, which](const ClassPatch& patch) {
      const double value = classes[patch.number - 1].*which;
      return std::isinf(value) ? NAN : value;
    };
  };
  Table table = table_of<ClassPatch>(
      patches, {{"class", true, &ClassPatch::number},
                {"from", false, bound(&SlopeClass::from)},
                {"to", false, bound(&SlopeClass::to)},
                {fmt::format("area_{}", name_of(unit)), false, [unit](const ClassPatch& patch) {
                   return patch.area_m2 / square_metres_in(unit);
                 }}});
  if (has_names) table.key = "name";
  table.name_of = [&](Index row) { return Table::Name{classes[patches[row].number - 1].name}; };
  return table;
}

TableSpec polygon_spec(const Questions& questions, const Dem& dem, bool has_names) {
  if (!dem.place.transform) {
    throw InputError(
        fmt::format("{} does not say where it lies, so its polygons would have no place.",
                    dem.name),
        "polygons");
  }
  return {.path = questions.polygons,
          .own_shapes = TableSpec::OwnShapes::polygons,
          .blank = [has_names, unit = questions.area_unit,
                    patches = std::vector<ClassPatch>{{.number = 1}},
                    classes = std::vector<SlopeClass>(1)](bool /*has_lines*/) {
            return table_of_patches(patches, classes, has_names, unit);
          }};
}

}  // namespace

PolygonFile::PolygonFile(const Options& options, const Dem& dem, bool has_named_classes,
                         Commit& commit, Warnings& warnings)
    : options_(options),
      dem_(dem),
      has_named_classes_(has_named_classes),
      runs_(has_named_classes ? 1 : 2),
      file_(polygon_spec(options.questions, dem, has_named_classes), "polygons", "", options,
            dem.place, commit, warnings) {}

PolygonCounts PolygonFile::write(const std::vector<SlopeClass>& classes, int threads,
                                 Warnings& warnings) {
  const Questions& questions = options_.questions;
  Patches patches =
      find_patches(runs_.take_in_order(), dem_,
                   {questions.min_area_m2.value_or(0), !has_named_classes_}, options_.progress);
  PatchTracer tracer(patches, place_of(dem_, cells_wanted(dem_)).transform.value(), threads,
                     options_.progress);
  Table table = table_of_patches(patches.all, classes, has_named_classes_, questions.area_unit);
  table.shape_of = [&](Index row) { return tracer.outline_of(row); };
  file_.write(table, warnings, options_.progress);
  return patches.counts;
}

}  // namespace clino
