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

// What publishing an output would do to the existing files.
struct Effects {
  std::vector<FoundFile> written;  // the main file is the first
  std::vector<FoundFile> removed;  // an older output's side files, wrong for the new output
  bool joins_layers = false;       // the main file stays, and gains or changes one layer
};

// Knows every file that a job reads or writes, and refuses any output that would harm an input,
// another output or an unrelated file. Thread-safe.
class Guard {
 public:
  explicit Guard(InputFiles inputs) : inputs_(std::move(inputs)) {}

  [[nodiscard]] const InputFiles& inputs() const { return inputs_; }

  // Records that the output at `main` writes that file and `side_files`. Throws OutputError if
  // another output has claimed any of the files, or if `is_new` and `main` is already claimed.
  void claim(const Location& main, const std::vector<std::string>& side_files, bool is_new);

  // Inspects the existing files, and returns what the output would do to them. Throws OutputError
  // if the output may not be written.
  Effects effects_of(const Location& main, const std::vector<std::string>& side_files,
                     const OutputSpec& spec);

  // Returns the files to delete to remove an old output: the main file, then its side files.
  std::vector<FoundFile> files_of_old(const Location& main, const OutputSpec& spec);

 private:
  void refuse_if_taken(const FoundFile& file, const Location& main, bool overwrite) const;
  std::vector<FoundFile> stale_side_files(const Location& main, const Entry& old,
                                          const std::vector<std::string>& written,
                                          const OutputSpec& spec);

  // Whether an output other than `main` has claimed the file.
  bool is_claimed_by_other_output(const Location& file, const Location& main);

  // Returns the name of another file in the folder that the side file may describe, if there is
  // one. `main` and the names in `own` do not count.
  std::optional<std::string> other_file_described_by(const Location& side_file,
                                                     const Location& main,
                                                     const std::vector<std::string>& own);

  InputFiles inputs_;
  std::mutex mutex_;
  std::map<std::string, std::string> claims_;  // file path -> path of its output's main file
  std::map<std::string, std::vector<std::string>> folders_;  // folder -> its sorted file names
};

}  // namespace clino
