#include "gdal/network/remote_files.hpp"

#include <set>
#include <utility>

#include "core/text.hpp"

namespace clino {
namespace {

constexpr std::uint64_t least_request = FileStart::usual_bytes;
constexpr std::uint64_t most_request = 4 << 20;
constexpr std::uint64_t most_read_bytes = 16 << 20;    // cached after being read, for reuse
constexpr std::uint64_t most_ahead_bytes = 512 << 20;  // reached only if prefetches go unread

using Bytes = std::vector<std::byte>;

// The bytes of a range, which may take several requests and several tries.
struct Download {
  Bytes bytes;
  std::size_t received = 0;
  int requests = 0;

  Reply complete(const Address& address, const RemoteVersion& version, ByteRange range) {
    bytes.resize(range.size);
    const auto most_requests = static_cast<int>(64 + range.size / 512);
    while (received < bytes.size()) {
      if (++requests > most_requests || Requests::is_abandoned())
        return {Reply::Kind::denied, "it sends only a few bytes at a time"};
      std::span missing = std::span(bytes).subspan(received);
      Reply reply = server_of(address).read(address, version, range.offset + received, missing);
      if (!reply.here()) return reply;
      received = bytes.size() - missing.size();
    }
    return {};
  }
};

bool is_ready(const PendingReply& reply) {
  return reply.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

std::string folder_of(const Address& address) {
  return address.root + address.key.substr(0, address.key.rfind('/') + 1);
}

}  // namespace

// A byte range of a file that is cached or being fetched.
struct RemoteFiles::Piece {
  std::weak_ptr<File> file;
  std::uint64_t offset;
  std::uint64_t size;  // for a file's first piece, this may exceed the file's size
  std::shared_ptr<Download> download;
  PendingReply reply;
  std::uint64_t unread = 0;  // prefetched bytes that have yet to be read
  std::optional<std::list<std::shared_ptr<Piece>>::iterator> in_read;

  [[nodiscard]] std::uint64_t end() const { return offset + size; }
};

class RemoteFiles::File {
 public:
  // The request that opens the file fills these in.
  struct Opened {
    Address address;
    RemoteVersion version;
    Bytes whole;  // the entire file, if the server does not support ranges
  };

