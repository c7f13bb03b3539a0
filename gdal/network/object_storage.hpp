#pragma once

// Single tries at changing object storage, for the threads of Requests. See server.hpp for reading.

#include <atomic>
#include <filesystem>

#include "gdal/network/reply.hpp"
#include "gdal/network/requests.hpp"

namespace clino {

// What the job that waits for an upload shares with the thread that makes it.
struct UploadState {
  std::atomic<bool> cancelled = false;
  std::atomic<bool> has_parts = false;  // the server holds some, and charges for them
};

// The reply is `here` only if the object now holds the file. `retries` are the settings with which
// GDAL repeats a part that fails.
Reply put_object(const std::filesystem::path& from, const Address& to, const GdalSettings& retries,
                 UploadState& state);

// Removes the parts of unfinished uploads whose keys start with this one.
Reply abort_uploads(const Address& address);

Reply delete_object(const Address& address);

// The size of an upload's parts in MiB: `usual`, or more if the storage allows too few of those.
std::uint64_t part_mebibytes(std::uint64_t file_bytes, std::uint64_t usual,
                             std::uint64_t most_parts);

}  // namespace clino
