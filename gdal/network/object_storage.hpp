#pragma once

// Writing to and deleting from object storage. Each call is a single attempt, to be run on a thread
// of Requests. See server.hpp for reading.

#include <atomic>

#include "core/platform/path.hpp"
#include "gdal/network/reply.hpp"
#include "gdal/network/requests.hpp"

namespace clino {

// State shared between the thread that performs an upload and the job that waits for it.
struct UploadState {
  std::atomic<bool> cancelled = false;
  std::atomic<bool> has_parts = false;  // the server holds unjoined parts, and charges for them
};

// Uploads a file, in parts if it is large. The reply is `here` only if the object holds the file
// afterwards. `retries` are the settings with which GDAL repeats a part that fails.
Reply put_object(const Path& from, const Address& to, const GdalSettings& retries,
                 UploadState& state);

// Aborts the unfinished multipart uploads whose keys start with the address's key.
Reply abort_uploads(const Address& address);

Reply delete_object(const Address& address);

// Returns the part size for an upload in MiB: `usual`, or more if the file would otherwise need
// more than `most_parts` parts.
std::uint64_t part_mebibytes(std::uint64_t file_bytes, std::uint64_t usual,
                             std::uint64_t most_parts);

}  // namespace clino
