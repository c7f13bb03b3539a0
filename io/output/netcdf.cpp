#include "io/output/netcdf.hpp"

#include "core/progress.hpp"
#include "core/text.hpp"
#include "io/output/multidimensional.hpp"

namespace clino {
namespace {

// Copies a band in strips.
bool copy_rows(GDALRasterBandH band, GDALMDArrayH array, Size size, bool is_bottom_up,
               const Progress& keep_going) {
  const MdType type(GDALExtendedDataTypeCreate(GDT_Float32));
  const Index strip = block_size(band).height;
  std::vector<float> cells(size.width * strip);
  for (Index top = 0; top < size.height; top += strip) {
    report(keep_going, 1);
    const Index rows = std::min(strip, size.height - top);
    float* const first = cells.data() + (is_bottom_up ? (rows - 1) * size.width : 0);
    const std::array start{static_cast<GUInt64>(is_bottom_up ? size.height - top - rows : top),
                           GUInt64{0}};
    const std::array count{static_cast<std::size_t>(rows), static_cast<std::size_t>(size.width)};
    if (!read_cells(band, {0, top, size.width, rows}, first, GDT_Float32,
                    is_bottom_up ? -size.width : size.width) ||
        GDALFlushRasterCache(band) != CE_None ||
        GDALMDArrayWrite(array, start.data(), count.data(), nullptr, nullptr, type.get(),
                         cells.data(), nullptr, 0) == 0)
      return false;
  }
  return true;
}

}  // namespace

void add_netcdf_variables(const Path& file, GDALDatasetH stack, const CreationOptions& options,
                          double nodata, const std::string& failure, const Progress& keep_going) {
  const auto option = [&](const char* key) {
    const auto found = options.find(key);
    return found != options.end() ? found->second : "";
  };
  std::vector<std::string> compression;
  for (const char* key : {"COMPRESS", "ZLEVEL"}) {
    if (!option(key).empty()) compression.push_back(fmt::format("{}={}", key, option(key)));
  }
  const auto name_of_band = [&](int number) {
    return text_of(GDALGetDescription(GDALGetRasterBand(stack, number)));
  };
  const GdalLog log;
  {
    const MdGroup root = open_for_update(file);
    const MdArray first(
        root ? GDALGroupOpenMDArray(root.get(), variable_name_of(name_of_band(1)).c_str(), nullptr)
             : nullptr);
    log.require<OutputError>(first != nullptr, failure);
    const MdAttribute mapping(GDALMDArrayGetAttribute(first.get(), "grid_mapping"));
    const MdType type(GDALMDArrayGetDataType(first.get()));
    std::size_t rank = 0;
    const auto release = [&](GDALDimensionH* all) { GDALReleaseDimensions(all, rank); };
    const std::unique_ptr<GDALDimensionH, decltype(release)> dimensions(
        GDALMDArrayGetDimensions(first.get(), &rank), release);
    for (int number = 2; number <= GDALGetRasterCount(stack); ++number) {
      GDALRasterBandH band = GDALGetRasterBand(stack, number);
      const MdArray array(
          GDALGroupCreateMDArray(root.get(), variable_name_of(name_of_band(number)).c_str(), rank,
                                 dimensions.get(), type.get(), list_of(compression).List()));
      log.require<OutputError>(
          array && GDALMDArraySetNoDataValueAsDouble(array.get(), nodata) != 0 &&
              add_attributes(
                  array.get(),
                  {{"long_name", name_of_band(number)},
                   {"units", text_of(GDALGetRasterUnitType(band))},
                   {"grid_mapping",
                    mapping ? text_of(GDALAttributeReadAsString(mapping.get())) : ""}}) &&
              add_attributes(array.get(), metadata_of(band)) &&
              copy_rows(band, array.get(), raster_size(stack),
                        CPLTestBool(option("WRITE_BOTTOMUP").c_str()) != 0, keep_going),
          failure);
    }
  }
  log.require_no_failure<OutputError>(failure);
}

}  // namespace clino
