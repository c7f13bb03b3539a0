#pragma once

#include <tiffio.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace clino {

// The bytes under a TiffFile. A failure is an exception.
class TiffStorage {
 public:
  virtual ~TiffStorage() = default;
  virtual std::size_t read(std::uint64_t offset, std::span<std::byte> into) = 0;
  virtual void write(std::uint64_t offset, std::span<const std::byte> bytes) = 0;
  [[nodiscard]] virtual std::uint64_t size() const = 0;
};

// A libtiff handle whose errors come to its owner, not to libtiff's global handlers.
class TiffFile {
 public:
  TiffFile(TiffStorage& storage, std::string name, const char* mode);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  [[nodiscard]] TIFF* get() const { return tiff_.get(); }

  // Throws what the storage threw, or else an Error, unless all is well.
  void require(bool succeeded) const;

 private:
  template <class Transfer>
  static tmsize_t transfer(thandle_t self, Transfer move_bytes);

  TiffStorage& storage_;
  std::string name_;
  std::uint64_t position_ = 0;
  std::exception_ptr storage_error_;
  std::string complaint_;
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff_{nullptr, TIFFCleanup};
};

}  // namespace clino
