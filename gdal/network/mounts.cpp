#include "gdal/network/mounts.hpp"

#include <charconv>
#include <filesystem>

#include "core/text.hpp"

namespace clino {
namespace {

constexpr const char* mount_text = "/vsiclino/";
constexpr std::string_view mount_prefix = mount_text;

struct MountTable {
  std::mutex mutex;
  std::map<Index, Mounted> mounts;
  Index next = 0;
};

MountTable& mount_table() {
  static auto* const table = new MountTable;  // outlives threads at exit
  return *table;
}

// GDAL gives its callbacks the name without the prefix.
std::optional<Mounted> mounted_under(const std::string& rest) {
  Index number = -1;
  const char* key = std::from_chars(rest.data(), rest.data() + rest.size(), number).ptr;
  MountTable& table = mount_table();
  const std::scoped_lock lock(table.mutex);
  const auto found = table.mounts.find(number);
  if (found == table.mounts.end()) return std::nullopt;
  Mounted mounted = found->second;
  mounted.address.key =
      contains(key, "/.") ? std::filesystem::path(key).lexically_normal().string() : key;
  return mounted;
}

// A failure is told to every GdalLog, since GDAL takes a side file that it cannot open for none.
bool is_there(const Address& address, const Reply& reply) {
  if (!reply.is_final()) GdalLog::note_for_all(network_failure(address, reply));
  return reply.done();
}

struct OpenFile {
  Mounted mounted;
  std::shared_ptr<RemoteFiles::File> file;
  RemoteFiles::Status status;
  std::uint64_t position = 0;
  bool ended = false;
};

bool is_tiff(const Address& address) {
  return is_one_of(extension_of(address.key), {"tif", "tiff"});
}

// Left to itself, GDAL would list the folder, or try some forty names in turn.
auto ask_for_side_files(const Mounted& tiff) {
  const std::filesystem::path path = tiff.address.key;
  const std::string own = path.filename();
  const bool in_capitals = own == uppercase(own);
  std::vector<std::string> names{own + ".aux.xml", own + ".msk"};
  for (const char* extension : {".tfw", ".wld", ".aux"})
    names.push_back(path.stem().string() + (in_capitals ? uppercase(extension) : extension));

  std::vector<std::pair<Address, std::shared_ptr<RemoteFiles::File>>> asked;
  for (const std::string& side : names) {
    Address address = tiff.address;
    address.key.replace(address.key.size() - own.size(), own.size(), side);
    if (!tiff.files.is_known_absent(address)) asked.emplace_back(address, tiff.files.find(address));
  }
  return asked;
}

std::unique_ptr<OpenFile> open_mounted(const char* name) {
  const std::optional<Mounted> mounted = mounted_under(name);
  if (!mounted || mounted->address.key.ends_with('/')) return nullptr;
  const auto file = mounted->files.find(mounted->address);
  const RemoteFiles::Status status = mounted->files.status_of(*file);
  if (!is_there(mounted->address, status.reply)) return nullptr;
  return std::make_unique<OpenFile>(OpenFile{*mounted, file, status});
}

char** side_files_of(void* /*data*/, const char* name) {
  const std::optional<Mounted> mounted = mounted_under(name);
  if (!mounted || !is_tiff(mounted->address)) return nullptr;
  std::vector<std::string> found{std::filesystem::path(name).filename()};
  for (const auto& [address, file] : ask_for_side_files(*mounted)) {
    if (is_there(address, mounted->files.status_of(*file).reply))
      found.push_back(std::filesystem::path(address.key).filename());
  }
  return list_of(found).StealList();
}

int stat_mounted(void* /*data*/, const char* name, VSIStatBufL* status, int /*flags*/) {
  *status = {};
  if (const auto open = open_mounted(name)) {
    status->st_mode = S_IFREG;
    status->st_size = static_cast<decltype(status->st_size)>(open->status.size);
    status->st_mtime = open->status.seconds;
    return 0;
  }
  // The one kind of raster that is a folder.
  const std::string key = lowercase(name);
  const std::size_t store = key.find(".zarr");
  const auto has = [&](const char* part) {
    return open_mounted(fmt::format("{}/{}", name, part).c_str()) != nullptr;
  };
  status->st_mode = S_IFDIR;
  return store != std::string::npos && (store + 6 >= key.size() || extension_of(key).empty()) &&
                 (has(".zgroup") || has(".zarray") || has("zarr.json"))
             ? 0
             : -1;
}

std::size_t read_mounted(void* file, void* into, std::size_t size, std::size_t count) {
  OpenFile& open = *static_cast<OpenFile*>(file);
  const std::uint64_t left = open.status.size - std::min(open.position, open.status.size);
  const std::size_t bytes = std::min<std::uint64_t>(size * count, left);
  open.ended = bytes < size * count;
  if (bytes == 0) return 0;
  const Reply reply =
      open.mounted.files.read(open.file, open.position, {static_cast<std::byte*>(into), bytes});
  if (!reply.done()) {
    GdalLog::note_for_all(network_failure(open.mounted.address, reply));
    return 0;
  }
  open.position += bytes;
  return bytes / size;
}

void install_file_system() {
  const std::unique_ptr<VSIFilesystemPluginCallbacksStruct,
                        Closer<VSIFreeFilesystemPluginCallbacksStruct>>
      calls(VSIAllocFilesystemPluginCallbacksStruct());
  calls->stat = stat_mounted;
  calls->sibling_files = side_files_of;
  calls->read = read_mounted;
  // Only the search for side files gives a limit.
  calls->read_dir = [](void*, const char* name, int limit) -> char** {
    const std::optional<Mounted> mounted = limit == 0 ? mounted_under(name) : std::nullopt;
    return mounted ? list_of(mounted->files.list(mounted->address)).StealList() : nullptr;
  };
  calls->open = [](void*, const char* name, const char* access) -> void* {
    return is_one_of(access, {"r", "rb", "rt"}) ? open_mounted(name).release() : nullptr;
  };
  calls->tell = [](void* file) -> vsi_l_offset { return static_cast<OpenFile*>(file)->position; };
  calls->seek = [](void* file, vsi_l_offset offset, int origin) {
    OpenFile& open = *static_cast<OpenFile*>(file);
    open.position = offset + (origin == SEEK_CUR   ? open.position
                              : origin == SEEK_END ? open.status.size
                                                   : 0);
    open.ended = false;
    return 0;
  };
  calls->eof = [](void* file) { return static_cast<OpenFile*>(file)->ended ? 1 : 0; };
  calls->close = [](void* file) {
    delete static_cast<OpenFile*>(file);
    return 0;
  };
  if (VSIInstallPluginHandler(mount_text, calls.get()) != 0)
    throw Error("GDAL would not take clino's file system for remote files.");
}

}  // namespace

Mounts::~Mounts() {
  MountTable& table = mount_table();
  const std::scoped_lock lock(table.mutex);
  for (const auto& [server, number] : numbers_) table.mounts.erase(number);
}

std::string Mounts::name_for(const Address& address) {
  static std::once_flag installed;
  std::call_once(installed, install_file_system);
  MountTable& table = mount_table();
  const std::scoped_lock lock(table.mutex);
  const auto [entry, is_new] = numbers_.try_emplace({address.root, address.query}, table.next);
  if (is_new) table.mounts.emplace(table.next++, Mounted{files_, address});
  return fmt::format("{}{}{}", mount_prefix, entry->second, address.key);
}

std::optional<Mounted> mounted_at(const std::string& name) {
  return name.starts_with(mount_prefix) ? mounted_under(name.substr(mount_prefix.size()))
                                        : std::nullopt;
}

void require_remote_raster(const Mounted& raster) {
  const auto file = raster.files.find(raster.address);
  if (is_tiff(raster.address)) ask_for_side_files(raster);  // in the same round trip
  const Reply reply = raster.files.status_of(*file).reply;
  if (!reply.done()) throw InputError(network_failure(raster.address, reply));
}

std::string without_mounts(std::string text) {
  for (std::size_t at = 0; (at = text.find(mount_prefix, at)) != std::string::npos; ++at) {
    const std::size_t end =
        std::min(text.find_first_not_of("0123456789", at + mount_prefix.size()), text.size());
    if (const auto mounted = mounted_at(text.substr(at, end - at)))
      text.replace(at, end - at, mounted->address.root_as_given);
  }
  return text;
}

std::string network_failure(const Address& address, const Reply& reply, bool writing) {
  return fmt::format("Cannot {} {}{}: the {} ({}){}.", writing ? "write" : "fetch",
                     address.root_as_given, address.key,
                     reply.is_final() ? "server refuses" : "network or the server failed",
                     reply.reason,
                     reply.is_final() ? "; check the address and the keys"
                                      : "; run again, or raise --config GDAL_HTTP_MAX_RETRY");
}

}  // namespace clino
