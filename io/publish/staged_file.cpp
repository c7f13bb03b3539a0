#include "io/publish/staged_file.hpp"

#include <cpl_minixml.h>

#include "clino/errors.hpp"
#include "core/platform/file_system.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "io/publish/store.hpp"

namespace clino {

StagedFile::StagedFile(OutputSpec spec, Location location, bool replaces, const InputFiles& inputs)
    : spec_(std::move(spec)),
      location_(std::move(location)),
      replaces_(replaces && !location_.store().is_remote()),
      scratch_(location_.store().is_remote()
                   ? ScratchFolder(output())
                   : ScratchFolder(location_.path(), output(), inputs, spec_.if_busy)) {
  std::error_code error;
  std::filesystem::create_directory(ready(), error);
  if (error) fail_to_write(output(), error);
}

void StagedFile::write(std::string_view contents) const {
  File made(file(), output());
  made.append(std::as_bytes(std::span(contents)));
  made.close();
}

std::vector<std::string> StagedFile::checked_side_files() const {
  namespace fs = std::filesystem;
  std::vector<std::string> names;
  std::uintmax_t largest = 0;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(ready(), error), end; entry != end;
       entry.increment(error)) {
    std::error_code is_a_folder;
    const std::uintmax_t size = entry->file_size(is_a_folder);
    if (!is_a_folder) largest = std::max(largest, size);
    if (entry.depth() == 0) names.push_back(Path(entry->path()).filename());
  }
  if (error) fail_to_write(output(), error);
  scratch_.require_room_left(largest);
  // The shapefile driver puts the extension in lower case, whatever it is given.
  if (const auto made = std::ranges::find(names, lowercase(location_.filename()), lowercase);
      made != names.end() && std::ranges::count(names, location_.filename()) == 0) {
    error = rename_file(ready() / *made, file());
    if (error) fail_to_write(output(), error);
    *made = location_.filename();
  }
  if (std::erase(names, location_.filename()) == 0) fail_to_write(output(), ENOENT);
  for (const std::string& name : names) {
    const GdalLog suppressed;
    if (name.ends_with(".aux.xml") && !CPLXMLTreeCloser(CPLParseXMLFile((ready() / name).c_str())))
      fail_to_write(output(), EIO);
  }
  std::ranges::sort(names);
  return names;
}

}  // namespace clino
