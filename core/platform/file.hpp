#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/grid.hpp"
#include "core/platform/path.hpp"

namespace clino {

// Throws OutputError: "Cannot write <output>: <the system's reason>."
[[noreturn]] void fail_to_write(const std::string& output, const std::error_code& error);
[[noreturn]] void fail_to_write(const std::string& output, int error_number);

// Bytes that can be read and written at any offset. Failures are thrown as exceptions.
class ByteStorage {
 public:
  virtual ~ByteStorage() = default;

  // Returns the number of bytes read, which is short only at the end.
  virtual std::size_t read(std::uint64_t offset, std::span<std::byte> into) = 0;
  virtual void write(std::uint64_t offset, std::span<const std::byte> bytes) = 0;
  [[nodiscard]] virtual std::uint64_t size() const = 0;
};

// A scratch file, open for reading and writing, and created if it is absent. Error messages name
// `output`, the user's file that it is part of.
class File final : public ByteStorage {
 public:
  File(const Path& path, std::string output);
  ~File() override;
  File(const File&) = delete;
  File& operator=(const File&) = delete;

  // Any thread may read; one at a time may write.
  std::size_t read(std::uint64_t offset, std::span<std::byte> into) override;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) override;
  [[nodiscard]] std::uint64_t size() const override { return size_; }

  void append(std::span<const std::byte> bytes) { write(size_, bytes); }
  void read_exactly(std::uint64_t offset, std::span<std::byte> into);

  // Leaves a gap, so that what is appended next starts at a multiple of `bytes`.
  void align(Index bytes) { size_ = round_up(static_cast<Index>(size_), bytes); }

  // Preallocates disk space for `bytes` more bytes, which also makes writing them faster.
  void reserve(Index bytes);

  // Makes appended data start going to the disk early, so that a later sync has little to wait for.
  void write_behind() { write_behind_ = true; }

  // Throws OutputError on failure. Network file systems report a failed write only at closing.
  void close();

  void truncate(std::uint64_t size);

  // Takes a lock that lasts until the file is closed. Returns false if another process has it, or
  // if that process has removed the file meanwhile.
  [[nodiscard]] bool try_lock();

 private:
  std::string output_;
  FileHandle descriptor_;
  std::uint64_t size_ = 0;
  std::uint64_t sent_ = 0;
  bool write_behind_ = false;
};

}  // namespace clino
