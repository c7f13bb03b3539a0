#include "gdal/network/remote_files.hpp"

#include <cpl_http.h>
#include <cpl_vsi_virtual.h>

#include <cstring>

#include <array>
#include <utility>
#include "core/text.hpp"

namespace clino {
namespace {

constexpr std::uint64_t least_request = 16 << 10;
constexpr std::uint64_t most_request = 4 << 20;
constexpr std::uint64_t most_read_bytes = 16 << 20;    // kept, in case they are wanted again
constexpr std::uint64_t most_ahead_bytes = 512 << 20;  // only if prefetches go unread

using Bytes = std::vector<std::byte>;

// What the opening of a file finds.
struct Opened {
  std::string name;
  VsiFile handle;
  RemoteFiles::Status status;
  Bytes whole;  // if the server has no ranges, and then there is no handle

  bool open(const std::string& for_gdal) {
    name = for_gdal;
    VSICurlPartialClearCache(name.substr(0, name.find('?')).c_str());  // which holds failures too
    handle.reset(VSIFOpenExL(name.c_str(), "rb", TRUE));
    VSIStatBufL found{};
    if (!handle ||
        VSIStatExL(name.c_str(), &found, VSI_STAT_SIZE_FLAG | VSI_STAT_SET_ERROR_FLAG) != 0)
      return false;
    status.size = found.st_size;
    status.seconds = found.st_mtime;
    return true;
  }

  // Any thread may call it.
  [[nodiscard]] bool read(std::uint64_t offset, Bytes& into) const {
    return reinterpret_cast<const VSIVirtualHandle*>(handle.get())
               ->PRead(into.data(), into.size(), offset) == into.size();
  }

  // Of GDAL's ways to read, only this gives the server's status. The two halves go as one request.
  [[nodiscard]] bool read_again(std::uint64_t offset, Bytes& into) const {
    if (into.size() < 2) return read(offset, into);
    const VsiFile own(VSIFOpenExL(name.c_str(), "rb", TRUE));
    const std::size_t half = into.size() / 2;
    std::array<void*, 2> starts{into.data(), into.data() + half};
    const std::array<vsi_l_offset, 2> offsets{offset, offset + half};
    const std::array<std::size_t, 2> sizes{half, into.size() - half};
    return own &&
           VSIFReadMultiRangeL(2, starts.data(), offsets.data(), sizes.data(), own.get()) == 0;
  }

  bool download(const Address& address) {
    const std::unique_ptr<CPLHTTPResult, Closer<CPLHTTPDestroyResult>> result(
        CPLHTTPFetch(address.for_gdal().substr(std::strlen("/vsicurl/")).c_str(), nullptr));
    if (!result || result->nStatus != 0 || result->pszErrBuf != nullptr) return false;
    const auto* first = reinterpret_cast<const std::byte*>(result->pabyData);
    whole.assign(first, first + result->nDataLen);
    status.size = whole.size();
    handle.reset();
    return true;
  }
};

}  // namespace

struct RemoteFiles::Piece {
  std::weak_ptr<File> file;
  std::uint64_t offset;
  std::uint64_t size;  // at most, for a file's first
  std::shared_ptr<Bytes> bytes;
  PendingReply reply;
  std::uint64_t unread = 0;  // of a prefetch
  std::optional<std::list<std::shared_ptr<Piece>>::iterator> in_read;

  [[nodiscard]] std::uint64_t end() const { return offset + size; }
};

class RemoteFiles::File {
 public:
  std::shared_ptr<Opened> opened = std::make_shared<Opened>();
  PendingReply reply;
  Pieces pieces;
  bool is_prefetched = false;
};

std::shared_ptr<RemoteFiles::File> RemoteFiles::find(const Address& address) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<File>& file = files_[address.for_gdal()];
  if (file) return file;
  file = std::make_shared<File>();
  const auto head = std::make_shared<Bytes>();
  file->reply = requests_.start([address, head, opened = file->opened](const GdalLog& log) {
    if (!opened->open(address.for_gdal())) return false;
    const bool is_first = head->empty();
    head->resize(std::min(least_request, opened->status.size));
    if (head->empty()) return !address.is_web() || opened->download(address);  // of no stated size
    if (is_first ? opened->read(0, *head) : opened->read_again(0, *head)) return true;
    const std::string reason = log.reason();
    const bool has_no_ranges =
        contains(reason, "response_code=200") || contains(reason, "not supported");
    return address.is_web() && has_no_ranges && opened->download(address);
  });
  mark_read(
      file->pieces[0] = std::make_shared<Piece>(Piece{file, 0, least_request, head, file->reply}),
      0);
  return file;
}

RemoteFiles::Status RemoteFiles::status_of(const File& file) {
  const Reply reply = requests_.wait(file.reply);
  return reply.done() ? file.opened->status : Status{reply};
}

