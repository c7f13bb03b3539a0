#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "io/output/posix_file.hpp"

namespace clino {

// The files that a job reads, known by any path that leads to them.
class InputFiles {
 public:
  void add(const std::vector<std::string>& paths);
  [[nodiscard]] bool contains(const std::filesystem::path& path) const;

 private:
  std::set<std::pair<dev_t, ino_t>> ids_;
};

// Makes an output appear whole or not at all. It is built in a hidden folder beside its place and
// moved there at the end. The folder's name follows from the output's and is locked while in use,
// so a later run can tell what a killed one left, and clears it.
class Staging {
 public:
  // Refuses at once an output that publish() would refuse. `inputs` must outlive it.
  Staging(std::string output, bool overwrite, const InputFiles& inputs);
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  // Where to build the output. It has its final name, so a driver's side files get theirs.
  [[nodiscard]] std::filesystem::path file() const { return ready() / target_.filename(); }

  // Makes file() with these contents.
  void write(std::string_view contents) const;

  // For a file that is never published.
  [[nodiscard]] std::filesystem::path scratch(const std::string& name) const {
    return folder_ / name;
  }

  [[nodiscard]] const std::string& output() const { return output_; }

  // If so, publish() waits until the new file is on the disk, lest a power cut leave neither.
  [[nodiscard]] bool replaces() const { return replaces_; }

  void require_space(double bytes, std::string_view advice) const;

  // Moves each file() to its place with whatever lies beside it, and removes side files of the old
  // outputs. If one cannot be moved, those before it are put back as they were.
  static void publish(std::span<Staging* const> outputs);

 private:
  [[nodiscard]] std::filesystem::path ready() const { return folder_ / "ready"; }
  [[nodiscard]] std::vector<std::filesystem::path> side_files() const;
  void refuse_if_input(const std::filesystem::path& path) const;
  void refuse_if_taken(const std::filesystem::path& path) const;
  void lock_folder();
  void clear_folder() const;
  void move(const std::filesystem::path& from, const std::filesystem::path& to) const;
  void prepare();
  void take_back() const;
  void settle_side_files() const;

  std::string output_;
  bool overwrite_;
  const InputFiles& inputs_;
  std::filesystem::path target_;  // with links followed
  std::filesystem::path folder_;
  bool replaces_ = false;
  std::set<std::filesystem::path> names_;  // of the files that are ready
  std::optional<PosixFile> lock_;
};

}  // namespace clino
