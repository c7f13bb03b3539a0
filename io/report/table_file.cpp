#include "io/report/table_file.hpp"

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/publish/layered_file.hpp"
#include "io/report/recognition.hpp"
#include "io/report/text_report.hpp"

namespace clino {
namespace {

const ReportFormat& format_of_table(const TableSpec& spec, std::string_view option,
                                    const Commit& commit) {
  if (!may_hold_layers(spec.path)) commit.inputs().refuse_to_destroy(spec.path, spec.path);
  const ReportFormat& format = report_format_for(spec.path, option);
  if (!spec.layer.empty() && !format.names_layers) {
    throw UsageError(
        fmt::format("{} has no layers to name; leave out --report-layer, or write a .gpkg.",
                    spec.path),
        "report-layer");
  }
  const bool holds_shapes =
      format.kind == ReportFormat::Kind::layer && format.shapes != ReportFormat::Shapes::none;
  if ((spec.own_shapes == TableSpec::OwnShapes::polygons && !holds_shapes) ||
      (format.kind == ReportFormat::Kind::json && option != "report")) {
    throw UsageError(
        fmt::format("--{} {} needs a format that holds shapes, such as .gpkg or .geojson.", option,
                    spec.path),
        option);
  }
  return format;
}

}  // namespace

TableFile::TableFile(const TableSpec& spec, std::string_view option, std::string_view product,
                     const Options& options, const Georeference& dem, Commit& commit,
                     Warnings& warnings)
    : format_(format_of_table(spec, option, commit)) {
  const std::string layer = spec.layer_name();
  const bool is_report = option == "report";
  const auto is_clinos = [&] {
    return is_clinos_report(Location(spec.path), format_, layer, product);
  };
  // A database may be an input and also receive the table, but the table must not replace a layer
  // that the job reads.
  const auto is_the_layer = [&](const std::string& one) {
    return lowercase(one) == lowercase(layer);
  };
  const auto is_replaced = [&](const ShapeSource& read) { return replaces_layer_of(spec, read); };
  if (format_.is_database && commit.inputs().contains(spec.path) &&
      std::ranges::any_of(layers_in(Location(spec.path)).tables, is_the_layer) &&
      (std::ranges::any_of(shapes_read_by(options), is_replaced) || !is_clinos())) {
    throw OutputError(
        fmt::format(
            "Writing the layer {} would destroy a part of {}, which is a file of the input; {}.",
            layer, spec.path, is_report ? "name another with --report-layer" : "name another file"),
        is_report ? "report-layer" : option, ErrorCode::output_is_input);
  }
  file_ = &commit.stage(
      {.path = spec.path,
       .overwrite = options.output.overwrite || (options.output.resume && is_clinos()),
       .driver = format_.driver,
       .layer = layer,
       .joins_layers = format_.is_database,
       .is_report = is_report});
  if (format_.kind == ReportFormat::Kind::layer)
    vector_.emplace(format_, spec, dem, warnings, options.progress);
}

void TableFile::write(const Table& table, Warnings& warnings, const Progress& keep_going) {
  if (!vector_) return write_text_report(*file_, table, format_.separator, keep_going);
  vector_->write(*file_, table, warnings, keep_going);
  // Close the features' file, because the table may be about to be added to it as a layer.
  vector_.reset();
}

}  // namespace clino
