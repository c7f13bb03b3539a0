#pragma once

#include <list>
#include <span>

#include "core/stored.hpp"
#include "gdal/network/address.hpp"
#include "gdal/network/requests.hpp"

namespace clino {

// A job's remote inputs. All of its threads share what is fetched, so that no byte comes twice
// while it is still of use. Any thread may call these.
class RemoteFiles {
 public:
  class File;

  struct Status {
    Reply reply;
    std::uint64_t size = 0;
    std::int64_t seconds = 0;  // of its last change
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

  // Asks afresh, and keeps nothing.
  Status status_now(const Address& address);

  // Throws InputError if a file that was read by ranges now has another size or time.
  void require_unchanged();

  // For a file that has been written since.
  void forget(const Address& address);

  // The names in a folder; none if the server gives no list.
  std::vector<std::string> list(const Address& folder);

  // Whether the folder was listed and lacks the file.
  [[nodiscard]] bool is_known_absent(const Address& address);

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
