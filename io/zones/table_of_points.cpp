#include "io/zones/table_of_points.hpp"

#include <cpl_csv.h>

#include <algorithm>

#include "core/text.hpp"
#include "gdal/quirks/quirks.hpp"
#include "gdal/session.hpp"
#include "geo/crs.hpp"
#include "io/input/text_dataset.hpp"
#include "io/text/column_names.hpp"
#include "io/text/numbers.hpp"
#include "io/text/text_grid.hpp"
#include "io/zones/layers.hpp"

namespace clino {
namespace {

using TextRow = std::vector<std::string>;

// The first row names the columns.
struct TextTable {
  std::string name;
  std::vector<TextRow> rows;
};

struct CoordinateColumns {
  std::size_t x;
  std::size_t y;
  bool degrees;
};

// Finds the coordinate columns. If a table has both lon/lat and x/y columns, longitude and latitude
// are preferred, because they imply a CRS.
std::optional<CoordinateColumns> coordinate_columns(const TextRow& header) {
  const auto best = [&](ColumnRole role, bool degrees) {
    std::optional<std::size_t> found;
    // A column called just "n" or "e" gives way to a later match: "n" is as often a count.
    const auto is_initial = [&](std::size_t k) {
      return is_one_of(lowercase(trimmed(header[k])), {"n", "e"});
    };
    for (std::size_t k = 0; k < header.size(); ++k) {
      const ColumnName name = read_column_name(header[k]);
      if (name.role == role && name.degrees == degrees && (!found || is_initial(*found))) found = k;
    }
    return found;
  };
  for (const bool degrees : {true, false}) {
    const auto x = best(x_column, degrees);
    const auto y = best(y_column, degrees);
    if (x && y) return CoordinateColumns{*x, *y, degrees};
  }
  return std::nullopt;
}

// Uses GDAL's CSV reader, which handles quoted fields and line breaks within them.
std::vector<TextRow> rows_of_csv(std::string text, char delimiter) {
  const std::string name = fmt::format("/vsimem/clino-{}.csv", fmt::ptr(&text));
  const VsiFile file(VSIFileFromMemBuffer(name.c_str(), reinterpret_cast<GByte*>(text.data()),
                                          text.size(), FALSE));
  if (!file || VSIUnlink(name.c_str()) != 0) throw std::bad_alloc();
  const std::string separator(1, delimiter);
  std::vector<TextRow> rows;
  while (char** fields = CSVReadParseLine3L(file.get(), 0, separator.c_str(), true, false,
                                            delimiter == ' ', true))
    rows.push_back(take_strings(fields));
  return rows;
}

std::optional<TextTable> table_in_text(const std::string& path) {
  const std::string text = with_valid_utf8(as_utf8(contents_of(name_for_gdal(path), {}), path));
  const Progress unasked;
  Lines lines(text, path, unasked);
  std::vector<std::string_view> fields;
  for (int k = 0; k < max_title_lines && lines.next(); ++k) {
    for (const char delimiter : std::string_view(";\t,| ")) {
      split(lines.text(), delimiter, fields);
      Lines ahead = lines;
      // A title line may also contain the words "east" and "north". So a space is not accepted as
      // the delimiter if this line or the next data line has another delimiter.
      if (delimiter == ' ' && lines.text().find_first_of(";\t,|") != std::string_view::npos)
        continue;
      if (delimiter == ' ' && ahead.next_data() &&
          ahead.text().find_first_of(";\t,|") != std::string_view::npos)
        continue;
      if (coordinate_columns({fields.begin(), fields.end()}))
        return TextTable{Path(path).stem(),
                         rows_of_csv(text.substr(lines.text().data() - text.data()), delimiter)};
    }
  }
  return std::nullopt;
}

std::optional<TextTable> table_in_sheet(OGRLayerH sheet) {
  TextTable table{text_of(OGR_L_GetName(sheet)), {fields_of(sheet)}};

  bool has_header = coordinate_columns(table.rows[0]).has_value();
  for (int number = 0; const Feature feature{OGR_L_GetNextFeature(sheet)}; ++number) {
    TextRow row(table.rows[0].size());
    for (int k = 0; k < std::ssize(row); ++k) row[k] = OGR_F_GetFieldAsString(feature.get(), k);
    if (!has_header && number > max_title_lines) break;
    if (!has_header) table.rows.clear();  // the previous row was a title
    has_header = has_header || coordinate_columns(row);
    table.rows.push_back(std::move(row));
  }
  return has_header ? std::optional(std::move(table)) : std::nullopt;
}

// Returns the decimal mark, judged from the first coordinate that parses with only one of '.' and
// ','. Throws InputError if a comma in x/y coordinates could mark either decimals or thousands.
char decimal_mark_of(const std::string& path, const TextTable& table,
                     const CoordinateColumns& columns) {
  std::string doubtful;
  for (const TextRow& row : table.rows) {
    for (const std::size_t k : {columns.x, columns.y}) {
      const std::string_view field = trimmed(row[k]);
      const bool with_comma = parse_number(field, ',').has_value();
      if (with_comma != parse_number(field, '.').has_value()) return with_comma ? ',' : '.';
      if (with_comma && contains(field, ",")) doubtful = field;
    }
  }
  if (doubtful.empty()) return '.';
  if (columns.degrees) return ',';
  throw InputError(fmt::format(
      "In {}, the comma in {} may mark decimals or thousands; save the file with decimal points.",
      path, shown(doubtful)));
}

void add_points(const std::string& path, TextTable table, GDALDatasetH dataset,
                const GdalLog& log) {
  const auto require = [&](bool done) {
    log.require<InputError>(done, fmt::format("Cannot hold {} in memory", path));
  };
  const auto is_blank = [](const std::string& field) { return trimmed(field).empty(); };
  TextRow header = table.rows.at(0);
  while (!header.empty() && is_blank(header.back())) header.pop_back();
  const std::optional<CoordinateColumns> columns = coordinate_columns(header);
  if (!columns) throw InputError(fmt::format("{} has a stray quote in its header.", path));
  table.rows.erase(table.rows.begin());
  std::erase_if(table.rows, [&](const TextRow& row) {
    return std::ranges::all_of(row, is_blank) ||
           (row.size() <= std::max(columns->x, columns->y) && row[0].starts_with('#'));
  });
  for (Index number = 1; TextRow& row : table.rows) {
    if (row.size() > header.size() &&
        !std::all_of(row.begin() + std::ssize(header), row.end(), is_blank)) {
      throw InputError(
          fmt::format("{}, point {}: there are {} values, but {} columns; put quotes round any "
                      "that holds the separator.",
                      path, number, row.size(), header.size()));
    }
    row.resize(header.size());
    ++number;
  }

  const Crs crs = columns->degrees ? parse_crs("EPSG:4326") : nullptr;
  OGRLayerH layer =
      GDALDatasetCreateLayer(dataset, table.name.c_str(), crs.get(), wkbPoint, nullptr);
  require(layer != nullptr);
  for (const std::string& name : header) {
    const std::unique_ptr<std::remove_pointer_t<OGRFieldDefnH>, Closer<OGR_Fld_Destroy>> field(
        OGR_Fld_Create(std::string(trimmed(name)).c_str(), OFTString));
    require(OGR_L_CreateField(layer, field.get(), FALSE) == OGRERR_NONE);
  }
  const char mark = decimal_mark_of(path, table, *columns);
  for (Index number = 1; const TextRow& row : table.rows) {
    const auto coordinate = [&](std::size_t k) {
      if (const auto value = parse_number(trimmed(row[k]), mark)) return *value;
      throw InputError(fmt::format("{}, point {}: its {} is {}, which is not a number.", path,
                                   number, trimmed(header[k]), shown(row[k])));
    };
    const Feature feature(OGR_F_Create(OGR_L_GetLayerDefn(layer)));
    for (int k = 0; k < std::ssize(row); ++k)
      OGR_F_SetFieldString(feature.get(), k, row[k].c_str());
    if (const MapPoint place{coordinate(columns->x), coordinate(columns->y)};
        !std::isnan(place.x + place.y)) {
      const Shape point(OGR_G_CreateGeometry(wkbPoint));
      OGR_G_SetPoint_2D(point.get(), 0, place.x, place.y);
      require(OGR_F_SetGeometry(feature.get(), point.get()) == OGRERR_NONE);
    }
    require(OGR_F_SetFID(feature.get(), number++) == OGRERR_NONE &&
            OGR_L_CreateFeature(layer, feature.get()) == OGRERR_NONE);
  }
}

}  // namespace

Dataset points_in_table(const std::string& path, GDALDatasetH opened) {
  std::vector<TextTable> tables;
  if (is_one_of(extension_of(path), {"csv", "tsv", "txt", "psv"})) {
    if (auto table = table_in_text(path)) tables.push_back(std::move(*table));
  } else if (opened != nullptr) {
    for (int k = 0; k < GDALDatasetGetLayerCount(opened); ++k) {
      if (auto table = table_in_sheet(GDALDatasetGetLayer(opened, k)))
        tables.push_back(std::move(*table));
    }
  }
  if (tables.empty()) return nullptr;
  const GdalLog log;
  // From GDAL 3.11, the in-memory raster driver also holds vector layers.

  Dataset points(
      GDALCreate(GDALGetDriverByName(memory_vector_driver), "", 0, 0, 0, GDT_Unknown, nullptr));
  log.require<InputError>(points != nullptr, fmt::format("Cannot hold {} in memory", path));
  for (TextTable& table : tables) add_points(path, std::move(table), points.get(), log);
  return points;
}

}  // namespace clino
