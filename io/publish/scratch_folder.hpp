#pragma once

#include <optional>

#include "core/platform/file.hpp"
#include "io/input_files.hpp"

namespace clino {

// What to do if another run is writing the same output.
enum class IfBusy {
  refuse,
  write_too,  // it is the same job's, on a worker that may have stalled, and makes the same file
};

// A hidden folder in which an output is built, and which goes with this. Its name follows from the
// output's and it is locked while in use, so a later run can tell what a killed one left, and
// clears it.
class ScratchFolder {
 public:
  // Beside `target`, and so on its file system. Errors name `output`.
  ScratchFolder(const std::filesystem::path& target, std::string output, const InputFiles& inputs,
                IfBusy if_busy);

  // In the temporary folder, for an output that is not on a disk.
  explicit ScratchFolder(std::string output);

  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  std::filesystem::path operator/(const std::string& name) const { return folder_ / name; }

  // For `bytes` more in a file that has `existing_bytes`.
  void require_space(double bytes, std::string_view advice, double existing_bytes = 0) const;

  // Throws OutputError if the disk is full, or a file of that size has met the limit on sizes.
  // Either may have cut a write short.
  void require_room_left(std::uintmax_t largest_file) const;

 private:
  [[nodiscard]] bool lock();
  void clear() const;

  std::string output_;
  std::filesystem::path folder_;
  std::optional<File> lock_;
};

// Removes those in a folder that no living run holds.
void remove_abandoned_scratch(const std::filesystem::path& folder, const InputFiles& inputs);

}  // namespace clino
