#pragma once

#include <list>
#include <span>

#include "core/pipeline/stored.hpp"
#include "gdal/network/requests.hpp"
#include "gdal/network/server.hpp"

namespace clino {

// A cache of the remote files that a job reads. All the job's threads share it, so that no byte is
// fetched twice while it is still of use. It is thread-safe.
class RemoteFiles {
 public:
  class File;

  struct Status {
    Reply reply;
    RemoteVersion version;
  };

  // The cache's typical size, including prefetched bytes, for a job with a few threads.
  static constexpr Index usual_bytes = Index{64} << 20;

  explicit RemoteFiles(Requests& requests) : requests_(requests) {}

  // Returns a handle to the file without waiting. The first call for an address starts the request
  // that opens the file.
  std::shared_ptr<File> find(const Address& address);

  // Waits for the request that opens the file, and returns its outcome.
  Status status_of(const File& file);

  // Fills `into` with the bytes from `offset`. The range must lie within the file.
  Reply read(const std::shared_ptr<File>& file, std::uint64_t offset, std::span<std::byte> into);

  // Starts fetching ranges that will all be read soon. Adjacent ranges share a request.
  void prefetch(const std::shared_ptr<File>& file, std::vector<ByteRange> ranges);

  // Asks the servers for the current status of all the files, concurrently. The answers neither
  // come from the cache nor go into it.
  std::vector<Status> statuses_now(const std::vector<Address>& addresses);

  // Returns the version that the file had when it was opened, or nullopt if it has not been opened.
  std::optional<RemoteVersion> version_read(const Address& address);

  // Throws InputError if any of these files has changed since it was opened, or cannot be checked.
  // Files that were never opened are skipped.
  void require_unchanged(const std::vector<Address>& addresses);

  // Returns text that changes whenever the file does. If the server gives neither an ETag nor a
  // modification time, this reads and hashes the whole file.
  std::string fingerprint_of(const Address& address);

  // Whether both files exist, and have the same size and the same first 16 KiB.
  bool look_alike(const std::shared_ptr<File>& one, const std::shared_ptr<File>& other);

  // The file's first bytes, up to 512 of them.
  std::string start_of(const std::shared_ptr<File>& file);

  // Drops the cached file and its folder's listing. Call this after writing the file.
  void forget(const Address& address);

  // Drops every request that has failed, so that the next read asks the server again.
  void forget_failures();

  // Lists a folder into `names`, sorted, and remembers the listing for is_listed().
  Reply list(const Address& folder, std::vector<std::string>& names);

  // Whether the file is in its folder's listing, or nullopt if the folder has not been listed.
  [[nodiscard]] std::optional<bool> is_listed(const Address& address);

 private:
  struct Piece;
  using Pieces = std::map<std::uint64_t, std::shared_ptr<Piece>>;

  // The caller must hold `mutex_` for these three functions.
  std::shared_ptr<Piece> fetch(const std::shared_ptr<File>& file, ByteRange range, bool ahead);
  std::shared_ptr<Piece> piece_at(const std::shared_ptr<File>& file, ByteRange wanted);
  void mark_read(const std::shared_ptr<Piece>& piece, std::uint64_t bytes);

  Requests& requests_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<File>> files_;
  std::map<std::string, std::vector<std::string>> folders_;  // each folder's sorted names
  std::list<std::shared_ptr<Piece>> read_;                   // least recently used first
  std::uint64_t read_bytes_ = 0;
  std::uint64_t ahead_bytes_ = 0;
};

}  // namespace clino
