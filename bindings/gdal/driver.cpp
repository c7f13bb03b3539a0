// The GDAL driver. It opens CLINO:PRODUCT:INPUT as a raster that is computed when it is read.

#include <gdal_priv.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>
#include <mutex>
#include <optional>

#include "clino/clino.hpp"
#include "clino/terrain.hpp"

namespace {

constexpr std::string_view prefix = "CLINO:";
constexpr float float_nodata = -9999;  // as in clino's files
constexpr int block_side = 256;

// GDAL cannot take an exception. This reports one as GDAL's error instead, and returns whether all
// went well.
template <class Action>
bool reporting_errors(Action action) noexcept {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    CPLError(CE_Failure, CPLE_AppDefined, "%s", error.what());
    return false;
  }
}

// "z-unit" is the open option Z_UNIT.
std::string key_of(std::string name) {
  std::ranges::transform(name, name.begin(),
                         [](unsigned char c) { return c == '-' ? '_' : std::toupper(c); });
  return name;
}

// Options about output files, reports and zones make no sense for a dataset.
std::vector<clino::OptionDescription> open_options() {
  std::vector<clino::OptionDescription> options = clino::option_descriptions();
  std::erase_if(options,
                [](const clino::OptionDescription& option) { return !option.is_for_reading; });
  return options;
}

class ClinoDataset final : public GDALDataset {
 public:
  ClinoDataset(const std::string& input, std::string product, const clino::Options& options);

  const OGRSpatialReference* GetSpatialRef() const override {
    return crs_.IsEmpty() ? nullptr : &crs_;
  }

#if GDAL_VERSION_NUM >= GDAL_COMPUTE_VERSION(3, 12, 0)
  CPLErr GetGeoTransform(GDALGeoTransform& transform) const override {
    return copy_transform(transform.data());
  }
#else
  CPLErr GetGeoTransform(double* transform) override { return copy_transform(transform); }
#endif

  // Computes a window as it is stored: with the band's nodata, and rounded if the band is Byte.
  void read(const clino::Window& window, float* cells, std::int64_t stride) {
    terrain_.read(product_, window, {cells, stride});
    for (std::int64_t y = 0; y < window.height; ++y) {
      float* row = cells + y * stride;
      if (is_byte_) {
        std::transform(row, row + window.width, row,
                       [](float value) { return std::isnan(value) ? 0 : std::nearbyint(value); });
      } else {
        std::transform(row, row + window.width, row,
                       [](float value) { return std::isnan(value) ? float_nodata : value; });
      }
    }
    pass_on_warnings();
  }

 private:
  CPLErr copy_transform(double* numbers) const {
    const auto transform = terrain_.transform();
    std::ranges::copy(transform.value_or(std::array<double, 6>{0, 1, 0, 0, 0, 1}), numbers);
    return transform ? CE_None : CE_Failure;
  }

  void pass_on_warnings() {
    const std::vector<std::string> warnings = terrain_.warnings();
    const std::scoped_lock lock(mutex_);
    while (told_ < warnings.size())
      CPLError(CE_Warning, CPLE_AppDefined, "%s", warnings[told_++].c_str());
  }

  clino::Terrain terrain_;
  std::string product_;
  bool is_byte_ = false;
  OGRSpatialReference crs_;
  std::mutex mutex_;
  std::size_t told_ = 0;
};

class ClinoBand final : public GDALRasterBand {
 public:
  ClinoBand(ClinoDataset& dataset, const clino::ProductDescription& about)
      : dataset_(dataset), unit_(about.unit) {
    poDS = &dataset;
    nBand = 1;
    eDataType = about.is_byte ? GDT_Byte : GDT_Float32;
    nBlockXSize = std::min(block_side, dataset.GetRasterXSize());
    nBlockYSize = std::min(block_side, dataset.GetRasterYSize());
    GDALRasterBand::SetDescription(about.name.c_str());
    if (about.classes.empty()) return;
    GDALColorEntry entry{0, 0, 0, 0};  // for nodata
    colours_.SetColorEntry(0, &entry);
    names_.AddString("");
    for (const auto& [name, colour] : about.classes) {
      entry = {colour[0], colour[1], colour[2], colour[3]};
      colours_.SetColorEntry(names_.size(), &entry);
      names_.AddString(name.c_str());
    }
  }

  double GetNoDataValue(int* has_one) override {
    if (has_one != nullptr) *has_one = TRUE;
    return eDataType == GDT_Byte ? 0 : float_nodata;
  }
  const char* GetUnitType() override { return unit_.c_str(); }
  char** GetCategoryNames() override { return names_.List(); }
  GDALColorTable* GetColorTable() override { return names_.empty() ? nullptr : &colours_; }
  GDALColorInterp GetColorInterpretation() override {
    return names_.empty() ? GCI_GrayIndex : GCI_PaletteIndex;
  }

