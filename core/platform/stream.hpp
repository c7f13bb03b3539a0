#pragma once

#include <chrono>
#include <cstddef>
#include <span>
#include <string>

namespace clino {

// Standard input or a named pipe, read in a way that can be given up. Failures throw InputError.
class InputStream {
 public:
  // An empty path means standard input, which must not be a terminal.
  explicit InputStream(const std::string& path);
  ~InputStream();
  InputStream(const InputStream&) = delete;
  InputStream& operator=(const InputStream&) = delete;

  // Returns the number of bytes read, which is 0 if none came in that time.
  std::size_t read(std::span<std::byte> into, std::chrono::milliseconds patience);
  [[nodiscard]] bool has_ended() const { return has_ended_; }

 private:
  [[noreturn]] void fail() const;

  std::string name_;
  int descriptor_;
  bool has_ended_ = false;
};

}  // namespace clino
