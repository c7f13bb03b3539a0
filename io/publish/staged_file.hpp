#pragma once

#include <vector>

#include "io/publish/location.hpp"
#include "io/publish/output_spec.hpp"

namespace clino {

// An output while it is being built in scratch space. A Commit makes it, and moves it to its place.
class StagedFile {
 public:
  StagedFile(OutputSpec spec, Location location, bool replaces, const InputFiles& inputs);

  // Where to build the output. It has its final name, so a driver's side files get theirs.
  [[nodiscard]] std::filesystem::path file() const { return ready() / location_.filename(); }

  // Makes file() with these contents.
  void write(std::string_view contents) const;

  // As the user named it.
  [[nodiscard]] const std::string& output() const { return spec_.path; }

  [[nodiscard]] const OutputSpec& spec() const { return spec_; }
  [[nodiscard]] const Location& location() const { return location_; }

  // Whether it will take the place of a file on a disk.
  [[nodiscard]] bool replaces() const { return replaces_; }
  [[nodiscard]] const ScratchFolder& scratch() const { return scratch_; }

  // The names of the files that have been made beside file(). Throws OutputError if any of them or
  // file() itself may have been cut short, since not every driver checks its writes.
  [[nodiscard]] std::vector<std::string> checked_side_files() const;

 private:
  [[nodiscard]] std::filesystem::path ready() const { return scratch_ / "ready"; }

  OutputSpec spec_;
  Location location_;
  bool replaces_;
  ScratchFolder scratch_;
};

}  // namespace clino
