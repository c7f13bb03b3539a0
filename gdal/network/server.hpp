#pragma once

// Reading from a web server or object storage. Each call is a single attempt that blocks until it
// has an answer, so only the threads of Requests make these calls.

#include <cstdint>
#include <span>
#include <vector>

#include "gdal/network/reply.hpp"

namespace clino {

// Identifies one version of a remote file's content. A server may omit either header.
struct RemoteVersion {
  std::uint64_t size = 0;
  std::string etag;
  std::string last_modified;

  // The ETag is preferred. Last-Modified has only whole seconds, and changes even when identical
  // bytes are copied over the file.
  [[nodiscard]] const std::string& validator() const { return etag.empty() ? last_modified : etag; }
  [[nodiscard]] bool same_as(const RemoteVersion& other) const {
    return size == other.size && validator() == other.validator();
  }
};

// The answer to the first request for a file.
struct FileStart {
  static constexpr std::uint64_t usual_bytes = 16 << 10;

  RemoteVersion version;
  std::vector<std::byte> bytes;  // the first `usual_bytes`, or all if ranges are unsupported
};

class Server {
 public:
  virtual ~Server() = default;

  // Fetches the file's version and its first bytes.
  virtual Reply open(const Address& address, FileStart& start) const = 0;

  // Fetches only the file's version. Unlike open(), this never downloads a large file.
  virtual Reply look(const Address& address, RemoteVersion& version) const = 0;

  // Reads from `offset` into `missing`, and shrinks `missing` to the part that is still unfilled. A
  // server may send fewer bytes than were asked for.
  virtual Reply read(const Address& address, const RemoteVersion& version, std::uint64_t offset,
                     std::span<std::byte>& missing) const = 0;

  // Lists a folder. The reply is `here` only if the listing is complete.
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

  // Returns the value of the last header with this name, since the headers of redirections come
  // first. Returns an empty string if there is none.
  [[nodiscard]] std::string operator[](std::string_view name) const;

  // Returns the offset at which a partial response starts, or nullopt without a Content-Range.
  [[nodiscard]] std::optional<std::uint64_t> first_byte() const;

  // Returns the size of the whole file, or nullopt if the headers do not state it.
  [[nodiscard]] std::optional<std::uint64_t> file_size() const;

  [[nodiscard]] RemoteVersion version(std::uint64_t size) const;

  // Returns the wait that Retry-After asks for, in seconds from now, or 0 without that header.
  [[nodiscard]] double retry_after() const;

 private:
  std::vector<std::string> lines_;
};

}  // namespace clino
