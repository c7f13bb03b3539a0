#pragma once

#include <string>

#include "clino/options.hpp"
#include "io/publish/scratch_folder.hpp"

namespace clino {

// Whether the path is "-" or another name of standard input, or a named pipe.
bool is_stream(const std::string& path);

// Returns the file that the shell has redirected to the stream, as with `< dem.tif`.
std::optional<std::string> redirected_file(const std::string& stream);

// A temporary copy of a stream. A GeoTIFF may keep its directory at its end, so it cannot be read
// as it arrives.
class Spool {
 public:
  // Reads the stream to its end. Throws InputError if it is empty, or OutputError if there is no
  // room.
  Spool(const std::string& stream, const Progress& keep_going);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] const std::string& name() const { return name_; }  // as the user gave it

 private:
  std::string name_;
  ScratchFolder folder_;
  std::string path_;
};

// Whether the path is that of such a copy.
bool is_spooled(const std::string& path);

}  // namespace clino
