#include "core/platform/file.hpp"
#include "core/text.hpp"
#include "gdal/network/object_storage.hpp"
#include "gdal/session.hpp"
#include "io/publish/store.hpp"

namespace clino {
namespace {

Session& session_for(const Location& file) {
  Session* session = Session::of_this_thread();
  if (session == nullptr) throw OutputError(fmt::format("Cannot write {} from here.", file.name()));
  return *session;
}

Address address_at(const Location& file) {
  return address_of(file.name()).value();
}

[[noreturn]] void fail_at(const Location& file, const Reply& reply, const char* action = "write") {
  if (reply.kind == Reply::Kind::stopped) throw Cancelled();
  throw OutputError(network_failure(address_at(file), reply, action));
}

void download(const Location& file, const Path& to) {
  constexpr std::uint64_t chunk = 16 << 20;
  RemoteFiles& files = session_for(file).files();
  files.forget(address_at(file));
  const auto object = files.find(address_at(file));
  const auto [reply, version] = files.status_of(*object);
  if (!reply.here()) fail_at(file, reply, "fetch");
  File copy(to, file.name());
  for (std::uint64_t offset = 0; offset < version.size; offset += chunk) {
    std::vector<std::byte> bytes(std::min(chunk, version.size - offset));
    if (const Reply part = files.read(object, offset, bytes); !part.here())
      fail_at(file, part, "fetch");
    copy.append(bytes);
  }
  copy.close();
  files.require_unchanged({address_at(file)});
}

// Object storage cannot rename, so an old object is restored by uploading a backup of it.
class Upload final : public Change {
 public:
  explicit Upload(Replacement replacement)
      : what_(std::move(replacement)), session_(session_for(what_.target)) {}

  [[nodiscard]] UndoCost undo_cost() const override {
    if (what_.old.kind == Entry::Kind::denied) return UndoCost::impossible;
    return what_.old.size > (8 << 20) ? UndoCost::by_a_large_upload : UndoCost::by_a_small_upload;
  }

  void prepare(bool may_be_undone, const Progress& /*keep_going*/) override {
    has_backup_ = may_be_undone && what_.old.exists() && !what_.backup.empty();
    if (has_backup_) download(what_.target, what_.backup);
    // Credentials that may delete but not write could not restore a removed side file. So before a
    // removal, the backup is uploaded once to prove that writing is allowed.
    if (!has_backup_ || !what_.source.empty()) return;
    const Reply reply =
        session_.requests().wait(start(what_.backup, std::make_shared<UploadState>()));
    if (!reply.here()) fail_at(what_.target, reply);
  }

  void apply(const Progress& /*keep_going*/) override {
    Requests& requests = session_.requests();
    const auto state = std::make_shared<UploadState>();
    const PendingReply pending = start(what_.source, state);
    Reply reply = requests.wait(pending);
    if (reply.kind == Reply::Kind::stopped) {
      // A cancelled upload aborts itself after the current part. If that takes too long, another
      // thread aborts the multipart upload to remove its parts.
      state->cancelled = true;
      if (pending.wait_for(std::chrono::milliseconds(400)) == std::future_status::ready) {
        reply = pending.get();
      } else if (state->has_parts) {
        requests.wait_to_tidy(requests.start(
            [address = address_at(what_.target)] { return abort_uploads(address); }));
      }
    }
    if (!succeeded(reply, what_.source))
      fail_at(what_.target, reply, what_.source.empty() ? "remove" : "write");
  }

  bool undo() override {
    if (what_.old.may_exist() && !has_backup_) return false;
    const Path source = has_backup_ ? what_.backup : "";
    return succeeded(
        session_.requests().wait_to_tidy(start(source, std::make_shared<UploadState>())), source);
  }

 private:
  static bool succeeded(const Reply& reply, const Path& source) {
    return reply.here() || (source.empty() && reply.absent());
  }

  // Starts uploading `source` to the object, or deleting the object if `source` is empty.
  PendingReply start(const Path& source, std::shared_ptr<UploadState> state) {
    const Address address = address_at(what_.target);
    session_.files().forget(address);
    return session_.requests().start([source, address, state = std::move(state),
                                      retries = session_.requests().retry_settings()] {
      return source.empty() ? delete_object(address) : put_object(source, address, retries, *state);
    });
  }

  Replacement what_;
  Session& session_;
  bool has_backup_ = false;
};

class BucketStore final : public Store {
 public:
  [[nodiscard]] bool is_remote() const override { return true; }

  [[nodiscard]] std::vector<Entry> look_at(const std::vector<Location>& files) const override {
    if (files.empty()) return {};
    std::vector<Address> addresses(files.size());
    std::ranges::transform(files, addresses.begin(), address_at);
    std::vector<Entry> entries;
    for (const auto& [reply, version] :
         session_for(files.front()).files().statuses_now(addresses)) {
      if (!reply.is_final()) fail_at(files[entries.size()], reply);
      entries.push_back({reply.here()     ? Entry::Kind::file
                         : reply.absent() ? Entry::Kind::absent
                                          : Entry::Kind::denied,
                         version.size, version.etag, reply.reason});
    }
    return entries;
  }

  [[nodiscard]] std::optional<std::vector<std::string>> names_beside(
      const Location& file) const override {
    Address folder = address_at(file);
    folder.key.resize(folder.key.rfind('/') + 1);
    std::vector<std::string> names;
    const Reply reply = session_for(file).files().list(folder, names);
    if (!reply.is_final()) fail_at(file, reply, "list the folder of");
    return reply.denied() ? std::nullopt : std::optional(names);
  }

  [[nodiscard]] Path on_disk(const Location& file, const Path& copy) const override {
    download(file, copy);
    return copy;
  }

  [[nodiscard]] std::unique_ptr<Change> change(Replacement replacement) const override {
    if (is_a_folder(replacement.source)) {
      throw OutputError(
          fmt::format("{} would be a folder, which cannot appear whole or not at all there.",
                      replacement.target.name()));
    }
    return std::make_unique<Upload>(std::move(replacement));
  }

 private:
  static bool is_a_folder(const Path& path) {
    std::error_code absent;
    return std::filesystem::is_directory(path, absent);
  }
};

}  // namespace

const Store& bucket_store() {
  static const BucketStore store;
  return store;
}

}  // namespace clino
