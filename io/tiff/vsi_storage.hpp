#pragma once

#include "clino/errors.hpp"
#include "gdal/calls.hpp"
#include "io/tiff/tiff_file.hpp"

namespace clino {

// Lets libtiff read any file that GDAL can.
class VsiStorage final : public ByteStorage {
 public:
  explicit VsiStorage(VsiFile file) : file_(std::move(file)) {}

  std::size_t read(std::uint64_t offset, std::span<std::byte> into) override {
    if (VSIFSeekL(file_.get(), offset, SEEK_SET) != 0) return 0;
    return VSIFReadL(into.data(), 1, into.size(), file_.get());
  }

  void write(std::uint64_t /*offset*/, std::span<const std::byte> /*bytes*/) override {
    throw InputError("An input is never written to.");
  }

  [[nodiscard]] std::uint64_t size() const override {
    return VSIFSeekL(file_.get(), 0, SEEK_END) == 0 ? VSIFTellL(file_.get()) : 0;
  }

 private:
  VsiFile file_;
};

}  // namespace clino
