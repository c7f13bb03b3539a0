#pragma once

// The places where outputs go. A disk, a bucket and a pipe differ only in these few operations; the
// guards and the order of a commit are the same for all.

#include <memory>
#include <optional>
#include <vector>

#include "clino/options.hpp"
#include "io/publish/location.hpp"

namespace clino {

// What is at a location now.
struct Entry {
  enum class Kind {
    absent,
    file,    // or a Zarr store, the one kind of folder that stands for a file
    other,   // a folder or a device
    denied,  // the server will not say, so there may be a file
  };
  Kind kind = Kind::absent;
  std::uint64_t size = 0;
  std::string etag;    // of an object
  std::string reason;  // of a denial

  [[nodiscard]] bool exists() const { return kind == Kind::file || kind == Kind::other; }
  [[nodiscard]] bool may_exist() const { return kind != Kind::absent; }
};

// One step of a commit. Each method but undo() throws OutputError if it fails.
class Change {
 public:
  // Changes are made in this order, so that those that can be undone cheaply come first.
  enum class Undoing {
    by_renaming,
    by_a_small_upload,
    by_a_large_upload,
    impossible,
  };

  virtual ~Change() = default;

  [[nodiscard]] virtual Undoing undoing() const = 0;

  // Does all that can be done while nothing shows. If `may_be_undone`, that includes keeping a copy
  // of what will be replaced.
  virtual void prepare(bool may_be_undone, const Progress& keep_going) = 0;

  // It happens whole or not at all.
  virtual void apply(const Progress& keep_going) = 0;

  // After apply(). Returns false if the old state could not be restored.
  [[nodiscard]] virtual bool undo() = 0;
};

// The replacing of one file, its creation, or its removal.
struct Replacement {
  Location target;
  Entry old;
  std::filesystem::path source;  // a finished file in scratch space; empty to remove the target
  std::filesystem::path backup;  // a free name in scratch space; empty if there is no need to undo
  bool overwrite = true;         // if not, a file that appears meanwhile is kept, and it fails
};

class Store {
 public:
  virtual ~Store() = default;

  // If so, each question costs a request, and outputs are built in the temporary folder.
  [[nodiscard]] virtual bool is_remote() const = 0;

  // These throw OutputError if the network fails.
  [[nodiscard]] virtual std::vector<Entry> look_at(const std::vector<Location>& files) const = 0;
  [[nodiscard]] Entry look(const Location& file) const { return look_at({file}).front(); }

  // The names in that file's folder, in order. Nothing if the folder may not be listed.
  [[nodiscard]] virtual std::optional<std::vector<std::string>> names_beside(
      const Location& file) const = 0;

  // A path on a disk that holds the file: its own, or else `copy`.
  [[nodiscard]] virtual std::filesystem::path on_disk(const Location& file,
                                                      const std::filesystem::path& copy) const = 0;

  // Null if this store has no place for the file.
  [[nodiscard]] virtual std::unique_ptr<Change> change(Replacement replacement) const = 0;
};

const Store& disk_store();
const Store& bucket_store();
const Store& pipe_store();

// Up to `most` bytes from the start of a file in any store. Empty if it is absent.
std::string start_of(const Location& file, std::size_t most);

// These throw OutputError, for a file that exists and for one that is denied.
[[noreturn]] void refuse_to_replace(const Location& file);
[[noreturn]] void refuse_to_guess(const Location& file, const Entry& entry);

}  // namespace clino
