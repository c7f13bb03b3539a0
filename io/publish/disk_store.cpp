#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "io/file_status.hpp"
#include "io/output/posix_file.hpp"
#include "io/publish/store.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

bool renamed(const fs::path& from, const fs::path& to, unsigned flags = 0) {
  return (flags == 0 ? rename(from.c_str(), to.c_str())
                     : renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), flags)) == 0;
}

void sync_to_disk(const fs::path& path, const std::string& output) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const bool synced =
      descriptor >= 0 && ((is_store(path) ? syncfs : fsync)(descriptor) == 0 || errno == EINVAL);
  const int error = errno;
  if (descriptor >= 0) close(descriptor);
  if (!synced) fail_to_write(output, error);
}

class Renaming final : public Change {
 public:
  explicit Renaming(Replacement replacement)
      : what_(std::move(replacement)), target_(what_.target.path()) {}

  [[nodiscard]] Undoing undoing() const override { return Undoing::by_renaming; }

  // The new file reaches the disk before the old one goes, so a power cut cannot leave neither.
  void prepare(bool /*may_be_undone*/, const Progress& /*keep_going*/) override {
    const auto old = what_.source.empty() ? std::nullopt : status_of(target_);
    if (!old) return;
    // Not every file system has modes, so a failure is no error.
    if (is_store(what_.source) == S_ISDIR(old->st_mode))
      chmod(what_.source.c_str(), old->st_mode & 0777U);
    sync_to_disk(what_.source, what_.target.name());
  }

  void apply(const Progress& /*keep_going*/) override {
    if (!(what_.source.empty() ? removed() : placed())) fail_to_write(what_.target.name(), errno);
  }

  bool undo() override {
    switch (old_file_) {
      case OldFile::none: return what_.source.empty() || renamed(target_, what_.source);
      case OldFile::at_source: return renamed(what_.source, target_, RENAME_EXCHANGE);
      case OldFile::at_backup:
        if (is_store(target_) || is_store(what_.backup)) renamed(target_, what_.source);
        return renamed(what_.backup, target_);
      default: return false;
    }
  }

 private:
  enum class OldFile { none, at_source, at_backup, gone };

  bool removed() {
    old_file_ = OldFile::at_backup;
    if (!what_.backup.empty() && renamed(target_, what_.backup)) return true;
    std::error_code error;
    const bool existed =
        is_store(target_) ? fs::remove_all(target_, error) > 0 : fs::remove(target_, error);
    old_file_ = existed ? OldFile::gone : OldFile::none;
    errno = error.value();
    return !error;
  }

  // Network file systems have neither flag of renameat2, and some have no links.
  bool placed() {
    if (renamed(what_.source, target_, RENAME_NOREPLACE)) return true;
    if (std::error_code absent; !fs::exists(fs::symlink_status(target_, absent)))
      return renamed(what_.source, target_);
    if (!what_.overwrite) refuse_to_replace(what_.target);
    // An exchange would move any folder to the scratch space, and so delete it.
    if (std::error_code absent; fs::is_directory(target_, absent) && !is_store(target_))
      return errno = EISDIR, false;
    old_file_ = OldFile::at_source;
    if (renamed(what_.source, target_, RENAME_EXCHANGE)) return true;
    old_file_ = OldFile::at_backup;
    const bool is_linked =
        !is_store(what_.source) && link(target_.c_str(), what_.backup.c_str()) == 0;
    if (!is_linked && !renamed(target_, what_.backup)) return false;
    if (renamed(what_.source, target_)) return true;
    const int error = errno;
    if (!is_linked) renamed(what_.backup, target_);
    return errno = error, false;
  }

  Replacement what_;
  fs::path target_;
  OldFile old_file_ = OldFile::none;
};

class DiskStore final : public Store {
 public:
  [[nodiscard]] bool is_remote() const override { return false; }

  [[nodiscard]] std::vector<Entry> look_at(const std::vector<Location>& files) const override {
    std::vector<Entry> entries(files.size());
    for (std::size_t k = 0; k < files.size(); ++k) {
      const auto status = status_of(files[k].path());
      if (!status) continue;
      const bool is_file = S_ISREG(status->st_mode) || is_store(files[k].path());
      entries[k] = {is_file ? Entry::Kind::file : Entry::Kind::other,
                    static_cast<std::uint64_t>(status->st_size)};
    }
    return entries;
  }

  [[nodiscard]] std::optional<std::vector<std::string>> names_beside(
      const Location& file) const override {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(file.path().parent_path(), error), end; entry != end;
         entry.increment(error))
      names.push_back(entry->path().filename());
    if (error && error != std::errc::no_such_file_or_directory) return std::nullopt;
    std::ranges::sort(names);
    return names;
  }

  [[nodiscard]] fs::path on_disk(const Location& file, const fs::path& /*copy*/) const override {
    return file.path();
  }

  [[nodiscard]] std::unique_ptr<Change> change(Replacement replacement) const override {
    return std::make_unique<Renaming>(std::move(replacement));
  }
};

}  // namespace

const Store& disk_store() {
  static const DiskStore store;
  return store;
}

}  // namespace clino