  std::shared_ptr<Opened> opened;
  PendingReply reply;
  Pieces pieces;
  bool is_prefetched = false;
  std::string digest;  // a hash of the whole file, computed on demand
};

std::shared_ptr<RemoteFiles::File> RemoteFiles::find(const Address& address) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<File>& file = files_[address.for_gdal()];
  if (file) return file;
  file = std::make_shared<File>();
  file->opened = std::make_shared<File::Opened>(File::Opened{address});
  const auto head = std::make_shared<Download>();
  file->reply = requests_.start([head, opened = file->opened] {
    FileStart start;
    if (Reply reply = server_of(opened->address).open(opened->address, start); !reply.here())
      return reply;
    opened->version = start.version;
    if (start.bytes.size() > least_request && start.bytes.size() == start.version.size) {
      opened->whole = std::move(start.bytes);
      return Reply();
    }
    const std::size_t received = std::min<std::size_t>(start.bytes.size(), least_request);
    *head = {std::move(start.bytes), received};
    return head->complete(opened->address, opened->version,
                          {0, std::min(least_request, opened->version.size)});
  });
  mark_read(
      file->pieces[0] = std::make_shared<Piece>(Piece{file, 0, least_request, head, file->reply}),
      0);
  return file;
}

RemoteFiles::Status RemoteFiles::status_of(const File& file) {
  const Reply reply = requests_.wait(file.reply);
  return {reply, reply.here() ? file.opened->version : RemoteVersion()};
}

std::vector<RemoteFiles::Status> RemoteFiles::statuses_now(const std::vector<Address>& addresses) {
  std::vector<std::pair<std::shared_ptr<RemoteVersion>, PendingReply>> asked;
  for (const Address& address : addresses) {
    const auto version =
        std::make_shared<RemoteVersion>(version_read(address).value_or(RemoteVersion()));
    asked.emplace_back(version, requests_.start([address, version] {
      return server_of(address).look(address, *version);
    }));
  }
  std::vector<Status> statuses;
  for (const auto& [version, pending] : asked) {
    // Once the job is stopped, skip the remaining waits: there may be thousands.
    const bool is_stopped = !statuses.empty() && statuses.back().reply.kind == Reply::Kind::stopped;
    const Reply reply = is_stopped ? statuses.back().reply : requests_.wait(pending);
    statuses.push_back({reply, reply.here() ? *version : RemoteVersion()});
  }
  return statuses;
}

std::optional<RemoteVersion> RemoteFiles::version_read(const Address& address) {
  const std::scoped_lock lock(mutex_);
  const auto file = files_.find(address.for_gdal());
  if (file == files_.end() || !is_ready(file->second->reply) || !file->second->reply.get().here())
    return std::nullopt;
  return file->second->opened->version;
}

void RemoteFiles::require_unchanged(const std::vector<Address>& addresses) {
  std::set<std::string> seen;
  std::vector<Address> asked;
  std::vector<RemoteVersion> before;
  for (const Address& address : addresses) {
    std::optional<RemoteVersion> version = version_read(address);
    if (!version || !seen.insert(address.for_gdal()).second) continue;
    asked.push_back(address);
    before.push_back(std::move(*version));
  }
  const std::vector<Status> statuses = statuses_now(asked);
  for (std::size_t k = 0; k < asked.size(); ++k) {
    const auto& [reply, now] = statuses[k];
    // A signed link may have expired since. That is harmless on the web, where the file's version
    // was checked with every range that was read.
    if (reply.denied() && asked[k].is_web()) continue;
    if (reply.kind == Reply::Kind::stopped) throw Cancelled();
    const bool has_changed = reply.absent() || (reply.here() && !now.same_as(before[k]));
    if (has_changed || !reply.here())
      throw InputError(network_failure(asked[k], has_changed ? another_version() : reply), {},
                       has_changed ? ErrorCode::input_changed : ErrorCode::input);
  }
}

std::string RemoteFiles::fingerprint_of(const Address& address) {
  const std::shared_ptr<File> file = find(address);
  const auto [reply, version] = status_of(*file);
  // The code that reads the file will report the failure.
  if (!reply.here()) return "unreadable";
  if (!version.validator().empty()) return fmt::format("{} {}", version.size, version.validator());
  if (const std::scoped_lock lock(mutex_); !file->digest.empty()) return file->digest;
  std::uint64_t hash = 0xCBF29CE484222325;  // FNV-1a, which is the same in every build
  for (std::uint64_t offset = 0; offset < version.size; offset += most_request) {
    Bytes bytes(std::min(most_request, version.size - offset));
    if (!read(file, offset, bytes).here()) return "unreadable";
    for (const std::byte byte : bytes)
      hash = (hash ^ std::to_integer<unsigned>(byte)) * 0x100000001B3;
  }
  const std::scoped_lock lock(mutex_);
  return file->digest = fmt::format("{} {:x}", version.size, hash);
}

bool RemoteFiles::look_alike(const std::shared_ptr<File>& one, const std::shared_ptr<File>& other) {
  const Status first = status_of(*one);
  const Status second = status_of(*other);
  if (!first.reply.here() || !second.reply.here() || first.version.size != second.version.size)
    return false;
  Bytes these(std::min(least_request, first.version.size));
  Bytes those(these.size());
  return read(one, 0, these).here() && read(other, 0, those).here() && these == those;
}

std::string RemoteFiles::start_of(const std::shared_ptr<File>& file) {
  std::string text(std::min<std::uint64_t>(512, status_of(*file).version.size), '\0');
  return !text.empty() && read(file, 0, std::as_writable_bytes(std::span(text))).here() ? text : "";
}

void RemoteFiles::forget(const Address& address) {
  const std::scoped_lock lock(mutex_);
  files_.erase(address.for_gdal());
  folders_.erase(folder_of(address));
}

void RemoteFiles::forget_failures() {
  const auto has_failed = [](const PendingReply& reply) {
    return is_ready(reply) && !reply.get().here() && !reply.get().absent();
  };
  requests_.forget_failures();
  const std::scoped_lock lock(mutex_);
  std::erase_if(files_, [&](const auto& named) { return has_failed(named.second->reply); });
  for (const auto& [name, file] : files_) {
    std::erase_if(file->pieces, [&](const auto& placed) {
      Piece& piece = *placed.second;
      if (!has_failed(piece.reply)) return false;
      if (std::exchange(piece.unread, 0) > 0) ahead_bytes_ -= piece.size;
      piece.file.reset();
      return true;
    });
  }
}

std::shared_ptr<RemoteFiles::Piece> RemoteFiles::fetch(const std::shared_ptr<File>& file,
                                                       ByteRange range, bool ahead) {
  const auto download = std::make_shared<Download>();
  const auto attempt = [download, range, opened = file->opened] {
    return download->complete(opened->address, opened->version, range);
  };
  if (ahead) ahead_bytes_ += range.size;
  return file->pieces[range.offset] = std::make_shared<Piece>(
             Piece{file, range.offset, range.size, download, requests_.start(attempt, !ahead)});
}

// Returns the piece that holds the first wanted byte, and starts fetching one if there is none.
std::shared_ptr<RemoteFiles::Piece> RemoteFiles::piece_at(const std::shared_ptr<File>& file,
                                                          ByteRange wanted) {
  const auto next = file->pieces.upper_bound(wanted.offset);
  std::shared_ptr<Piece> last = next != file->pieces.begin() ? std::prev(next)->second : nullptr;
  if (last && last->end() > wanted.offset) return last;

  // A file that is read straight through gets ever longer requests.
  const bool follows = last && last->end() == wanted.offset && !file->is_prefetched;
  const std::uint64_t begin = std::max(
      last ? last->end() : 0,
      wanted.size < least_request ? wanted.offset / least_request * least_request : wanted.offset);
  const std::uint64_t end =
      std::max(wanted.offset + std::min(wanted.size, 16 * most_request),
               begin + (follows ? std::min(2 * last->size, most_request) : least_request));
  const std::uint64_t limit = next != file->pieces.end() ? next->first : file->opened->version.size;
  return fetch(file, {begin, std::min(end, limit) - begin}, false);
}

// Records that `bytes` of the piece were read. A piece joins the LRU list once all its prefetched
// bytes have been read, and the oldest pieces are evicted to keep within most_read_bytes.
void RemoteFiles::mark_read(const std::shared_ptr<Piece>& piece, std::uint64_t bytes) {
  if (piece->unread > bytes) return void(piece->unread -= bytes);
  if (std::exchange(piece->unread, 0) > 0) ahead_bytes_ -= piece->size;
  if (piece->in_read) return read_.splice(read_.end(), read_, *piece->in_read);
  piece->in_read = read_.insert(read_.end(), piece);
  for (read_bytes_ += piece->size; read_bytes_ > most_read_bytes && read_.size() > 1;
       read_.pop_front()) {
    Piece& oldest = *read_.front();
    read_bytes_ -= oldest.size;
    oldest.in_read.reset();
    if (const auto file = std::exchange(oldest.file, {}).lock()) file->pieces.erase(oldest.offset);
  }
}

Reply RemoteFiles::read(const std::shared_ptr<File>& file, std::uint64_t offset,
                        std::span<std::byte> into) {
  if (!file->opened->whole.empty()) {
    std::copy_n(file->opened->whole.data() + offset, into.size(), into.data());
    return {};
  }
  while (!into.empty()) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Piece> piece = piece_at(file, {offset, into.size()});
    const std::uint64_t count = std::min<std::uint64_t>(into.size(), piece->end() - offset);
    mark_read(piece, count);
    lock.unlock();
    if (Reply reply = requests_.wait(piece->reply); !reply.here()) return reply;
    std::copy_n(piece->download->bytes.data() + (offset - piece->offset), count, into.data());
    offset += count;
    into = into.subspan(count);
  }
  return {};
}

