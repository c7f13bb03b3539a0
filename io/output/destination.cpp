#include "io/output/destination.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "io/file_status.hpp"
#include "io/output/posix_file.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

// Writing to a link means writing to what it points at, even if that is not there yet.
fs::path followed(fs::path path, const std::string& output) {
  std::error_code error;
  for (int links = 0; fs::is_symlink(path, error); ++links) {
    path = path.parent_path() / fs::read_symlink(path, error);
    if (error || links > 40) fail_to_write(output, ELOOP);
  }
  path = fs::absolute(path, error);
  if (error) fail_to_write(output, error.value());
  return path;
}

int exchange(const fs::path& one, const fs::path& other) {
  return renameat2(AT_FDCWD, one.c_str(), AT_FDCWD, other.c_str(), RENAME_EXCHANGE);
}

void sync_to_disk(const fs::path& path, const std::string& output) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool synced =
      descriptor >= 0 && ((is_store(path) ? syncfs : fsync)(descriptor) == 0 || errno == EINVAL);
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  if (!synced) fail_to_write(output, error);
}

}  // namespace

Destination::Destination(std::string output, bool overwrite, const InputFiles& inputs)
    : output_(std::move(output)), overwrite_(overwrite), inputs_(inputs) {
  if (output_.empty() || is_virtual_path(output_)) {
    throw OutputError(fmt::format(
        "Cannot write \"{}\" whole or not at all; name a file on a disk, or in object storage.",
        output_));
  }
  target_ = followed(output_, output_);
  refuse_if_taken(output_);
  for (const fs::path& side : side_files()) inputs_.refuse_to_destroy(side, output_);
  replaces_ = status_of(target_).has_value();
}

// GDAL would take these for the new file's statistics, overviews and mask.
std::vector<fs::path> Destination::side_files() const {
  std::vector<fs::path> files;
  for (const std::string& base : {output_, target_.string()}) {
    for (const char* suffix : {".aux.xml", ".aux", ".ovr", ".OVR", ".ovr.aux.xml", ".msk", ".MSK",
                               ".msk.ovr", ".msk.aux.xml"}) {
      files.emplace_back(base + suffix);
    }
  }
  return files;
}

// These are named after the output's stem, so they are the old output's only if no other file that
// could own them has that stem too.
std::vector<fs::path> Destination::side_files_by_stem() const {
  const std::string extension = target_.extension();
  std::vector<std::string> suffixes{".prj", ".wld", ".aux", ".rrd"};
  if (extension.size() > 2)
    suffixes.insert(suffixes.end(),
                    {extension + "w", fmt::format(".{}{}w", extension[1], extension.back())});
  const auto is_side_file = [&](const fs::path& path) {
    return std::ranges::count(suffixes, lowercase(path.extension().string())) > 0;
  };

  std::vector<fs::path> files;
  if (!replaces_ || is_one_of(extension_of(output_), {"csv", "vrt"}) || is_side_file(target_))
    return files;
  for (const std::string& suffix : suffixes) {
    for (const std::string& spelling : {lowercase(suffix), uppercase(suffix)}) {
      const fs::path side = fs::path(target_).replace_extension(spelling);
      if (!names_.contains(side.filename()) && status_of(side) && !inputs_.contains(side))
        files.push_back(side);
    }
  }
  std::error_code error;
  for (fs::directory_iterator entry(target_.parent_path(), error), end;
       !files.empty() && entry != end; entry.increment(error)) {
    const fs::path& other = entry->path();
    if (other.stem() != target_.stem() || names_.contains(other.filename()) || is_side_file(other))
      continue;
    // A world file with the output's own letters stays the output's.
    std::erase_if(files,
                  [&](const fs::path& side) { return !lowercase(side.string()).ends_with('w'); });
  }
  return files;
}

void Destination::refuse_if_taken(const fs::path& path) const {
  inputs_.refuse_to_destroy(path, output_);
  const auto status = status_of(path);
  if (!path.has_filename() || (status && !S_ISREG(status->st_mode) && !is_store(path))) {
    throw OutputError(fmt::format("{} is a folder or a device; name a file.", path.string()));
  }
  if (status && !overwrite_) {
    throw OutputError(fmt::format("{} already exists; --overwrite replaces it.", path.string()));
  }
}

void Destination::move(const fs::path& from, const fs::path& to) const {
  if (!overwrite_) {  // in one step, in case the file has appeared since we looked
    if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return;
    refuse_if_taken(to);
  }
  // A folder cannot be renamed over anything, so the two change places, and the old one goes with
  // the scratch folder.
  const bool swaps = status_of(to) && (is_store(from) || is_store(to));
  if ((swaps ? exchange(from, to) : rename(from.c_str(), to.c_str())) != 0)
    fail_to_write(output_, errno);
}

void Destination::prepare(const fs::path& ready) {
  std::error_code error;
  for (fs::directory_iterator entry(ready, error), end; entry != end; entry.increment(error)) {
    names_.insert(entry->path().filename());
  }
  if (error || !names_.contains(target_.filename()))
    fail_to_write(output_, error ? error.value() : ENOENT);

  const fs::path place = target_.parent_path();
  const std::vector<fs::path> stale = side_files();
  for (const fs::path& name : names_) {
    if (std::find(stale.begin(), stale.end(), place / name) == stale.end())
      refuse_if_taken(place / name);
    if (const auto old = status_of(place / name)) {
      // Not every file system has modes.
      if (is_store(ready / name) == is_store(place / name))
        chmod((ready / name).c_str(), old->st_mode & 0777U);
      sync_to_disk(ready / name, output_);
    }
  }
  replaces_ = status_of(target_).has_value();
}

void Destination::keep_old_as(const fs::path& backup) const {
  if (std::error_code ignored; replaces_) fs::create_hard_link(target_, backup, ignored);
}

void Destination::move_main_file(const fs::path& ready) const {
  move(ready / target_.filename(), target_);
}

void Destination::take_back(const fs::path& ready, const fs::path& backup) const {
  std::error_code ignored;
  if (!replaces_) return void(fs::remove_all(target_, ignored));
  if (exchange(ready / target_.filename(), target_) != 0) fs::rename(backup, target_, ignored);
}

void Destination::move_side_files(const fs::path& ready) const {
  std::vector<fs::path> stale = side_files();
  for (const fs::path& side : side_files_by_stem()) stale.push_back(side);
  for (const fs::path& side : stale) {
    if (unlink(side.c_str()) != 0 && status_of(side)) {
      throw OutputError(
          fmt::format("{} is written, but the old {} cannot be removed and will misdescribe it.",
                      output_, side.string()));
    }
  }
  for (const fs::path& name : names_) {
    if (name != target_.filename()) move(ready / name, target_.parent_path() / name);
  }
}

}  // namespace clino
