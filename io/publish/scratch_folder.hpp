#pragma once

#include <optional>

#include "core/platform/file.hpp"
#include "io/input_files.hpp"

namespace clino {

// What to do if another run is writing the same output.
enum class IfBusy {
  refuse,
  write_too,  // the other run is this job on a possibly stalled worker, making the same file
};

// A hidden folder in which an output is built. The destructor removes it. Its name is derived from
// the output's name, and it is locked while in use, so a later run can recognise and clear what a
// killed run left behind.
class ScratchFolder {
 public:
  // Creates the folder beside `target`, so that both are on the same file system. Error messages
  // name `output`.
  ScratchFolder(const Path& target, std::string output, const InputFiles& inputs, IfBusy if_busy);

  // Creates the folder in the system's temporary folder, for an output that is not on a disk.
  explicit ScratchFolder(std::string output);

  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  Path operator/(const std::string& name) const { return folder_ / name; }

  // Throws OutputError if the disk has no room for `bytes`, or if adding them to a file of
  // `existing_bytes` would exceed the limit on file size. `advice` is appended to the message.
  void require_space(double bytes, std::string_view advice, double existing_bytes = 0) const;

  // Throws OutputError if the disk is full, or if `largest_file` (in bytes) has reached the limit
  // on file size. Either may have truncated a write.
  void require_room_left(std::uintmax_t largest_file) const;

 private:
  [[nodiscard]] bool lock();
  void clear() const;

  std::string output_;
  Path folder_;
  std::optional<File> lock_;
};

// Removes the scratch folders in `folder` that no running process has locked.
void remove_abandoned_scratch(const Path& folder, const InputFiles& inputs);

}  // namespace clino