RemoteFiles::Status RemoteFiles::status_now(const Address& address) {
  const auto opened = std::make_shared<Opened>();
  const Reply reply = requests_.run(
      [opened, name = address.for_gdal()](const GdalLog&) { return opened->open(name); });
  return reply.done() ? opened->status : Status{reply};
}

void RemoteFiles::require_unchanged() {
  std::vector<std::tuple<std::string, Status, std::shared_ptr<Opened>, PendingReply>> asked;
  std::unique_lock lock(mutex_);
  for (const auto& [name, file] : files_) {
    const bool is_open =
        file->reply.wait_for(std::chrono::seconds(0)) == std::future_status::ready &&
        file->reply.get().done() && file->opened->handle;
    if (!is_open || file->opened->status.size <= least_request) continue;
    const auto now = std::make_shared<Opened>();
    asked.emplace_back(
        name, file->opened->status, now,
        requests_.start([now, name = name](const GdalLog&) { return now->open(name); }));
  }
  lock.unlock();
  requests_.set_fraction_done(1);
  for (const auto& [name, before, now, pending] : asked) {
    const Reply reply = requests_.wait(pending);
    requests_.rethrow_if_stopped();
    if (reply.done() && (now->status.size != before.size || now->status.seconds != before.seconds))
      throw InputError(
          fmt::format("{} changed while it was being read; run again once it is complete.", name));
  }
}

void RemoteFiles::forget(const Address& address) {
  const std::scoped_lock lock(mutex_);
  files_.erase(address.for_gdal());
}

std::shared_ptr<RemoteFiles::Piece> RemoteFiles::fetch(const std::shared_ptr<File>& file,
                                                       ByteRange range, bool ahead) {
  const auto bytes = std::make_shared<Bytes>();
  const auto attempt = [bytes, range, opened = file->opened](const GdalLog&) {
    const bool is_first = bytes->empty();
    bytes->resize(range.size);
    return is_first ? opened->read(range.offset, *bytes) : opened->read_again(range.offset, *bytes);
  };
  if (ahead) ahead_bytes_ += range.size;
  return file->pieces[range.offset] = std::make_shared<Piece>(
             Piece{file, range.offset, range.size, bytes, requests_.start(attempt, !ahead)});
}

// The one that holds the first of these bytes.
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
  const std::uint64_t limit = next != file->pieces.end() ? next->first : file->opened->status.size;
  return fetch(file, {begin, std::min(end, limit) - begin}, false);
}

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
  if (!file->opened->handle) {
    std::copy_n(file->opened->whole.data() + offset, into.size(), into.data());
    return {};
  }
  while (!into.empty()) {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<Piece> piece = piece_at(file, {offset, into.size()});
    const std::uint64_t count = std::min<std::uint64_t>(into.size(), piece->end() - offset);
    mark_read(piece, count);
    lock.unlock();
    if (Reply reply = requests_.wait(piece->reply); !reply.done()) return reply;
    std::copy_n(piece->bytes->data() + (offset - piece->offset), count, into.data());
    offset += count;
    into = into.subspan(count);
  }
  return {};
}

void RemoteFiles::prefetch(const std::shared_ptr<File>& file, std::vector<ByteRange> ranges) {
  constexpr std::uint64_t widest_gap = 256;  // a COG has 8 bytes between its blocks
  if (!file->opened->handle) return;
  std::ranges::sort(ranges, {}, &ByteRange::offset);
  const std::scoped_lock lock(mutex_);
  file->is_prefetched = true;
  if (ahead_bytes_ > most_ahead_bytes) return;

  ByteRange merged;
  std::uint64_t wanted = 0;  // of its bytes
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
    const std::uint64_t end = std::min(offset + size, file->opened->status.size);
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

std::vector<std::string> RemoteFiles::list(const Address& folder) {
  const auto names = std::make_shared<std::vector<std::string>>();
  const Reply reply = requests_.run([names, name = folder.for_gdal()](const GdalLog& log) {
    VSICurlPartialClearCache(name.c_str());
    const ThreadSetting listed("GDAL_DISABLE_READDIR_ON_OPEN", "FALSE");
    *names = take_strings(VSIReadDir(name.c_str()));
    return !names->empty() && !log.failed();  // a failed listing looks like an empty one
  });
  if (!reply.done()) return {};
  std::ranges::sort(*names);
  const std::scoped_lock lock(mutex_);
  return folders_[folder.root + folder.key + (folder.key.ends_with('/') ? "" : "/")] = *names;
}

bool RemoteFiles::is_known_absent(const Address& address) {
  const std::size_t name = address.key.rfind('/') + 1;
  const std::scoped_lock lock(mutex_);
  const auto folder = folders_.find(address.root + address.key.substr(0, name));
  return folder != folders_.end() &&
         !std::ranges::binary_search(folder->second, address.key.substr(name));
}

}  // namespace clino
