
#include <algorithm>

#include "core/platform/file.hpp"
#include "core/platform/file_system.hpp"
#include "io/publish/store.hpp"
#include "io/zarr_store.hpp"

namespace clino {
namespace {

namespace fs = std::filesystem;

class Renaming final : public Change {
 public:
  explicit Renaming(Replacement replacement)
      : what_(std::move(replacement)), target_(what_.target.path()) {}

  [[nodiscard]] UndoCost undo_cost() const override { return UndoCost::by_renaming; }

  // The new file is synced to disk before the old one is replaced, so a power cut cannot lose both.
  void prepare(bool /*may_be_undone*/, const Progress& /*keep_going*/) override {
    std::error_code ignored;
    const fs::file_status old = fs::status(target_, ignored);
    if (what_.source.empty() || !fs::exists(old)) return;
    // Not every file system has permissions, so a failure to copy them is no error.
    if (is_zarr_store(what_.source) == fs::is_directory(old))
      fs::permissions(what_.source, old.permissions() & fs::perms::all, ignored);
    require_success(sync_to_disk(what_.source));
  }

  void apply(const Progress& /*keep_going*/) override {
    require_success(what_.source.empty() ? remove_target() : replace_target());
  }

  bool undo() override {
    switch (old_file_) {
      case OldFile::none: return what_.source.empty() || !rename_file(target_, what_.source);
      case OldFile::at_source: return !rename_file(what_.source, target_, IfTaken::exchange);
      case OldFile::at_backup:
        // A folder cannot replace another. If it will not move aside, the next step fails too.
        if (is_zarr_store(target_) || is_zarr_store(what_.backup))
          std::ignore = rename_file(target_, what_.source);
        return !rename_file(what_.backup, target_);
      default: return false;
    }
  }

 private:
  enum class OldFile { none, at_source, at_backup, gone };

  void require_success(const std::error_code& error) const {
    if (error) fail_to_write(what_.target.name(), error);
  }

  std::error_code remove_target() {
    old_file_ = OldFile::at_backup;
    if (!what_.backup.empty() && !rename_file(target_, what_.backup)) return {};
    std::error_code error;
    const bool existed =
        is_zarr_store(target_) ? fs::remove_all(target_, error) > 0 : fs::remove(target_, error);
    old_file_ = existed ? OldFile::gone : OldFile::none;
    return error;
  }

  // Tries each method in turn, safest first: a rename that never overwrites, an atomic exchange, a
  // rename after a hard link as backup, and two renames. Network file systems support only the
  // plain rename, and some of them have no hard links.
  std::error_code replace_target() {
    std::error_code error;
    if (!rename_file(what_.source, target_, IfTaken::fail)) return {};
    if (!fs::exists(fs::symlink_status(target_, error))) return rename_file(what_.source, target_);
    if (!what_.overwrite) refuse_to_replace(what_.target);
    // An exchange would move an ordinary folder into the scratch space, where it would be deleted.
    if (fs::is_directory(target_, error) && !is_zarr_store(target_))
      return std::make_error_code(std::errc::is_a_directory);
    old_file_ = OldFile::at_source;
    if (!rename_file(what_.source, target_, IfTaken::exchange)) return {};

    old_file_ = OldFile::at_backup;
    if (!is_zarr_store(what_.source)) {
      fs::create_hard_link(target_, what_.backup, error);
      if (!error) return rename_file(what_.source, target_);
    }
    error = rename_file(target_, what_.backup);
    if (error) return error;
    error = rename_file(what_.source, target_);
    if (error) std::ignore = rename_file(what_.backup, target_);  // the first error is the cause
    return error;
  }

  Replacement what_;
  Path target_;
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
      const bool is_file = status->is_regular || is_zarr_store(files[k].path());
      entries[k] = {is_file ? Entry::Kind::file : Entry::Kind::other,
                    static_cast<std::uint64_t>(status->size)};
    }
    return entries;
  }

  [[nodiscard]] std::optional<std::vector<std::string>> names_beside(
      const Location& file) const override {
    std::vector<std::string> names;
    std::error_code error;
    for (fs::directory_iterator entry(file.path().parent_path(), error), end; entry != end;
         entry.increment(error))
      names.push_back(Path(entry->path()).filename());
    if (error && error != std::errc::no_such_file_or_directory) return std::nullopt;
    std::ranges::sort(names);
    return names;
  }

  [[nodiscard]] Path on_disk(const Location& file, const Path& /*copy*/) const override {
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
