#pragma once

#include <tiffio.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "core/platform/file.hpp"

namespace clino {

// A libtiff handle whose errors come to its owner, not to libtiff's global handlers.
class TiffFile {
 public:
  TiffFile(ByteStorage& storage, std::string name, const char* mode);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }

  // Rethrows any exception from the storage. Otherwise throws Error if `succeeded` is false or
  // libtiff has reported an error.
  void require(bool succeeded) const;

 private:
  template <class Transfer>
  static tmsize_t transfer(thandle_t self, Transfer move_bytes);

  ByteStorage& storage_;
  std::string name_;
  std::uint64_t position_ = 0;
  std::exception_ptr storage_error_;
  std::string complaint_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFCleanup};
};

}  // namespace clino
