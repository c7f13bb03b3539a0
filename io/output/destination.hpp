#pragma once

#include <set>
#include <vector>

#include "io/input_files.hpp"

namespace clino {

// The place on a disk where an output is to appear, and the steps that put it there. Those take
// `ready`, a folder on the same file system that holds the output and its side files.
class Destination {
 public:
  // Refuses at once an output that prepare() would refuse. `inputs` must outlive it.
  Destination(std::string output, bool overwrite, const InputFiles& inputs);

  // As the user named it.
  [[nodiscard]] const std::string& output() const { return output_; }

  // With links followed.
  [[nodiscard]] const std::filesystem::path& target() const { return target_; }

  // If so, prepare() waits until the new file is on the disk, lest a power cut leave neither.
  [[nodiscard]] bool replaces() const { return replaces_; }

  // Does whatever can fail before anything is moved.
  void prepare(const std::filesystem::path& ready);

  // Gives the old file a second name, if the file system has links, for take_back().
  void keep_old_as(const std::filesystem::path& backup) const;
  void move_main_file(const std::filesystem::path& ready) const;
  void take_back(const std::filesystem::path& ready, const std::filesystem::path& backup) const;

  // Removes the old output's side files, and moves in the new one's.
  void move_side_files(const std::filesystem::path& ready) const;

 private:
  [[nodiscard]] std::vector<std::filesystem::path> side_files() const;
  [[nodiscard]] std::vector<std::filesystem::path> side_files_by_stem() const;
  void refuse_if_taken(const std::filesystem::path& path) const;
  void move(const std::filesystem::path& from, const std::filesystem::path& to) const;

  std::string output_;
  bool overwrite_;
  const InputFiles& inputs_;
  std::filesystem::path target_;
  bool replaces_ = false;
  std::set<std::filesystem::path> names_;  // of the files that are ready
};

}  // namespace clino