 protected:
  CPLErr IReadBlock(int column, int row, void* cells) override {
    const int x = column * nBlockXSize;
    const int y = row * nBlockYSize;
    const GSpacing bytes = GDALGetDataTypeSizeBytes(eDataType);
    std::fill_n(static_cast<GByte*>(cells), bytes * nBlockXSize * nBlockYSize, 0);
    return read(
        {x, y, std::min(nBlockXSize, nRasterXSize - x), std::min(nBlockYSize, nRasterYSize - y)},
        cells, eDataType, bytes, bytes * nBlockXSize);
  }

  // A large request is computed on all cores, past GDAL's cache. A small one, such as a single row,
  // is better served from whole blocks.
  CPLErr IRasterIO(GDALRWFlag way, int x, int y, int width, int height, void* cells,
                   int buffer_width, int buffer_height, GDALDataType type, GSpacing cell_space,
                   GSpacing line_space, GDALRasterIOExtraArg* more) override {
    if (way == GF_Read && width == buffer_width && height == buffer_height &&
        std::min(width, height) >= 16 && more->bFloatingPointWindowValidity == FALSE)
      return read({x, y, width, height}, cells, type, cell_space, line_space);
    return GDALRasterBand::IRasterIO(way, x, y, width, height, cells, buffer_width, buffer_height,
                                     type, cell_space, line_space, more);
  }

 private:
  CPLErr read(const clino::Window& window, void* cells, GDALDataType type, GSpacing cell_space,
              GSpacing line_space) {
    const bool done = reporting_errors([&] {
      constexpr GSpacing float_bytes = sizeof(float);
      if (type == GDT_Float32 && cell_space == float_bytes && line_space % float_bytes == 0 &&
          line_space >= window.width * float_bytes)
        return dataset_.read(window, static_cast<float*>(cells), line_space / float_bytes);
      // Any other layout goes through a buffer of a bounded size.
      const std::int64_t rows =
          std::clamp<std::int64_t>((std::int64_t{1} << 22) / window.width, 1, window.height);
      std::vector<float> values(window.width * rows);
      for (std::int64_t top = 0; top < window.height; top += rows) {
        const std::int64_t count = std::min(rows, window.height - top);
        dataset_.read({window.column, window.row + top, window.width, count}, values.data(),
                      window.width);
        for (std::int64_t y = 0; y < count; ++y) {
          GDALCopyWords64(&values[y * window.width], GDT_Float32, float_bytes,
                          static_cast<GByte*>(cells) + (top + y) * line_space, type,
                          static_cast<int>(cell_space), window.width);
        }
      }
    });
    return done ? CE_None : CE_Failure;
  }

  ClinoDataset& dataset_;
  std::string unit_;
  CPLStringList names_;
  GDALColorTable colours_;
};

ClinoDataset::ClinoDataset(const std::string& input, std::string product,
                           const clino::Options& options)
    : terrain_(input, options, product), product_(std::move(product)) {
  if (std::max(terrain_.width(), terrain_.height()) > std::numeric_limits<int>::max())
    throw clino::InputError("The tiles span more cells than a GDAL dataset can have; give BBOX.");
  nRasterXSize = static_cast<int>(terrain_.width());
  nRasterYSize = static_cast<int>(terrain_.height());
  if (!terrain_.crs().empty() && crs_.importFromWkt(terrain_.crs().c_str()) != OGRERR_NONE)
    throw clino::InputError("GDAL cannot read the DEM's CRS.");
  crs_.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  const clino::ProductDescription about = terrain_.describe(product_);
  is_byte_ = about.is_byte;
  for (const auto& [key, value] : about.metadata) {
    if (GDALDataset::SetMetadataItem(key.c_str(), value.c_str()) != CE_None)
      throw clino::Error("GDAL cannot hold the dataset's metadata.");
  }
  SetBand(1, new ClinoBand(*this, about));
  pass_on_warnings();
}

