#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string>

#include "core/platform/path.hpp"

namespace clino {

// Returns the file that standard input was redirected from, or an empty path.
Path file_on_stdin();

// Standard input or a named pipe, read in a way that can be given up. Failures throw InputError.
class InputStream {
 public:
  // An empty path means standard input, which must not be a terminal.
  explicit InputStream(const std::string& path);
  ~InputStream();
  InputStream(const InputStream&) = delete;
  InputStream& operator=(const InputStream&) = delete;

  // Returns the number of bytes read, which is 0 if none came in that time. Windows has no such
  // time limit, and gives up only when a deferred signal comes.
  std::size_t read(std::span<std::byte> into, std::chrono::milliseconds patience);
  [[nodiscard]] bool has_ended() const { return has_ended_; }

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  FileHandle descriptor_;
  bool has_ended_ = false;
};

}  // namespace clino
