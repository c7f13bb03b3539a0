#include "io/input/truncation.hpp"

#include <cpl_conv.h>

#include <array>

#include "clino/errors.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

// The file size that an ENVI header calls for. Sizes are doubles here, so that a damaged header
// cannot overflow them.
double envi_bytes(GDALDatasetH dataset) {
  const auto item = [&](const char* key) {
    return CPLAtof(text_of(GDALGetMetadataItem(dataset, key, "ENVI")).c_str());
  };
  if (item("file_compression") != 0) return 0;
  const int cell = GDALGetDataTypeSizeBytes(GDALGetRasterDataType(GDALGetRasterBand(dataset, 1)));
  return item("header_offset") + static_cast<double>(cell) * GDALGetRasterCount(dataset) *
                                     GDALGetRasterXSize(dataset) * GDALGetRasterYSize(dataset);
}

// Walks the header of a classic netCDF file (CDF-1, 2 or 5) to find where its data must end.
class NetcdfHeader {
 public:
  explicit NetcdfHeader(VSILFILE* file) : file_(file) {}

  double data_end() {
    if (number(3) != 0x434446) return 0;  // not "CDF": HDF5 notices truncation itself
    const std::uint64_t version = number(1);
    count_bytes_ = version == 5 ? 8 : 4;
    const std::uint64_t records = count();
    std::vector<std::uint64_t> dimensions;
    for_each_in_list([&] { dimensions.push_back(count()); });
    skip_attributes();

    double end = 0;
    double first_record_end = 0;
    double record_bytes = 0;
    for_each_in_list([&] {
      double bytes = 1;
      bool per_record = false;
      for (std::uint64_t left = count(); left > 0 && !ended_; --left) {
        const std::uint64_t id = count();
        const std::uint64_t length = id < dimensions.size() ? dimensions[id] : 1;
        per_record |= length == 0;
        bytes *= static_cast<double>(std::max<std::uint64_t>(length, 1));
      }
      skip_attributes();
      bytes *= type_bytes();
      count();  // the size again, but padded, and clipped to 32 bits
      const double own_end = static_cast<double>(number(version == 1 ? 4 : 8)) + bytes;
      double& furthest = per_record ? first_record_end : end;
      furthest = std::max(furthest, own_end);
      if (per_record) record_bytes += bytes;
    });
    const bool counted = records > 0 && records < 0xFFFFFFFF;
    return std::max(
        end, counted ? first_record_end + static_cast<double>(records - 1) * record_bytes : 0);
  }

 private:
  std::uint64_t number(std::size_t bytes) {
    std::array<unsigned char, 8> digits{};
    ended_ |= VSIFReadL(digits.data(), 1, bytes, file_) != bytes;
    std::uint64_t value = 0;
    for (std::size_t k = 0; k < bytes; ++k) value = value << 8U | digits[k];
    return value;
  }

  std::uint64_t count() { return number(count_bytes_); }

  unsigned type_bytes() {
    constexpr std::array<unsigned, 12> sizes{0, 1, 1, 2, 4, 4, 8, 1, 2, 4, 8, 8};
    const std::uint64_t type = number(4);
    return type < sizes.size() ? sizes[type] : 0;
  }

  void skip_padded(std::uint64_t bytes) {
    ended_ |= VSIFSeekL(file_, VSIFTellL(file_) + (bytes + 3) / 4 * 4, SEEK_SET) != 0;
  }

  // A list is a tag and a count, then items that each start with a name.
  template <class Item>
  void for_each_in_list(Item rest_of_item) {
    number(4);
    for (std::uint64_t left = count(); left > 0 && !ended_; --left) {
      skip_padded(count());
      rest_of_item();
    }
  }

  void skip_attributes() {
    for_each_in_list([&] {
      const unsigned bytes = type_bytes();
      skip_padded(bytes * count());
    });
  }

  VSILFILE* file_;
  std::size_t count_bytes_ = 4;
  bool ended_ = false;
};

}  // namespace

void refuse_if_truncated(GDALDatasetH dataset, const std::vector<std::string>& files) {
  const std::string driver = driver_of(dataset);
  if (!is_one_of(driver, {"ENVI", "netCDF"}) || files.empty()) return;
  const std::string& path = files.front();
  const VsiFile file(VSIFOpenL(path.c_str(), "rb"));
  if (!file) return;
  const double needed =
      driver == "ENVI" ? envi_bytes(dataset) : NetcdfHeader(file.get()).data_end();
  if (VSIFSeekL(file.get(), 0, SEEK_END) == 0 &&
      static_cast<double>(VSIFTellL(file.get())) < needed) {
    throw InputError(fmt::format("{} is truncated: it has {} bytes and its header calls for {}.",
                                 path, VSIFTellL(file.get()), needed));
  }
}

}  // namespace clino
