#include "io/output/staging.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/gdal.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

std::optional<struct stat> status_of(const fs::path& path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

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

std::string folder_name(const std::string& file) {
  constexpr std::size_t longest = 200;  // the system allows 255
  if (file.size() <= longest) return "." + file + ".clino-tmp";
  return concat(".", file.substr(0, longest), std::hash<std::string>()(file), ".clino-tmp");
}

void sync_to_disk(const fs::path& path, const std::string& output) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool synced = descriptor >= 0 && (fsync(descriptor) == 0 || errno == EINVAL);
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  if (!synced) fail_to_write(output, error);
}

}  // namespace

void InputFiles::add(const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    if (const auto status = status_of(path)) ids_.emplace(status->st_dev, status->st_ino);
  }
}

bool InputFiles::contains(const fs::path& path) const {
  const auto status = status_of(path);
  return status && ids_.contains({status->st_dev, status->st_ino});
}

Staging::Staging(std::string output, bool overwrite, const InputFiles& inputs)
    : output_(std::move(output)), overwrite_(overwrite), inputs_(inputs) {
  if (output_.empty() || is_virtual_path(output_)) {
    throw OutputError(concat("Cannot write \"", output_,
                             "\" whole or not at all; name a file on a mounted disk."));
  }
  target_ = followed(output_, output_);
  refuse_if_taken(output_);
  for (const fs::path& side : side_files()) refuse_if_input(side);
  replaces_ = status_of(target_).has_value();

  folder_ = target_.parent_path() / folder_name(target_.filename());
  std::error_code ignored;
  for (fs::recursive_directory_iterator left(folder_, ignored), end; left != end;
       left.increment(ignored)) {
    refuse_if_input(left->path());
  }
  lock_folder();
  clear_folder();
  if (mkdir(ready().c_str(), 0777) != 0) {
    const int error = errno;
    fs::remove_all(folder_, ignored);
    fail_to_write(output_, error);
  }
}

Staging::~Staging() {
  clear_folder();
  // The lock goes last, and is held until then.
  unlink(scratch("lock").c_str());
  lock_.reset();
  rmdir(folder_.c_str());
}

void Staging::write(std::string_view contents) const {
  PosixFile made(file(), output_);
  made.append(std::as_bytes(std::span(contents)));
  made.close();
}

void Staging::lock_folder() {
  const std::string busy =
      concat("Another run is writing ", output_, "; wait for it or name another file.");
  if (mkdir(folder_.c_str(), 0777) != 0 && errno != EEXIST) fail_to_write(output_, errno);
  if (std::error_code error; !fs::is_directory(fs::symlink_status(folder_, error))) {
    throw OutputError(
        concat("Cannot write ", output_, " because ", folder_.string(), " is in the way."));
  }
  const int descriptor = lock_.emplace(scratch("lock"), output_).descriptor();
  // A file system without locks is no reason to refuse.
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) throw OutputError(busy);
  // Its last holder may have removed the file between our opening and locking it.
  if (struct stat status{}; fstat(descriptor, &status) != 0 || status.st_nlink == 0)
    throw OutputError(busy);
}

void Staging::clear_folder() const {
  std::error_code error;
  for (fs::directory_iterator entry(folder_, error), end; entry != end; entry.increment(error)) {
    if (entry->path().filename() != "lock") fs::remove_all(entry->path(), error);
  }
}

// GDAL would take these for the new file's statistics, overviews and mask.
std::vector<fs::path> Staging::side_files() const {
  std::vector<fs::path> files;
  for (const std::string& base : {output_, target_.string()}) {
    for (const char* suffix :
         {".aux.xml", ".ovr", ".OVR", ".ovr.aux.xml", ".msk", ".MSK", ".msk.ovr", ".msk.aux.xml"}) {
      files.emplace_back(base + suffix);
    }
  }
  return files;
}

void Staging::refuse_if_input(const fs::path& path) const {
  if (inputs_.contains(path)) {
    throw OutputError(concat("Writing ", output_, " would destroy ", path.string(),
                             ", which is a file of the input; name another output."));
  }
}

void Staging::refuse_if_taken(const fs::path& path) const {
  refuse_if_input(path);
  const auto status = status_of(path);
  if (!path.has_filename() || (status && !S_ISREG(status->st_mode))) {
    throw OutputError(concat(path.string(), " is a folder or a device; name a file."));
  }
  if (status && !overwrite_) {
    throw OutputError(concat(path.string(), " already exists; --overwrite replaces it."));
  }
}

void Staging::require_space(double bytes, std::string_view advice) const {
  const auto refuse_over = [&](std::uintmax_t available, const char* limit) {
    if (bytes <= static_cast<double>(available)) return;
    throw OutputError(concat(output_, " needs at least ", readable_bytes(static_cast<Index>(bytes)),
                             ", but ", limit, readable_bytes(static_cast<Index>(available)), advice,
                             "."));
  };
  std::error_code error;
  // Some network file systems report no size at all.
  if (const fs::space_info disk = fs::space(folder_, error); !error && disk.capacity > 0) {
    refuse_over(disk.available, "the disk's free space is ");
  }
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0) {
    refuse_over(limit.rlim_cur, "the limit on a file's size is ");
  }
}

void Staging::move(const fs::path& from, const fs::path& to) const {
  if (!overwrite_) {  // in one step, in case the file has appeared since we looked
    if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE) == 0) return;
    refuse_if_taken(to);
  }
  if (rename(from.c_str(), to.c_str()) != 0) fail_to_write(output_, errno);
}

// Whatever can fail comes before the first move.
void Staging::prepare() {
  std::error_code error;
  for (fs::directory_iterator entry(ready(), error), end; entry != end; entry.increment(error)) {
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
      chmod((ready() / name).c_str(), old->st_mode & 0777U);  // not every file system has modes
      sync_to_disk(ready() / name, output_);
    }
  }
  replaces_ = status_of(target_).has_value();
}

void Staging::take_back() const {
  std::error_code ignored;
  replaces_ ? fs::rename(scratch("old"), target_, ignored) : void(fs::remove(target_, ignored));
}

void Staging::settle_side_files() const {
  for (const fs::path& side : side_files()) {
    if (unlink(side.c_str()) != 0 && status_of(side)) {
      throw OutputError(concat(output_, " is written, but the old ", side.string(),
                               " cannot be removed and will misdescribe it."));
    }
  }
  for (const fs::path& name : names_) {
    if (name != target_.filename()) move(ready() / name, target_.parent_path() / name);
  }
}

void Staging::publish(std::span<Staging* const> outputs) {
  for (Staging* output : outputs) output->prepare();
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const Staging& output = *outputs[k];
    // A second name keeps the old file until all have moved, if the file system has links.
    if (std::error_code ignored; output.replaces_ && k + 1 < outputs.size()) {
      fs::create_hard_link(output.target_, output.scratch("old"), ignored);
    }
    try {
      output.move(output.file(), output.target_);
    } catch (const OutputError&) {
      for (const Staging* moved : outputs.first(k)) moved->take_back();
      throw;
    }
  }
  for (const Staging* output : outputs) output->settle_side_files();
}

}  // namespace clino
