#include "io/input/cf_file.hpp"

#include <fmt/ranges.h>

#include <cstring>
#include <span>
#include <utility>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "geo/cf/grid_mapping.hpp"
#include "io/input/subdataset.hpp"

namespace clino {
namespace {

using MdGroup = std::unique_ptr<GDALGroupHS, Closer<GDALGroupRelease>>;
using MdArray = std::unique_ptr<GDALMDArrayHS, Closer<GDALMDArrayRelease>>;
using MdType = std::unique_ptr<GDALExtendedDataTypeHS, Closer<GDALExtendedDataTypeRelease>>;

// A file opened with the multidimensional API. `root` is null if the file does not open.
struct MdFile {
  explicit MdFile(const std::string& path)
      : dataset(GDALOpenEx(path.c_str(), GDAL_OF_MULTIDIM_RASTER, nullptr, nullptr, nullptr)),
        root(dataset ? GDALDatasetGetRootGroup(dataset.get()) : nullptr) {}

  [[nodiscard]] MdArray array(const std::string& full_name) const {
    return MdArray(root ? GDALGroupOpenMDArrayFromFullname(root.get(), full_name.c_str(), nullptr)
                        : nullptr);
  }

  Dataset dataset;
  MdGroup root;
};

std::string value_of(GDALAttributeH attribute) {
  const MdType type(GDALAttributeGetDataType(attribute));
  if (GDALExtendedDataTypeGetClass(type.get()) != GEDTC_NUMERIC)
    return text_of(GDALAttributeReadAsString(attribute));
  std::size_t count = 0;
  const std::unique_ptr<double, Closer<VSIFree>> numbers(
      GDALAttributeReadAsDoubleArray(attribute, &count));
  if (!numbers) return "";
  const std::span<double> all(numbers.get(), count);
  // Keep a decimal point in floating-point valid_* attributes. Their type tells whether the valid
  // range is in packed or unpacked values.
  const bool with_points =
      GDALDataTypeIsFloating(GDALExtendedDataTypeGetNumericDataType(type.get())) != 0 &&
      text_of(GDALAttributeGetName(attribute)).starts_with("valid_");
  return with_points ? fmt::format("{:#}", fmt::join(all, " "))
                     : fmt::format("{}", fmt::join(all, " "));
}

std::map<std::string, std::string> attributes_of(GDALMDArrayH array) {
  std::map<std::string, std::string> items;
  if (array == nullptr) return items;
  std::size_t count = 0;
  GDALAttributeH* all = GDALMDArrayGetAttributes(array, &count, list_of({"SHOW_ALL=YES"}).List());
  for (std::size_t k = 0; k < count; ++k) items[GDALAttributeGetName(all[k])] = value_of(all[k]);
  GDALReleaseAttributes(all, count);

  // Some drivers remove the scale, offset and unit from the attribute list, so restore them.
  int has_scale = 0;
  const double scale = GDALMDArrayGetScale(array, &has_scale);
  if (has_scale != 0) items.emplace("scale_factor", shortest(scale));
  const double offset = GDALMDArrayGetOffset(array, &has_scale);
  if (has_scale != 0) items.emplace("add_offset", shortest(offset));
  if (const std::string unit = text_of(GDALMDArrayGetUnit(array)); !unit.empty())
    items.emplace("units", unit);
  return items;
}

struct MdDimension {
  std::string name;
  Index length;
  MdArray coordinates;  // may be null
  std::string type;     // GDAL's dimension type, such as HORIZONTAL_X
};

std::vector<MdDimension> dimensions_of(GDALMDArrayH array) {
  std::size_t count = 0;
  GDALDimensionH* all = GDALMDArrayGetDimensions(array, &count);
  std::vector<MdDimension> dimensions(count);
  for (std::size_t k = 0; k < count; ++k) {
    dimensions[k] = {GDALDimensionGetName(all[k]), static_cast<Index>(GDALDimensionGetSize(all[k])),
                     MdArray(GDALDimensionGetIndexingVariable(all[k])),
                     text_of(GDALDimensionGetType(all[k]))};
  }
  GDALReleaseDimensions(all, count);
  return dimensions;
}

// Reads the unpacked values along one dimension of a 1-D or 2-D array, at index 0 of any other
// dimension.
std::vector<double> line_of(GDALMDArrayH array, std::size_t dimension, Index length,
                            const std::string& file) {
  const Attributes attributes(attributes_of(array));
  const std::array<GUInt64, 2> start{};
  std::array<std::size_t, 2> counts{1, 1};
  counts.at(dimension) = length;
  std::vector<double> values(length);
  const MdType type(GDALExtendedDataTypeCreate(GDT_Float64));
  const GdalLog log;
  log.require<InputError>(
      GDALMDArrayRead(array, start.data(), counts.data(), nullptr, nullptr, type.get(),
                      values.data(), nullptr, 0) != 0,
      fmt::format("Cannot read the coordinates of {}, which is truncated or damaged", file));
  const double scale = attributes.number("scale_factor").value_or(1);
  const double offset = attributes.number("add_offset").value_or(0);
  for (double& value : values) value = value * scale + offset;
  return values;
}

void list_arrays(GDALGroupH group, const std::string& path, std::vector<std::string>& names) {
  for (const std::string& name : take_strings(GDALGroupGetMDArrayNames(group, nullptr)))
    names.push_back(path + name);
  for (const std::string& name : take_strings(GDALGroupGetGroupNames(group, nullptr))) {
    const MdGroup inner(GDALGroupOpenGroup(group, name.c_str(), nullptr));
    if (inner && names.size() < 10'000) list_arrays(inner.get(), path + name + "/", names);
  }
}

// Whether this is a Zarr driver with the DIM_X open option. Such a driver presents x as columns and
// y as rows, whatever their stored order.
bool orders_by_type(GDALDatasetH dataset) {
  const char* options =
      GDALGetMetadataItem(GDALGetDatasetDriver(dataset), GDAL_DMD_OPENOPTIONLIST, nullptr);
  return driver_of(dataset) == "Zarr" && contains(text_of(options), "DIM_X");
}

// The indexes of the dimensions that are the dataset's rows and columns. These are usually the last
// two whose lengths match the raster's size.
std::optional<std::pair<std::size_t, std::size_t>> shown_dimensions(
    const std::vector<MdDimension>& all, GDALDatasetH dataset) {
  const Size size = raster_size(dataset);
  if (all.size() >= 2 && orders_by_type(dataset)) {
    std::size_t rows = all.size() - 2;
    std::size_t columns = all.size() - 1;
    for (std::size_t k = 0; k < all.size(); ++k) {
      if (all[k].type == GDAL_DIM_TYPE_HORIZONTAL_X || all[k].name == "X") columns = k;
      if (all[k].type == GDAL_DIM_TYPE_HORIZONTAL_Y || all[k].name == "Y") rows = k;
    }
    if (rows != columns && Size{all[columns].length, all[rows].length} == size)
      return std::pair(rows, columns);
  }
  for (std::size_t columns = all.size(); columns-- > 1;) {
    for (std::size_t rows = columns; rows-- > 0;) {
      if (Size{all[columns].length, all[rows].length} == size) return std::pair(rows, columns);
    }
  }
  return std::nullopt;
}

// The full name of the array that the dataset shows; empty if that is not clear.
std::string shown_array(const MdFile& file, const DatasetName& name, GDALDatasetH dataset) {
  std::string wanted =
      name.after.substr(std::min(name.after.find_first_not_of("\":/"), name.after.size()));
  wanted.erase(std::min(wanted.find(':'), wanted.size()));  // Zarr's indexes of other dimensions
  if (wanted.empty())
    wanted = text_of(GDALGetMetadataItem(GDALGetRasterBand(dataset, 1), "NETCDF_VARNAME", nullptr));
  if (!wanted.empty() && file.array("/" + wanted)) return "/" + wanted;

  std::vector<std::string> names;
  list_arrays(file.root.get(), "/", names);
  std::erase_if(names, [&](const std::string& one) {
    const MdArray array = wanted.empty() || one.ends_with("/" + wanted) ? file.array(one) : nullptr;
    return !array || !shown_dimensions(dimensions_of(array.get()), dataset);
  });
  return names.size() == 1 ? names.front() : "";
}

// Opens the array `name` by CF's search by proximity: first in the group of the variable `beside`,
// then in each ancestor group. Returns null if it is not found.
MdArray find_array_by_proximity(const MdFile& file, std::string beside, const std::string& name) {
  if (name.starts_with('/')) return file.array(name);
  for (std::size_t end = beside.rfind('/'); !name.empty() && end != std::string::npos;
       end = beside.rfind('/')) {
    beside.erase(end);
    if (MdArray array = file.array(fmt::format("{}/{}", beside, name))) return array;
  }
  return nullptr;
}

std::vector<std::byte> cells_in(GDALDatasetH dataset, const Rect& area) {
  std::vector<std::byte> cells(area.cells() * sizeof(double));
  const GdalLog log;
  GDALRasterBandH band = GDALGetRasterBand(dataset, 1);
  log.require<InputError>(
      read_cells(band, area, cells.data(), GDT_Float64, area.width) &&
          GDALFlushRasterCache(band) == CE_None,
      fmt::format("Cannot read {}, which is truncated or damaged", GDALGetDescription(dataset)));
  return cells;
}

}  // namespace

std::optional<CfVariable> cf_variable_of(GDALDatasetH dataset, const std::string& name) {
  if (!is_one_of(driver_of(dataset), {"netCDF", "HDF5Image", "HDF4Image", "Zarr"}) ||
      GDALGetRasterCount(dataset) == 0) {
    return std::nullopt;
  }
  const GdalLog suppressed;  // hides the errors for names that are tried and not found
  const DatasetName parts = split_dataset_name(GDALGetDescription(dataset));
  const MdFile file(parts.path);
  const std::string full_name = file.root ? shown_array(file, parts, dataset) : "";
  const MdArray array = full_name.empty() ? nullptr : file.array(full_name);
  std::vector<MdDimension> dimensions =
      array ? dimensions_of(array.get()) : std::vector<MdDimension>();
  const auto shown = shown_dimensions(dimensions, dataset);
  if (!shown) return std::nullopt;

  CfVariable variable{.name = name,
                      .size = raster_size(dataset),
                      .attributes = Attributes(attributes_of(array.get()))};
  for (std::size_t k = 0; k < dimensions.size(); ++k) {
    auto& [dimension, length, coordinates, type] = dimensions[k];
    if (!coordinates) coordinates = find_array_by_proximity(file, full_name, dimension);
    if (coordinates &&
        (GDALMDArrayGetDimensionCount(coordinates.get()) != 1 ||
         std::cmp_not_equal(GDALMDArrayGetTotalElementsCount(coordinates.get()), length))) {
      coordinates.reset();
    }
    CfAxis axis{dimension, Attributes(attributes_of(coordinates.get()))};
    if (k == shown->first || k == shown->second) {
      if (coordinates) axis.centres = line_of(coordinates.get(), 0, length, name);
      (k == shown->first ? variable.rows : variable.columns) = std::move(axis);
    } else if (role_of(axis) != AxisRole::unknown && length > 1) {
      throw InputError(fmt::format(
          "{} has another dimension after {}, so GDAL shows it edge on; save it with y and x last.",
          name, dimension));
    }
  }
  variable.mapping = Attributes(attributes_of(
      find_array_by_proximity(file, full_name,
                              grid_mapping_name(variable.attributes, variable.columns.name))
          .get()));
  if (variable.mapping.empty()) {  // rioxarray may list its mapping only as a coordinate
    variable.mapping =
        Attributes(attributes_of(find_array_by_proximity(file, full_name, "spatial_ref").get()));
  }
  const auto listed = std::array{find_array_by_proximity(file, full_name, "xc"),
                                 find_array_by_proximity(file, full_name, "yc")};
  const auto fits = [&](const MdArray& one) {
    return one && GDALMDArrayGetDimensionCount(one.get()) == 2 &&
           shown_dimensions(dimensions_of(one.get()), dataset);
  };
  for (std::size_t k = 0; k < 4 && fits(listed[0]) && fits(listed[1]); ++k) {
    variable.listed.at(k) = line_of(listed.at(k / 2).get(), 1 - k % 2,
                                    k % 2 == 0 ? variable.size.width : variable.size.height, name);
  }
  return variable;
}

// GDAL's rules for flipping rows differ between versions, so the cells that it returns are compared
// with the cells in stored order.
bool gdal_reverses_rows(GDALDatasetH dataset) {
  if (driver_of(dataset) != "netCDF") return false;
  const GdalLog log;
  const ThreadSetting as_stored("GDAL_NETCDF_BOTTOMUP", "NO");
  const Dataset stored = open_raster(GDALGetDescription(dataset));
  log.require<InputError>(stored != nullptr,
                          fmt::format("Cannot open {} again", GDALGetDescription(dataset)));
  const Size size = raster_size(dataset);
  const Tiling blocks{size, block_size(GDALGetRasterBand(stored.get(), 1))};
  for (Index k = 0; k < blocks.count(); ++k) {
    // Start a third of the way in, because blocks at the edges are often uniform.
    const Index turn = (k + blocks.count() / 3) % blocks.count();
    const Rect area = blocks.at(turn % blocks.columns(), turn / blocks.columns());
    const std::vector<std::byte> shown = cells_in(dataset, area);
    if (shown != cells_in(stored.get(), area)) return true;
    const std::vector<std::byte> opposite =
        cells_in(stored.get(), {area.x, size.height - area.bottom(), area.width, area.height});
    const std::size_t row_bytes = area.width * sizeof(double);
    for (Index y = 0; y < area.height; ++y) {
      if (std::memcmp(&shown[y * row_bytes], &opposite[(area.height - 1 - y) * row_bytes],
                      row_bytes) != 0)
        return false;
    }
  }
  return true;  // the raster is the same either way up
}

std::map<std::string, std::string> attributes_in_file(const std::string& path,
                                                      const std::string& variable) {
  register_drivers();
  const GdalLog suppressed;
  return attributes_of(MdFile(path).array("/" + variable).get());
}

}  // namespace clino
