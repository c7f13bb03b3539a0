#pragma once

// Single tries at a web server or at object storage. Each blocks until it has its answer, so only
// the threads of Requests call these.

#include <cstdint>
#include <span>
#include <vector>

#include "gdal/network/reply.hpp"

namespace clino {

// What tells one content of a remote file from another. A server may leave out either header.
struct RemoteVersion {
  std::uint64_t size = 0;
  std::string etag;
  std::string last_modified;

  // The ETag decides. The time is in whole seconds, and a copy of the same bytes changes it.
  [[nodiscard]] const std::string& validator() const { return etag.empty() ? last_modified : etag; }
  [[nodiscard]] bool same_as(const RemoteVersion& other) const {
    return size == other.size && validator() == other.validator();
  }
};

// The answer to the first request for a file.
struct FileStart {
  static constexpr std::uint64_t usual_bytes = 16 << 10;

  RemoteVersion version;
  std::vector<std::byte> bytes;  // its first `usual_bytes`; all, if the server has no ranges
};

class Server {
 public:
  virtual ~Server() = default;

  virtual Reply open(const Address& address, FileStart& start) const = 0;

  // Like open(), but it never fetches a large file.
  virtual Reply look(const Address& address, RemoteVersion& version) const = 0;

  // Asks for the bytes of `missing` from `offset`, and drops from it those that came. A server may
  // send fewer than were asked for.
  virtual Reply read(const Address& address, const RemoteVersion& version, std::uint64_t offset,
                     std::span<std::byte>& missing) const = 0;

  // The reply is `here` only if the list is complete.
  virtual Reply list(const Address& folder, std::vector<std::string>& names) const = 0;
};

const Server& web_server();
const Server& object_storage();

inline const Server& server_of(const Address& address) {
  return address.is_web() ? web_server() : object_storage();
}

// The headers of a response, in GDAL's form of NAME=VALUE.
class ResponseHeaders {
 public:
  explicit ResponseHeaders(std::vector<std::string> lines) : lines_(std::move(lines)) {}

  // The last one, since those of redirections come first. Empty if there is none.
  [[nodiscard]] std::string operator[](std::string_view name) const;

  // Of a part of a file, from Content-Range.
  [[nodiscard]] std::optional<std::uint64_t> first_byte() const;

  // Nothing if the file's size is not stated.
  [[nodiscard]] std::optional<std::uint64_t> file_size() const;

  [[nodiscard]] RemoteVersion version(std::uint64_t size) const;

  // In seconds from now, or 0.
  [[nodiscard]] double retry_after() const;

 private:
  std::vector<std::string> lines_;
};

}  // namespace clino