clino::Settings settings_in(CSLConstList given) {
  const std::vector<clino::OptionDescription> known = open_options();
  clino::Settings settings;
  for (const char* const* pair = given; pair != nullptr && *pair != nullptr; ++pair) {
    const std::string_view text = *pair + (**pair == '@' ? 1 : 0);
    const std::size_t equals = std::min(text.find('='), text.size());
    const std::string key = key_of(std::string(text.substr(0, equals)));
    const std::string value(text.substr(std::min(equals + 1, text.size())));
    const auto option =
        std::ranges::find(known, key, [](const auto& one) { return key_of(one.name); });
    if (option == known.end()) {
      // GDAL's own options, and those that a program offers to every driver, are not ours to
      // refuse.
      if (**pair == '@' || key == "OVERVIEW_LEVEL" || key == "VALIDATE_OPEN_OPTIONS" ||
          key == "NUM_THREADS")
        continue;
      throw clino::UsageError("CLINO has no open option " + key +
                              "; gdalinfo --format CLINO lists them.");
    }
    if (!option->value.empty()) {
      // GDAL keeps one value for a key, so an option that repeats takes a list with semicolons.
      const CPLStringList values(
          CSLTokenizeString2(value.c_str(), option->repeats ? ";" : "", CSLT_ALLOWEMPTYTOKENS));
      for (int k = 0; k < values.size(); ++k) settings.emplace_back(option->name, values[k]);
    } else if (CPLTestBool(value.c_str())) {
      settings.emplace_back(option->name, "true");
    }
  }
  return settings;
}

int identify(GDALOpenInfo* info) {
  return EQUALN(info->pszFilename, prefix.data(), prefix.size()) ? TRUE : FALSE;
}

GDALDataset* open_dataset(GDALOpenInfo* info) {
  if (identify(info) == FALSE) return nullptr;
  std::unique_ptr<ClinoDataset> dataset;
  reporting_errors([&] {
    const std::string name = info->pszFilename + prefix.size();
    const std::size_t colon = name.find(':');
    if (colon == std::string::npos || colon + 1 == name.size())
      throw clino::UsageError("The name must be CLINO:PRODUCT:INPUT, such as CLINO:slope:dem.tif.");
    if (info->eAccess == GA_Update)
      throw clino::UsageError("A CLINO dataset is computed, so it cannot be updated.");
    const std::string product = CPLString(name.substr(0, colon)).tolower();
    std::string input = name.substr(colon + 1);
    if (input.size() > 2 && input.starts_with('"') && input.ends_with('"'))
      input = input.substr(1, input.size() - 2);
    const clino::Settings settings = settings_in(info->papszOpenOptions);
    const clino::Options options = clino::with_settings({}, settings);
    for (const auto& [option, value] : settings) clino::require_effect(option, {product}, options);
    dataset = std::make_unique<ClinoDataset>(input, product, options);
    // A VRT records this name, and must find the same DEM from any working folder.
    std::error_code absent;
    if (std::filesystem::exists(input, absent)) input = std::filesystem::absolute(input);
    dataset->SetDescription((std::string(prefix) + product + ":" + input).c_str());
  });
  return dataset.release();
}

std::string open_option_list() {
  const CPLXMLTreeCloser list(CPLCreateXMLNode(nullptr, CXT_Element, "OpenOptionList"));
  for (const clino::OptionDescription& option : open_options()) {
    CPLXMLNode* node = CPLCreateXMLNode(list.get(), CXT_Element, "Option");
    CPLAddXMLAttributeAndValue(node, "name", key_of(option.name).c_str());
    CPLAddXMLAttributeAndValue(node, "type", option.value.empty() ? "boolean" : "string");
    CPLAddXMLAttributeAndValue(
        node, "description",
        (option.help + (option.value.empty() ? "" : " (" + option.value + ")")).c_str());
    if (!option.default_value.empty())
      CPLAddXMLAttributeAndValue(node, "default", option.default_value.c_str());
  }
  const std::unique_ptr<char, decltype(&VSIFree)> xml(CPLSerializeXMLTree(list.get()), VSIFree);
  return xml.get();
}

}  // namespace

// GDAL finds a plugin by this name.
extern "C" __attribute__((visibility("default"))) void GDALRegister_CLINO() {
  if (!GDAL_CHECK_VERSION("CLINO") || GDALGetDriverByName("CLINO") != nullptr) return;
  reporting_errors([] {
    auto driver = std::make_unique<GDALDriver>();
    driver->SetDescription("CLINO");
    for (const auto& [key, value] :
         {std::pair<const char*, std::string>{GDAL_DCAP_RASTER, "YES"},
          {GDAL_DMD_LONGNAME, "Slope and other terrain products, computed when read"},
          {GDAL_DMD_CONNECTION_PREFIX, std::string(prefix)},
          {GDAL_DMD_OPENOPTIONLIST, open_option_list()}}) {
      if (driver->SetMetadataItem(key, value.c_str()) != CE_None) return;
    }
    driver->pfnIdentify = identify;
    driver->pfnOpen = open_dataset;
    GetGDALDriverManager()->RegisterDriver(driver.release());
  });
}
