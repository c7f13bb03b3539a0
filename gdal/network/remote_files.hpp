#pragma once

#include <list>
#include <span>

#include "core/pipeline/stored.hpp"
#include "gdal/network/requests.hpp"
#include "gdal/network/server.hpp"

namespace clino {

// The remote files that a job reads. All of its threads share what is fetched, so that no byte
// comes twice while it is still of use. Any thread may call these.
class RemoteFiles {
 public:
  class File;

  struct Status {
    Reply reply;
    RemoteVersion version;
  };

  // What it holds, read and unread, for a job with a few threads.
  static constexpr Index usual_bytes = Index{64} << 20;

  explicit RemoteFiles(Requests& requests) : requests_(requests) {}

  // Asks for the file, unless that has been done, and returns at once.
  std::shared_ptr<File> find(const Address& address);

  Status status_of(const File& file);

  // `into` lies within the file.
  Reply read(const std::shared_ptr<File>& file, std::uint64_t offset, std::span<std::byte> into);

  // Starts to fetch bytes that will each be read soon, those that touch in one request.
  void prefetch(const std::shared_ptr<File>& file, std::vector<ByteRange> ranges);

  // Asks afresh for all of them at once, and keeps nothing.
  std::vector<Status> statuses_now(const std::vector<Address>& addresses);

  // Nothing unless the file has been opened.
  std::optional<RemoteVersion> version_read(const Address& address);

  // Throws InputError unless each of these that has been read still has the same version.
  void require_unchanged(const std::vector<Address>& addresses);

  // Text that changes whenever the file does. If the server gives no ETag and no time, that takes
  // reading all of it.
  std::string fingerprint_of(const Address& address);

  // Whether two files that are here have the same size and first bytes.
  bool look_alike(const std::shared_ptr<File>& one, const std::shared_ptr<File>& other);

  // The file's first bytes, up to 512 of them.
  std::string start_of(const std::shared_ptr<File>& file);

  // For a file that has been written since.
  void forget(const Address& address);

  // The names in a folder, in order.
  Reply list(const Address& folder, std::vector<std::string>& names);

  // Whether the file is in its folder's list; nothing if that folder has not been listed.
  [[nodiscard]] std::optional<bool> is_listed(const Address& address);

 private:
  struct Piece;
  using Pieces = std::map<std::uint64_t, std::shared_ptr<Piece>>;

  // These need the lock.
  std::shared_ptr<Piece> fetch(const std::shared_ptr<File>& file, ByteRange range, bool ahead);
  std::shared_ptr<Piece> piece_at(const std::shared_ptr<File>& file, ByteRange wanted);
  void mark_read(const std::shared_ptr<Piece>& piece, std::uint64_t bytes);

  Requests& requests_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<File>> files_;
  std::map<std::string, std::vector<std::string>> folders_;  // their names, in order
  std::list<std::shared_ptr<Piece>> read_;                   // the least recently first
  std::uint64_t read_bytes_ = 0;
  std::uint64_t ahead_bytes_ = 0;
};

}  // namespace clino
