#pragma once

#include <vector>

#include "io/publish/location.hpp"
#include "io/publish/output_spec.hpp"

namespace clino {

// An output that is being built in scratch space. A Commit creates it and moves it into place.
class StagedFile {
 public:
  StagedFile(OutputSpec spec, Location location, bool replaces, const InputFiles& inputs);

  // The path at which to build the output. The file already has its final name, so any side files
  // that a driver writes get their final names too.
  [[nodiscard]] Path file() const { return ready() / location_.filename(); }

  // Creates file() with these contents.
  void write(std::string_view contents) const;

  // The output's path as the user gave it.
  [[nodiscard]] const std::string& output() const { return spec_.path; }

  [[nodiscard]] const OutputSpec& spec() const { return spec_; }
  [[nodiscard]] const Location& location() const { return location_; }

  // Whether the output will replace an existing file on a disk.
  [[nodiscard]] bool replaces() const { return replaces_; }
  [[nodiscard]] const ScratchFolder& scratch() const { return scratch_; }

  // Returns the names of the files that were written beside file(). Throws OutputError if any of
  // them, or file() itself, may be truncated, since not every driver checks its writes.
  [[nodiscard]] std::vector<std::string> checked_side_files() const;

 private:
  [[nodiscard]] Path ready() const { return scratch_ / "ready"; }

  OutputSpec spec_;
  Location location_;
  bool replaces_;
  ScratchFolder scratch_;
};

}  // namespace clino
