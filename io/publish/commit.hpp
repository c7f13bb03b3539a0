#pragma once

#include <deque>
#include <functional>

#include "io/publish/guard.hpp"
#include "io/publish/staged_file.hpp"

namespace clino {

// Every change that a job makes to a file goes through a Commit. Outputs are built in scratch
// space, and publish() moves all of them into place or none. Destroying a Commit removes its
// scratch files.
class Commit {
 public:
  explicit Commit(InputFiles inputs);

  // Returns a sub-commit (a "part") for outputs that are published before the job ends, such as a
  // folder's tiles. The part shares this commit's Guard, and checks only `inputs_read` for changes.
  // Thread-safe.
  [[nodiscard]] Commit part(std::vector<InputFile> inputs_read) const;

  [[nodiscard]] const InputFiles& inputs() const { return guard_->inputs(); }

  // Claims the file names of an output that a part will stage later. Throws OutputError if another
  // output has claimed any of them.
  void reserve(const OutputSpec& spec);

  // Creates the scratch space for an output, and returns the file to build there. Throws
  // OutputError at once for an output that publish() would refuse.
  StagedFile& stage(const OutputSpec& spec);

  [[nodiscard]] const std::deque<StagedFile>& staged() const { return staged_; }

  // Makes publish() remove an old output and its side files, after the new outputs are in place.
  void remove(const Location& old, const std::string& driver);

  // Makes publish() call `action` before it moves anything, if an existing file is to be replaced.
  void before_replacing(std::function<void()> action) { before_replacing_ = std::move(action); }

  // Checks the staged files, checks that no input has changed, and moves the outputs into place.
  // They move in the order in which they were staged, except that changes that are harder to undo
  // go later. If this throws, every file is as it was, or the error names those that are not.
  void publish(const Progress& keep_going);

 private:
  Commit(std::shared_ptr<Guard> guard, std::vector<InputFile> inputs_read)
      : guard_(std::move(guard)), inputs_of_part_(std::move(inputs_read)) {}

  std::shared_ptr<Guard> guard_;
  std::optional<std::vector<InputFile>> inputs_of_part_;
  std::deque<StagedFile> staged_;
  std::vector<std::pair<Location, std::string>> to_remove_;  // old output, GDAL driver
  std::function<void()> before_replacing_;
};

}  // namespace clino
