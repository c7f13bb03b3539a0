#pragma once

#include <deque>
#include <functional>

#include "io/publish/guard.hpp"
#include "io/publish/staged_file.hpp"

namespace clino {

// The one way in which a job changes any file. Its outputs are built in scratch space, and
// publish() moves all of them or none. Destroying it leaves nothing behind.
class Commit {
 public:
  explicit Commit(InputFiles inputs);

  // For outputs that appear before the job ends, as a folder's tiles do. It has this one's guards,
  // and checks only `inputs_read` for changes. Any thread may call this.
  [[nodiscard]] Commit part(std::vector<InputFile> inputs_read) const;

  [[nodiscard]] const InputFiles& inputs() const { return guard_->inputs(); }

  // Claims the names of an output that a part will stage. Throws OutputError if another output has
  // one of them.
  void reserve(const OutputSpec& spec);

  // Throws OutputError at once for an output that publish() would refuse.
  StagedFile& stage(const OutputSpec& spec);

  [[nodiscard]] const std::deque<StagedFile>& staged() const { return staged_; }

  // Has publish() remove an old output with its side files, once all else is in place.
  void remove(const Location& old, const std::string& driver);

  // Has publish() call this before it moves anything, if a file that exists is to be replaced.
  void before_replacing(std::function<void()> action) { before_replacing_ = std::move(action); }

  // Checks what was written, checks that no input has changed, and moves the outputs in the order
  // of their staging, as far as that lets a failure be undone. If it throws, all is as it was, or
  // the error says what is not.
  void publish(const Progress& keep_going);

 private:
  Commit(std::shared_ptr<Guard> guard, std::vector<InputFile> inputs_read)
      : guard_(std::move(guard)), inputs_of_part_(std::move(inputs_read)) {}

  std::shared_ptr<Guard> guard_;
  std::optional<std::vector<InputFile>> inputs_of_part_;
  std::deque<StagedFile> staged_;
  std::vector<std::pair<Location, std::string>> to_remove_;  // each with its driver
  std::function<void()> before_replacing_;
};

}  // namespace clino