void RemoteFiles::prefetch(const std::shared_ptr<File>& file, std::vector<ByteRange> ranges) {
  constexpr std::uint64_t widest_gap = 256;  // a COG has 8 bytes between its blocks
  if (!file->opened->whole.empty()) return;
  std::ranges::sort(ranges, {}, &ByteRange::offset);
  const std::scoped_lock lock(mutex_);
  file->is_prefetched = true;
  if (ahead_bytes_ > most_ahead_bytes) return;

  ByteRange merged;
  std::uint64_t wanted = 0;  // bytes of `merged` that were asked for, excluding gaps
  const auto send = [&] {
    if (wanted > 0) fetch(file, merged, true)->unread = std::exchange(wanted, 0);
  };
  const auto add = [&](std::uint64_t begin, std::uint64_t end) {
    const auto held = file->pieces.lower_bound(merged.offset);
    if (begin > merged.offset + merged.size + widest_gap || end - merged.offset > most_request ||
        (held != file->pieces.end() && held->first < begin))
      send();
    if (wanted == 0) merged.offset = begin;
    merged.size = end - merged.offset;
    wanted += end - begin;
  };
  std::uint64_t at = 0;
  for (const auto [offset, size] : ranges) {
    const std::uint64_t end = std::min(offset + size, file->opened->version.size);
    for (at = std::max(at, offset); at < end;) {
      const auto next = file->pieces.upper_bound(at);
      if (next != file->pieces.begin() && std::prev(next)->second->end() > at) {
        at = std::prev(next)->second->end();
        continue;
      }
      const std::uint64_t stop = next != file->pieces.end() ? std::min(end, next->first) : end;
      add(std::exchange(at, stop), stop);
    }
  }
  send();
}

Reply RemoteFiles::list(const Address& folder, std::vector<std::string>& names) {
  const auto found = std::make_shared<std::vector<std::string>>();
  Reply reply = requests_.run([found, folder] { return server_of(folder).list(folder, *found); });
  if (!reply.here()) return reply;
  names = *found;
  std::ranges::sort(names);
  const std::scoped_lock lock(mutex_);
  folders_[folder.root + folder.key + (folder.key.ends_with('/') ? "" : "/")] = names;
  return reply;
}

std::optional<bool> RemoteFiles::is_listed(const Address& address) {
  const std::scoped_lock lock(mutex_);
  const auto folder = folders_.find(folder_of(address));
  if (folder == folders_.end()) return std::nullopt;
  return std::ranges::binary_search(folder->second, address.key.substr(address.key.rfind('/') + 1));
}

}  // namespace clino
