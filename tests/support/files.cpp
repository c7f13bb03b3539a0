#include "tests/support/files.hpp"

#include <gdal_utils.h>

#include <cmath>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/platform/file_system.hpp"
#include "geo/crs.hpp"
#include "tests/support/compute.hpp"
#include "tests/support/terrain.hpp"

namespace clino::testing {
namespace {

namespace fs = std::filesystem;

void must(bool succeeded) {
  if (!succeeded)
    throw std::runtime_error(std::string("setting up failed: ") + CPLGetLastErrorMsg());
}

}  // namespace

Path source_dir() {
  const char* moved = std::getenv("CLINO_SOURCE_DIR");
  return moved != nullptr ? moved : CLINO_SOURCE_DIR;
}

Folder::Folder() {
  std::error_code error;
  path_ = make_temporary_folder(error);
  must(!error);
  register_drivers();
}

Folder::~Folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::set<std::string> Folder::names() const {
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(path_))
    names.insert(Path(entry.path()).filename());
  return names;
}

void write_band(GDALRasterBandH band, const Raster<double>& cells) {
  const auto width = static_cast<int>(cells.size.width);
  const auto height = static_cast<int>(cells.size.height);
  must(GDALRasterIO(band, GF_Write, 0, 0, width, height, const_cast<double*>(cells.cells.data()),
                    width, height, GDT_Float64, 0, 0) == CE_None);
}

std::string write_dem(const std::string& path, const Raster<double>& heights, const DemFile& file) {
  const Dataset dataset(GDALCreate(
      GDALGetDriverByName(file.driver.c_str()), path.c_str(), static_cast<int>(heights.size.width),
      static_cast<int>(heights.size.height), file.bands, file.type, list_of(file.options).List()));
  must(dataset != nullptr);
  GDALRasterBandH band = GDALGetRasterBand(dataset.get(), 1);
  if (auto transform = file.transform)
    must(GDALSetGeoTransform(dataset.get(), transform->data()) == CE_None);
  if (!file.crs.empty()) {
    const Crs crs = parse_crs(file.crs);
    must(crs && GDALSetSpatialRef(dataset.get(), crs.get()) == CE_None);
  }
  if (file.nodata) must(GDALSetRasterNoDataValue(band, *file.nodata) == CE_None);
  if (!file.unit.empty()) must(GDALSetRasterUnitType(band, file.unit.c_str()) == CE_None);
  if (!heights.cells.empty()) write_band(band, heights);
  if (file.finish) file.finish(dataset.get());
  return path;
}

std::string write_text(const std::string& path, std::string_view bytes) {
  const VsiFile file(VSIFOpenL(path.c_str(), "wb"));
  must(file && VSIFWriteL(bytes.data(), 1, bytes.size(), file.get()) == bytes.size());
  return path;
}

std::string translate(const std::string& from, const std::string& to,
                      const std::vector<std::string>& flags) {
  const std::unique_ptr<GDALTranslateOptions, Closer<GDALTranslateOptionsFree>> options(
      GDALTranslateOptionsNew(list_of(flags).List(), nullptr));
  const Dataset source = open_file(from);
  must(Dataset(GDALTranslate(to.c_str(), source.get(), options.get(), nullptr)) != nullptr);
  return to;
}

std::string build_vrt(const std::string& path, const std::vector<std::string>& sources) {
  must(Dataset(GDALBuildVRT(path.c_str(), static_cast<int>(sources.size()), nullptr,
                            list_of(sources).List(), nullptr, nullptr)) != nullptr);
  return path;
}

Raster<double> hillside(Size size, double metres) {
  const double rise = 10 * tangent_of(30) / metres;
  return tabulate<double>(size,
                          [=](double x, double y) { return 100 + rise * (0.6 * x + 0.8 * y); });
}

Raster<double> rough_ground(Size size) {
  Raster<float> ground = terrain(size);
  punch_voids(ground.view(), 0.03, 6, NAN, 1);
  return tabulate<double>(size, [&](Index x, Index y) { return ground.at(x, y); });
}

Dataset open_file(const std::string& path) {
  register_drivers();
  Dataset dataset = open_raster(path);
  must(dataset != nullptr);
  return dataset;
}

std::string read_bytes(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

Raster<float> read_band(GDALRasterBandH band) {
  Raster<float> raster({GDALGetRasterBandXSize(band), GDALGetRasterBandYSize(band)});
  must(read_cells(band, whole(raster.size), raster.cells.data(), GDT_Float32, raster.size.width));
  int has_nodata = 0;
  const auto nodata = static_cast<float>(GDALGetRasterNoDataValue(band, &has_nodata));
  if (has_nodata != 0)
    std::replace(raster.cells.begin(), raster.cells.end(), nodata, not_a_number<float>);
  return raster;
}

Raster<float> read_raster(const std::string& path) {
  return read_band(GDALGetRasterBand(open_file(path).get(), 1));
}

Slope slope_of(const std::string& input, Options options) {
  const Folder folder;
  options.check = true;
  const Report report = slope_file(input, folder / "slope.tif", options);
  const CheckResult check = report.check.value_or(CheckResult{.max_difference = 90});
  EXPECT_TRUE(check.passed()) << check.max_difference << " at " << check.column << ", "
                              << check.row;
  if (options.execution.device != Device::automatic) {
    EXPECT_EQ(report.device, options.execution.device);
  }
  return {report, read_raster(folder / "slope.tif")};
}

std::string refusal_of(const std::string& input, const Options& options) {
  const Folder folder;
  try {
    slope_file(input, folder / "slope.tif", options);
  } catch (const Error& error) {
    EXPECT_THAT(folder.names(), ::testing::IsEmpty());
    return error.what();
  }
  ADD_FAILURE() << input << " was not refused";
  return "";
}

}  // namespace clino::testing
