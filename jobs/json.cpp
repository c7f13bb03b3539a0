#include <nlohmann/json.hpp>

#include "clino/compare.hpp"
#include "clino/names.hpp"
#include "clino/report.hpp"
#include "io/output/table.hpp"

namespace clino {
namespace {

// Serialises NaN and infinity as null.
using Json = nlohmann::ordered_json;

// Serialises the JSON. File names need not be valid UTF-8, so invalid bytes are replaced.
std::string dumped(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json json_of(const Statistics& statistics) {
  return {{"count", statistics.count},
          {"min", statistics.min},
          {"max", statistics.max},
          {"mean", statistics.mean},
          {"stddev", statistics.stddev}};
}

Json json_of(const std::vector<SlopeClass>& classes) {
  Json list = Json::array();
  for (const SlopeClass& one : classes) {
    list.push_back({{"from", one.from},
                    {"to", one.to},
                    {"cells", one.cells},
                    {"area_m2", one.area_m2},
                    {"percent", one.percent}});
    if (!one.name.empty()) list.back()["name"] = one.name;
    if (one.length_m) list.back()["length_m"] = *one.length_m;
  }
  return list;
}

Json json_of(const std::vector<Percentile>& percentiles) {
  Json json = Json::object();
  for (const Percentile& one : percentiles) json[name_of(one)] = one.value;
  return json;
}

// Units and resolution are reported once for the job, so zones omit them.
Json json_of(const std::vector<Measure>& measures, bool of_a_zone) {
  Json json = Json::object();
  for (const Measure& one : measures) {
    Json& own = json[one.name] = json_of(one.statistics);
    own["percentiles"] = json_of(one.percentiles);
    if (of_a_zone) continue;
    if (!one.percentiles.empty()) own["percentiles"]["resolution"] = one.resolution;
    own["units"] = one.unit;
  }
  return json;
}

Json json_of(const ZoneReport& zone) {
  Json json{{"zone", zone.is_number ? Json::parse(zone.zone) : Json(zone.zone)}};
  json.update(json_of(zone.statistics));
  json["area_m2"] = zone.area_m2;
  json["classes"] = json_of(zone.classes);
  json["share"] = zone.share;
  if (zone.length_m) json["length_m"] = *zone.length_m;
  if (!zone.percentiles.empty()) json["percentiles"] = json_of(zone.percentiles);
  if (!zone.measures.empty()) json["measures"] = json_of(zone.measures, true);
  return json;
}

Json json_of(const LineReport& line) {
  Json json{{"line", line.is_number ? Json::parse(line.line) : Json(line.line)},
            {"length_m", line.length_m},
            {"measured_m", line.measured_m},
            {"void_m", line.void_m},
            {"off_dem_m", line.off_dem_m},
            {"climb_m", line.climb_m},
            {"descent_m", line.descent_m},
            {"mean_grade", line.mean_grade},
            {"max_grade", line.max_grade},
            {"max_sustained_grade", line.max_sustained_grade},
            {"max_cross_slope", line.max_cross_slope},
            {"classes", Json::array()},
            {"gaps", Json::array()}};
  for (const SlopeClass& one : line.classes) {
    json["classes"].push_back({{"from", one.from},
                               {"to", one.to},
                               {"length_m", one.length_m.value_or(0)},
                               {"percent", one.percent}});
  }
  for (const LineGap& gap : line.gaps)
    json["gaps"].push_back({{"from_m", gap.from_m},
                            {"to_m", gap.to_m},
                            {"reason", gap.is_off_dem ? "off_dem" : "void"}});
  return json;
}

// There may be a hundred thousand rows, so each is serialised separately onto one line, and no JSON
// tree holds them all. `text` is an indented object.
template <class Row>
void append_rows(std::string& text, std::string_view key, const std::vector<Row>& rows) {
  if (rows.empty()) return;
  text.resize(text.size() - 2);
  text.append(",\n  \"").append(key).append("\": [");
  for (const Row& row : rows)
    text.append(&row == rows.data() ? "\n    " : ",\n    ").append(dumped(json_of(row), -1));
  text += "\n  ]\n}";
}

void add_distribution(Json& json, const Distribution& distribution) {
  json["histogram"] = {{"bin_width", distribution.bin_width},
                       {"counts", distribution.counts},
                       {"shares", distribution.shares}};
  for (const Bar& bar : distribution.bars) {
    json["histogram"]["bars"].push_back(
        {{"from", bar.from}, {"to", bar.to}, {"cells", bar.cells}, {"share", bar.share}});
  }
  Json& percentiles = json["percentiles"] = {{"resolution", distribution.resolution}};
  for (const auto& [percent, value] : distribution.percentiles) {
    percentiles[std::string("p").append(std::to_string(percent))] = value;
  }
}

}  // namespace

std::string to_json(const Comparison& comparison) {
  Json json{{"equal", comparison.equal()},
            {"max_difference", comparison.cells > 0 ? Json(comparison.max_difference) : Json()},
            {"cells_over", comparison.cells_over},
            {"nodata_mismatches", comparison.nodata_mismatches},
            {"cells", comparison.cells},
            {"tolerance", comparison.tolerance},
            {"worst", Json()},
            {"mismatches", comparison.mismatches}};
  if (const auto& cell = comparison.worst) {
    json["worst"] = {{"file", cell->file.empty() ? Json() : Json(cell->file)},
                     {"band", cell->band},
                     {"column", cell->column},
                     {"row", cell->row},
                     {"x", cell->x.value_or(NAN)},
                     {"y", cell->y.value_or(NAN)},
                     {"a", cell->a},
                     {"b", cell->b}};
  }
  return dumped(json, 2);
}

std::string to_json(const Report& report) {
  Json json{{"product", report.product},
            {"input", report.input},
            {"output", report.output.empty() ? Json() : Json(report.output)},
            {"width", report.width},
            {"height", report.height},
            {"units", report.unit},
            {"distance", name_of(report.distance)},
            {"height_unit", report.height_unit},
            {"height_unit_assumed", report.height_unit_is_assumed},
            {"north", report.north ? Json(name_of(*report.north)) : Json()},
            {"device", name_of(report.device)},
            {"device_name", report.device_name},
            {"threads", report.threads > 0 ? Json(report.threads) : Json()},
            {"seconds", report.seconds},
            {"warnings", report.warnings},
            {"statistics", json_of(report.statistics)}};
  if (const auto& over = report.over)
    json["over"] = {{"columns", over->columns}, {"rows", over->rows}};
  if (const auto& span = report.over_span)
    json["over"].update({{"width_m", span->x}, {"height_m", span->y}});
  if (const auto& check = report.check) {
    json["check"] = {{"passed", check->passed()},
                     {"max_difference", check->max_difference},
                     {"tolerance", CheckResult::tolerance},
                     {"nodata_mismatches", check->nodata_mismatches}};
  }
  if (const auto& tiles = report.tiles) {
    json["tiles"] = {{"written", tiles->written},
                     {"kept", tiles->kept},
                     {"failures", tiles->failures},
                     {"incomplete", tiles->incomplete}};
  }
  if (!report.classes.empty()) json["classes"] = json_of(report.classes);
  if (report.distribution) add_distribution(json, *report.distribution);
  if (!report.percentiles.empty()) {
    if (!report.distribution) json["percentiles"]["resolution"] = report.resolution;
    json["percentiles"].update(json_of(report.percentiles));
  }
  if (report.area_m2) json["area_m2"] = *report.area_m2;
  if (!report.measures.empty()) json["measures"] = json_of(report.measures, false);
  if (const auto& polygons = report.polygons) {
    json["polygons"] = {{"written", polygons->written},
                        {"area_m2", polygons->area_m2},
                        {"dropped", polygons->dropped},
                        {"dropped_area_m2", polygons->dropped_area_m2}};
  }
  for (const auto& [name, unit] : report.bands)
    json["bands"].push_back({{"name", name}, {"units", unit}});
  if (!report.lines.empty())
    json.update({{"step_m", report.step_m}, {"sustained_m", report.sustained_m}});
  if (!report.lines.empty() || !report.bands.empty()) json.erase("statistics");
  std::string text = dumped(json, 2);
  append_rows(text, "zones", report.zones);
  append_rows(text, "lines", report.lines);
  return text;
}

}  // namespace clino
