#include "io/input/text_dataset.hpp"

#include <cmath>
#include <filesystem>

#include "clino/errors.hpp"
#include "core/platform/pages.hpp"
#include "core/platform/path.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"
#include "geo/crs.hpp"
#include "io/text/text_grid.hpp"

namespace clino {
namespace {

bool exists(const std::string& path) {
  VSIStatBufL status;
  return VSIStatL(path.c_str(), &status) == 0;
}

std::optional<std::string> prj_beside(std::string path) {
  if (path.starts_with("/vsigzip/")) path = path.substr(9, path.size() - 12);
  for (const char* extension : {".prj", ".PRJ"}) {
    std::string prj = Path(path).replace_extension(extension);
    if (exists(prj)) return prj;
  }
  return std::nullopt;
}

// A .prj file holds either WKT or ArcInfo keywords. The keywords may also give units, which are
// applied to `grid`.
Crs read_prj(const std::string& prj, TextGrid& grid) {
  const std::string text = as_utf8(contents_of(prj, {}), prj);
  if (trimmed(text).empty()) return nullptr;
  CPLStringList lines(CSLTokenizeString2(text.c_str(), "\r\n", 0), TRUE);
  Crs crs(OSRNewSpatialReference(nullptr));
  if (const GdalLog suppressed; !crs || OSRImportFromESRI(crs.get(), lines.List()) != OGRERR_NONE) {
    crs = parse_crs(std::string(trimmed(text)));
  }
  if (!crs)
    throw InputError(fmt::format("{} holds no CRS that GDAL knows; mend or remove it.", prj));
  for (const std::string& line : strings_of(lines.List())) {
    const std::string words = lowercase(trimmed(line));
    if (words.starts_with("zunits") && !states_no_unit(words.substr(6))) {
      grid.height_unit = trimmed(words.substr(6));
    }
    if (words.starts_with("units") && trimmed(words.substr(5)) == "ds" && grid.transform) {
      for (double& seconds : *grid.transform) seconds /= 3600;
    }
  }
  return crs;
}

// Copies the CRS, unit and scale that GDAL keeps in an .aux.xml because the format cannot hold
// them.
bool copy_annotations(const std::string& path, GDALDatasetH to) {
  const GdalLog suppressed;
  const Dataset from = open_raster(path);
  if (!from) return true;
  GDALRasterBandH band = GDALGetRasterBand(from.get(), 1);
  OGRSpatialReferenceH crs = GDALGetSpatialRef(from.get());
  const std::string unit = text_of(GDALGetRasterUnitType(band));
  return (crs == nullptr || GDALSetSpatialRef(to, crs) == CE_None) &&
         (unit.empty() ||
          GDALSetRasterUnitType(GDALGetRasterBand(to, 1), unit.c_str()) == CE_None) &&
         GDALSetRasterScale(GDALGetRasterBand(to, 1), GDALGetRasterScale(band, nullptr)) ==
             CE_None &&
         GDALSetRasterOffset(GDALGetRasterBand(to, 1), GDALGetRasterOffset(band, nullptr)) ==
             CE_None;
}

}  // namespace

std::string contents_of(const std::string& path, const Progress& keep_going) {
  const GdalLog log;
  const VsiFile file(VSIFOpenExL(path.c_str(), "rb", TRUE));
  log.require<InputError>(file != nullptr, fmt::format("Cannot open {}", path));
  constexpr std::size_t step = std::size_t{1} << 20;
  std::string bytes;
  std::error_code not_local;
  if (const auto size = std::filesystem::file_size(path, not_local); !not_local)
    bytes.reserve(size + step);
  prefer_huge_pages(bytes.data(), bytes.capacity());
  for (std::size_t got = step; got == step;) {
    report(keep_going, 0);
    const std::size_t before = bytes.size();
    bytes.resize(before + step);
    got = VSIFReadL(&bytes[before], 1, step, file.get());
    bytes.resize(before + got);
  }
  const bool complete =
      VSIFSeekL(file.get(), 0, SEEK_END) == 0 && VSIFTellL(file.get()) == bytes.size();
  log.require<InputError>(complete, fmt::format("Cannot read {} to its end", path));
  return bytes;
}

bool is_text_driver(const std::string& driver) {
  return is_one_of(driver, {"AAIGrid", "GRASSASCIIGrid", "XYZ"});
}

OpenedDataset open_text_grid(const std::string& path, int threads, const Progress& keep_going) {
  const GdalLog log;
  const auto require = [&](bool done) {
    log.require<InputError>(done, fmt::format("Cannot hold {} in memory", path));
  };
  OpenedDataset opened{nullptr, path, {path}};
  const auto store = [&](Size size) {
    opened.dataset.reset(GDALCreate(GDALGetDriverByName("MEM"), "", static_cast<int>(size.width),
                                    static_cast<int>(size.height), 1, GDT_Float64, nullptr));
    void* const first =
        opened.dataset ? GDALGetInternalHandle(opened.dataset.get(), "MEMORY1") : nullptr;
    require(first != nullptr);
    prefer_huge_pages(first, size.cells() * sizeof(double));
    return std::span(static_cast<double*>(first), size.cells());
  };
  TextGrid grid = parse_text_grid(contents_of(path, keep_going), path, store, threads, keep_going);
  Crs crs;
  if (const auto prj = prj_beside(path)) {
    opened.files.push_back(*prj);
    crs = read_prj(*prj, grid);
  }

  GDALDatasetH dataset = opened.dataset.get();
  GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
  if (grid.transform) require(GDALSetGeoTransform(dataset, grid.transform->data()) == CE_None);
  if (grid.nodata) require(GDALSetRasterNoDataValue(band, *grid.nodata) == CE_None);
  if (crs) require(GDALSetSpatialRef(dataset, crs.get()) == CE_None);
  if (!grid.height_unit.empty()) {
    require(GDALSetRasterUnitType(band, grid.height_unit.c_str()) == CE_None);
  }
  if (grid.axes_in_degrees) {
    require(GDALSetMetadataItem(dataset, "x#units", "degrees_east", nullptr) == CE_None &&
            GDALSetMetadataItem(dataset, "y#units", "degrees_north", nullptr) == CE_None);
  }
  if (exists(path + ".aux.xml")) {
    opened.files.push_back(path + ".aux.xml");
    require(copy_annotations(path, dataset));
  }
  return opened;
}

void refuse_if_misread(GDALDatasetH by_gdal, const std::string& path, const Progress& keep_going) {
  std::vector<double> cells;
  const TextGrid grid =
      parse_text_grid(contents_of(path, keep_going), path, store_in(cells), 1, keep_going);
  GDALRasterBandH band = GDALGetRasterBand(by_gdal, 1);
  GeoTransform transform{};
  const bool south_up =
      GDALGetGeoTransform(by_gdal, transform.data()) == CE_None && transform[5] > 0;
  int has_nodata = 0;
  const double nodata = GDALGetRasterNoDataValue(band, &has_nodata);
  std::vector<double> theirs(grid.cells.size());
  bool same = grid.size == raster_size(by_gdal) &&
              read_cells(band, whole(grid.size), theirs.data(), GDT_Float64, grid.size.width);
  for (Index k = 0; same && k < grid.size.cells(); ++k) {
    const Index row = k / grid.size.width;
    const double ours = grid.cells[k];
    const double read =
        theirs[south_up ? k + (grid.size.height - 1 - 2 * row) * grid.size.width : k];
    const bool read_as_void = !std::isfinite(read) || (has_nodata != 0 && read == nodata);
    same = std::isnan(ours) || ours == grid.nodata ? read_as_void
                                                   : std::abs(read - ours) <= 1e-6 * std::abs(ours);
  }
  if (!same) {
    throw InputError(
        fmt::format("GDAL misreads {} inside a VRT; give that file to clino by itself.", path));
  }
}

}  // namespace clino
