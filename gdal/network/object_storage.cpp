#include "gdal/network/object_storage.hpp"

#include <cpl_vsi_virtual.h>

#include <fstream>
#include <set>

#include "core/text.hpp"
#include "gdal/network/server.hpp"
#include "gdal/network/storage_call.hpp"

namespace clino {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

// Returns the reply for a failed call. If a retry may follow, clears GDAL's cache for the folder:
// GDAL remembers that a file was missing or unlisted, and would answer the retry from that.
Reply reply_clearing_cache(const StorageCall& call) {
  Reply reply = call.reply();
  const std::string name = call.name();
  if (!reply.is_final()) VSICurlPartialClearCache(name.substr(0, name.rfind('/')).c_str());
  return reply;
}

class ObjectStorage final : public Server {
 public:
  Reply open(const Address& address, FileStart& start) const override {
    if (Reply reply = look(address, start.version); !reply.here()) return reply;
    start.bytes.resize(std::min(FileStart::usual_bytes, start.version.size));
    if (start.bytes.empty()) return {};
    // GDAL has kept these bytes from the request for the headers.
    const StorageCall call(address);
    const VsiFile file(VSIFOpenExL(call.name(), "rb", TRUE));
    if (!file) return reply_clearing_cache(call);
    start.bytes.resize(VSIFReadL(start.bytes.data(), 1, start.bytes.size(), file.get()));
    return {};
  }

  Reply look(const Address& address, RemoteVersion& version) const override {
    const StorageCall call(address);
    const ResponseHeaders headers(
        take_strings(VSIGetFileMetadata(call.name(), "HEADERS", nullptr)));
    const bool is_empty = call.status() == 416;  // an empty object has no range to return
    if (!is_empty && !headers.file_size()) return reply_clearing_cache(call);
    version = headers.version(headers.file_size().value_or(0));
    return {};
  }

  // GDAL does not expose the headers of a ranged read, so a changed object is noticed only when the
  // job checks its version again.
  Reply read(const Address& address, const RemoteVersion& /*version*/, std::uint64_t offset,
             std::span<std::byte>& missing) const override {
    const StorageCall call(address);
    const VsiFile file(VSIFOpenExL(call.name(), "rb", TRUE));
    const std::size_t count = file ? reinterpret_cast<const VSIVirtualHandle*>(file.get())
                                         ->PRead(missing.data(), missing.size(), offset)
                                   : 0;
    if (call.status() == 416) return another_version();
    if (count == 0 || count > missing.size()) return reply_clearing_cache(call);
    missing = missing.subspan(count);
    return {};
  }

