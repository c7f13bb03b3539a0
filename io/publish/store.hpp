#pragma once

// A Store is a destination for outputs: a disk, a bucket or a pipe. They differ only in the few
// operations below. The safety checks and the order of a commit are the same for every store.

#include <memory>
#include <optional>
#include <vector>

#include "clino/options.hpp"
#include "io/publish/location.hpp"

namespace clino {

// What currently exists at a location.
struct Entry {
  enum class Kind {
    absent,
    file,    // includes a Zarr store, the only folder that is treated as a file
    other,   // a folder or a device
    denied,  // the server refuses to answer, so a file may exist
  };
  Kind kind = Kind::absent;
  std::uint64_t size = 0;
  std::string etag;    // set only in object storage
  std::string reason;  // why access was denied

  [[nodiscard]] bool exists() const { return kind == Kind::file || kind == Kind::other; }
  [[nodiscard]] bool may_exist() const { return kind != Kind::absent; }
};

// One step of a commit. Each method but undo() throws OutputError if it fails.
class Change {
 public:
  // How a change can be undone. Changes are applied in this order, so the cheapest to undo come
  // first.
  enum class UndoCost {
    by_renaming,
    by_a_small_upload,
    by_a_large_upload,
    impossible,
  };

  virtual ~Change() = default;

  [[nodiscard]] virtual UndoCost undo_cost() const = 0;

  // Does all the work that has no visible effect. If `may_be_undone`, that includes keeping a copy
  // of what will be replaced.
  virtual void prepare(bool may_be_undone, const Progress& keep_going) = 0;

  // Makes the change atomically.
  virtual void apply(const Progress& keep_going) = 0;

  // Reverts apply(). Returns false if the old state could not be restored.
  [[nodiscard]] virtual bool undo() = 0;
};

// Describes the replacement, creation or removal of one file.
struct Replacement {
  Location target;
  Entry old;
  Path source;            // a finished file in scratch space; empty to remove the target
  Path backup;            // an unused path in scratch space; empty if no undo is needed
  bool overwrite = true;  // if false, fails rather than replace a file that has appeared
};

class Store {
 public:
  virtual ~Store() = default;

  // Whether the store is not a local disk. Each query of a remote store costs a request, and its
  // outputs are built in the temporary folder.
  [[nodiscard]] virtual bool is_remote() const = 0;

  // look_at() and look() return what exists at each location. They throw OutputError if the network
  // fails.
  [[nodiscard]] virtual std::vector<Entry> look_at(const std::vector<Location>& files) const = 0;
  [[nodiscard]] Entry look(const Location& file) const { return look_at({file}).front(); }

  // Returns the sorted names in the folder of `file`, or nullopt if the folder may not be listed.
  [[nodiscard]] virtual std::optional<std::vector<std::string>> names_beside(
      const Location& file) const = 0;

  // Returns a local path that holds the file. A remote file is first downloaded to `copy`.
  [[nodiscard]] virtual Path on_disk(const Location& file, const Path& copy) const = 0;

  // Returns the Change that carries out `replacement`. Returns null if this store cannot hold the
  // file, as a pipe cannot hold side files.
  [[nodiscard]] virtual std::unique_ptr<Change> change(Replacement replacement) const = 0;
};

const Store& disk_store();
const Store& bucket_store();
const Store& pipe_store();

// Returns up to `most` bytes from the start of a file in any store, or an empty string if the file
// is absent.
std::string start_of(const Location& file, std::size_t most);

// Both throw OutputError: the first because the file exists, the second because the server refuses
// to say whether it does.
[[noreturn]] void refuse_to_replace(const Location& file);
[[noreturn]] void refuse_unknown_existence(const Location& file, const Entry& entry);

}  // namespace clino
