#pragma once

#include <filesystem>
#include <string>

#include "core/grid.hpp"
#include "io/tiff_file.hpp"

namespace clino {

// Throws OutputError: "Cannot write <output>: <the system's reason>."
[[noreturn]] void fail_to_write(const std::string& output, int error_number);

// A file of our own, open for reading and writing. Errors name `output`, the file that it serves.
class PosixFile final : public TiffStorage {
 public:
  PosixFile(const std::filesystem::path& path, std::string output);
  ~PosixFile() override;
  PosixFile(const PosixFile&) = delete;
  PosixFile& operator=(const PosixFile&) = delete;

  // Any thread may read; one at a time may write.
  std::size_t read(std::uint64_t offset, std::span<std::byte> into) override;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) override;
  [[nodiscard]] std::uint64_t size() const override { return size_; }

  void append(std::span<const std::byte> bytes) { write(size_, bytes); }
  void read_exactly(std::uint64_t offset, std::span<std::byte> into);

  // Leaves a gap, so that what is appended next starts at a multiple of `bytes`.
  void align(Index bytes) { size_ = round_up(static_cast<Index>(size_), bytes); }

  // Claims the disk space for that many more bytes, which also makes writing them faster.
  void reserve(Index bytes);

  // Sends what is appended to the disk straight away, so that a later sync has little to wait for.
  void write_behind() { write_behind_ = true; }

  // Network file systems report a failed write only here.
  void close();

  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  std::string output_;
  int descriptor_;
  std::uint64_t size_ = 0;
  std::uint64_t sent_ = 0;
  bool write_behind_ = false;
};

}  // namespace clino