  Reply list(const Address& folder, std::vector<std::string>& names) const override {
    constexpr std::size_t most_names = 5'000'000;
    const StorageCall call(folder);
    const std::unique_ptr<VSIDIR, Closer<VSICloseDir>> entries(
        VSIOpenDir(call.name(), 0, list_of({"CACHE_ENTRIES=NO"}).List()));
    std::set<std::string> seen;
    std::size_t repeats = 0;  // an object and a prefix on another page may share a name
    while (const VSIDIREntry* entry = entries ? VSIGetNextDirEntry(entries.get()) : nullptr) {
      if (!seen.insert(entry->pszName).second) ++repeats;
      if (repeats > seen.size() || seen.size() > most_names || Requests::is_abandoned())
        return {Reply::Kind::denied, "its list does not end"};
    }
    if (call.failed()) return call.reply();
    names.assign(seen.begin(), seen.end());
    return {};
  }
};

// GDAL has no call to cancel an upload, and closing one completes it unless it has met an error.
// Seeking provokes such an error, after which GDAL removes the parts.
void cancel_upload(VsiFile upload) {
  static_cast<void>(VSIFSeekL(upload.get(), VSIFTellL(upload.get()) + 1, SEEK_SET));
}

Reply send_file(const Path& from, const Address& to, std::uint64_t part_bytes, UploadState& state) {
  const StorageCall call(to);
  std::ifstream file(from.native().c_str(), std::ios::binary);
  Reply unreadable{Reply::Kind::denied, "the temporary file cannot be read"};
  if (!file) return unreadable;
  // On Azure, ask for a block blob: GDAL's default append blob is visible while incomplete.
  VsiFile upload(
      VSIFOpenEx2L(call.name(), "wb", TRUE,
                   to.root.starts_with("/vsiaz/") ? list_of({"BLOB_TYPE=BLOCK"}).List() : nullptr));
  if (!upload) return call.reply();
  std::vector<char> bytes(mebibyte);
  for (std::uint64_t sent = 0;;) {
    if (file.bad() || state.cancelled) {
      cancel_upload(std::move(upload));
      state.has_parts = false;
      return file.bad() ? unreadable : Reply{Reply::Kind::stopped, "the job was stopped"};
    }
    if (file.eof()) break;
    const auto count = static_cast<std::size_t>(file.read(bytes.data(), mebibyte).gcount());
    sent += count;
    if (sent >= part_bytes) state.has_parts = true;
    if (VSIFWriteL(bytes.data(), 1, count, upload.get()) != count) return call.reply();
  }
  return VSIFCloseL(upload.release()) == 0 ? Reply() : call.reply();
}

// Whether the object has the same bytes as the local file. This downloads the object.
bool holds_file(const Address& address, const RemoteVersion& version, const Path& path) {
  std::ifstream file(path.native().c_str(), std::ios::binary);
  std::vector<std::byte> theirs(16 * mebibyte);
  std::vector<std::byte> ours(theirs.size());
  for (std::uint64_t offset = 0; offset < version.size && !Requests::is_abandoned();) {
    const std::span all = std::span(theirs).first(std::min(theirs.size(), version.size - offset));
    std::span missing = all;
    if (!object_storage().read(address, version, offset, missing).here()) return false;
    const auto count = static_cast<std::streamsize>(all.size() - missing.size());
    if (!file.read(reinterpret_cast<char*>(ours.data()), count) ||
        !std::equal(ours.begin(), ours.begin() + count, theirs.begin()))
      return false;
    offset += count;
  }
  return !Requests::is_abandoned();
}

// Checks that a multipart upload really made the object. S3 may answer CompleteMultipartUpload with
// status 200 and an error in the body, which GDAL does not read.
Reply check_joined_parts(const Path& from, std::uint64_t size, const Address& to,
                         const RemoteVersion& before) {
  RemoteVersion after;
  Reply reply = object_storage().look(to, after);
  if (reply.denied()) reply.reason += ", when clino looked for the object that it had sent";
  if (!reply.here() && !reply.absent()) return reply;
  // Uploading identical bytes gives the same ETag, so an unchanged version does not prove failure.
  const bool is_new = !after.same_as(before) || after.last_modified != before.last_modified;
  if (reply.here() && after.size == size && (is_new || holds_file(to, after, from))) return {};
  return {Reply::Kind::failed, "it took the parts, but did not make the object"};
}

}  // namespace

const Server& object_storage() {
  static const auto* const storage = new ObjectStorage;  // never freed: may be in use during exit
  return *storage;
}

std::uint64_t part_mebibytes(std::uint64_t file_bytes, std::uint64_t usual,
                             std::uint64_t most_parts) {
  return std::max(usual, file_bytes / (most_parts * mebibyte) + 1);
}

Reply put_object(const Path& from, const Address& to, const GdalSettings& retries,
                 UploadState& state) {
  std::error_code error;
  const std::uint64_t size = std::filesystem::file_size(from, error);
  if (error) return {Reply::Kind::denied, "the temporary file cannot be read"};
  const bool is_azure = to.root.starts_with("/vsiaz/");
  const std::string key = uppercase(to.root.substr(1, 5)) + "_CHUNK_SIZE";  // VSIS3_CHUNK_SIZE
  const std::uint64_t part = part_mebibytes(
      size, CPLScanUIntBig(VSIGetPathSpecificOption(to.for_gdal().c_str(), key.c_str(), "50"), 9),
      is_azure ? 50'000 : 10'000);
  const bool in_parts = size >= part * mebibyte;
  GdalSettings settings = in_parts ? retries : GdalSettings();
  settings.emplace_back(key, std::to_string(part));

  RemoteVersion before;
  if (Reply reply = in_parts ? object_storage().look(to, before) : Reply(); !reply.is_final())
    return reply;
  Reply reply = [&] {
    const ThreadSettings of_upload(settings);
    return send_file(from, to, part * mebibyte, state);
  }();
  if (reply.here() && in_parts) reply = check_joined_parts(from, size, to, before);
  // GDAL leaves the parts on the server if the last part fails, or if joining them fails.
  if (!reply.here() && state.has_parts) abort_uploads(to);
  state.has_parts = false;
  return reply;
}

Reply abort_uploads(const Address& address) {
  const StorageCall call(address);
  return VSIAbortPendingUploads(call.name()) != 0 ? Reply() : call.reply();
}

Reply delete_object(const Address& address) {
  // GDAL deletes only objects that it has seen to exist. Looking first also gives the cause when
  // the object cannot be seen.
  RemoteVersion version;
  if (Reply reply = object_storage().look(address, version); !reply.here()) return reply;
  const StorageCall call(address);
  return VSIUnlink(call.name()) == 0 ? Reply() : call.reply();
}

}  // namespace clino
