#pragma once

#include <map>
#include <mutex>

#include "io/input_files.hpp"
#include "io/publish/output_spec.hpp"
#include "io/publish/store.hpp"

namespace clino {

struct FoundFile {
  Location location;
  Entry entry;
};

// What an output would do to the files that are there now.
struct Effects {
  std::vector<FoundFile> written;  // the main file is the first
  std::vector<FoundFile> removed;  // side files of an older output, which would misdescribe it
  bool joins_layers = false;       // the main file stays, and gains or changes one layer
};

// Knows every file that a job reads or writes, and refuses any output that would harm one of those
// or anybody else's. Any thread may call these.
class Guard {
 public:
  explicit Guard(InputFiles inputs) : inputs_(std::move(inputs)) {}

  [[nodiscard]] const InputFiles& inputs() const { return inputs_; }

  // Records that the output at `main` writes these side files too. Throws OutputError if another
  // output has one of the files, or if `is_new` and another has the same main file.
  void claim(const Location& main, const std::vector<std::string>& side_files, bool is_new);

  // Looks at what is there, and throws OutputError unless the output may be written.
  Effects effects_of(const Location& main, const std::vector<std::string>& side_files,
                     const OutputSpec& spec);

  // The files that go when an old output is removed: itself first, and then its side files.
  std::vector<FoundFile> files_of_old(const Location& main, const OutputSpec& spec);

 private:
  void refuse_if_taken(const FoundFile& file, const Location& main, bool overwrite) const;
  std::vector<FoundFile> stale_side_files(const Location& main, const Entry& old,
                                          const std::vector<std::string>& written,
                                          const OutputSpec& spec);

  // Whether an output other than `main` has claimed the file.
  bool is_anothers(const Location& file, const Location& main);

  // Another file that the side file may describe, and that is not one of `own`.
  std::optional<std::string> other_user_of(const Location& side_file, const Location& main,
                                           const std::vector<std::string>& own);

  InputFiles inputs_;
  std::mutex mutex_;
  std::map<std::string, std::string> claims_;  // from a file's path to its output's main file's
  std::map<std::string, std::vector<std::string>> folders_;  // their names, in order
};

}  // namespace clino
