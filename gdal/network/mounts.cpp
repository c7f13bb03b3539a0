#include "gdal/network/mounts.hpp"

#include <charconv>
#include <set>

#include "core/platform/path.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

constexpr const char* mount_text = "/vsiclino/";
constexpr std::string_view mount_prefix = mount_text;

struct Mount {
  RemoteFiles& files;
  Address address;
  std::set<std::string> named;  // the keys that the user or a VRT gave
};

struct MountTable {
  std::mutex mutex;
  std::map<Index, Mount> mounts;
  Index next = 0;
};

MountTable& mount_table() {
  static auto* const table = new MountTable;  // never freed: threads may use it during exit
  return *table;
}

std::string normal_form(const std::string& key) {
  return contains(key, "/.") ? Path(key).lexically_normal().string() : key;
}

// Looks up a mounted name that lacks "/vsiclino/", which is how GDAL passes names to its callbacks.
std::optional<Mounted> mounted_under(const std::string& rest) {
  Index number = -1;
  const char* key = std::from_chars(rest.data(), rest.data() + rest.size(), number).ptr;
  MountTable& table = mount_table();
  const std::scoped_lock lock(table.mutex);
  const auto found = table.mounts.find(number);
  if (found == table.mounts.end()) return std::nullopt;
  const Mount& mount = found->second;
  Mounted mounted{mount.files, mount.address};
  const std::string& own = mounted.address.key = normal_form(key);
  if (mount.named.contains(own)) return mounted;
  const std::string stem = own.substr(0, own.find('.', own.rfind('/') + 1));
  const auto like = mount.named.lower_bound(mount.named.contains(stem) ? stem : stem + ".");
  const bool has_like =
      like != mount.named.end() && (*like == stem || like->starts_with(stem + "."));
  mounted.guessed_from = has_like ? *like : "";
  return mounted;
}

bool looks_for_side_files(const Address& address) {
  if (const auto empty = address.options.find("empty_dir"); empty != address.options.end())
    return !CPLTestBool(empty->second.c_str());
  return uppercase(CPLGetConfigOption("GDAL_DISABLE_READDIR_ON_OPEN", "")) != "EMPTY_DIR";
}

// Whether a name that GDAL guessed is worth a request. This applies GDAL's CPL_VSIL_CURL_ALLOWED_*
// settings. It also limits nested extensions, since GDAL would try "dem.tif.msk.ovr.ovr.ovr" and so
// on for ever if a server answered for every name.
bool may_guess(const Address& address) {
  const std::string key = lowercase(address.key);
  int depth = 0;
  for (Path name = key; is_one_of(extension_of(name), {"ovr", "msk", "aux"}); name = name.stem())
    ++depth;
  if (depth > 2 || key.ends_with(".vat.dbf")) return false;  // clino reads no attribute table
  if (const char* only = CPLGetConfigOption("CPL_VSIL_CURL_ALLOWED_FILENAME", nullptr))
    return address.for_gdal() == only;
  const char* allowed = CPLGetConfigOption("CPL_VSIL_CURL_ALLOWED_EXTENSIONS", nullptr);
  return allowed == nullptr ||
         std::ranges::any_of(take_strings(CSLTokenizeString2(allowed, ", ", 0)),
                             [&](const std::string& end) {
                               return lowercase(end) == "{noext}" ? extension_of(key).empty()
                                                                  : key.ends_with(lowercase(end));
                             });
}

// Whether a guessed file only appears to exist. Some servers answer for names that they lack: with
// a web page or, if the query selects the file, with the original file again.
bool is_phantom_file(const Mounted& guess, const std::shared_ptr<RemoteFiles::File>& file) {
  const std::string start = lowercase(trimmed(guess.files.start_of(file)));
  if (start.starts_with("<!doctype html") || start.starts_with("<html")) return true;
  Address named = guess.address;
  named.key = guess.guessed_from.value();
  return !named.key.empty() && guess.files.look_alike(file, guess.files.find(named));
}

// Whether the user or a VRT gave this name, so that a refusal is an error. Zarr stores are exempt:
// GDAL tries their names both as files and as folders, and needs neither request to succeed.
bool was_named(const Mounted& mounted) {
  return !mounted.guessed_from && !contains(lowercase(mounted.address.key), ".zarr");
}

struct OpenFile {
  Mounted mounted;
  std::shared_ptr<RemoteFiles::File> file;
  std::uint64_t size;
  std::uint64_t position = 0;
  bool ended = false;
};

// Opens a mounted file, or returns null. A network failure is recorded in every GdalLog, because
// GDAL treats a side file that it cannot open as absent. A bucket that forbids listing answers
// "denied" for names that it lacks, so a denied guess counts as absent, unless a listing has shown
// the file.
std::unique_ptr<OpenFile> open_mounted(const std::string& name) {
  const std::optional<Mounted> mounted = mounted_under(name);
  if (!mounted) return nullptr;
  const Address& address = mounted->address;
  const bool is_guess = mounted->guessed_from.has_value();
  if ((address.key.ends_with('/') && address.query.empty()) || (is_guess && !may_guess(address)))
    return nullptr;
  const auto file = mounted->files.find(address);
  const auto [reply, version] = mounted->files.status_of(*file);
  const bool must_exist = was_named(*mounted) || mounted->files.is_listed(address).value_or(false);
  if (!reply.is_final() || reply.changed || (reply.denied() && must_exist))
    GdalLog::record_root_cause(network_failure(address, reply));
  if (!reply.here() || (is_guess && is_phantom_file(*mounted, file))) return nullptr;
  return std::make_unique<OpenFile>(OpenFile{*mounted, file, version.size});
}

// Starts requests for a TIFF's likely side files, and returns their names. Left to itself, GDAL
// would list the TIFF's folder, or try some forty names in turn.
std::vector<std::string> ask_for_side_files(const Mounted& tiff) {
  const Path path = tiff.address.key;
  const std::string own = path.filename();
  const bool in_capitals = own == uppercase(own);
  std::vector<std::string> names{own + ".aux.xml", own + ".msk"};
  for (const char* extension : {".tfw", ".wld", ".aux"})
    names.push_back(path.stem().string() + (in_capitals ? uppercase(extension) : extension));

  std::vector<std::string> asked;
  for (const std::string& side : names) {
    Address address = tiff.address;
    address.key.replace(address.key.size() - own.size(), own.size(), side);
    if (!may_guess(address) || !tiff.files.is_listed(address).value_or(true)) continue;
    tiff.files.find(address);
    asked.push_back(side);
  }
  return asked;
}

bool has_tiff_extension(const Address& address) {
  return is_one_of(extension_of(address.key), {"tif", "tiff"});
}

bool starts_as_tiff(const std::string& name) {
  const std::unique_ptr<OpenFile> open = open_mounted(name);
  const std::string start = open ? open->mounted.files.start_of(open->file) : "";
  using namespace std::string_view_literals;
  return is_one_of(start.substr(0, 4), {"II*\0"sv, "II+\0"sv, "MM\0*"sv, "MM\0+"sv});
}

// GDAL's sibling_files callback: returns the file's name and the names of its side files. Returning
// null leaves GDAL to probe for every side file that it knows of.
char** side_files_of(void* /*data*/, const char* name) {
  const std::optional<Mounted> mounted = mounted_under(name);
  if (!mounted) return nullptr;
  const Path path = name;
  std::vector<std::string> found{path.filename()};
  if (!looks_for_side_files(mounted->address)) return list_of(found).StealList();
  if (!has_tiff_extension(mounted->address) && !starts_as_tiff(name)) return nullptr;
  for (const std::string& side : ask_for_side_files(*mounted)) {
    if (open_mounted(path.parent_path() / side)) found.push_back(side);
  }
  return list_of(found).StealList();
}

// GDAL's read_dir callback. Only GDAL's search for side files passes a limit, and that search is
// refused a listing.
char** list_mounted(void* /*data*/, const char* name, int limit) {
  const std::optional<Mounted> mounted = limit == 0 ? mounted_under(name) : std::nullopt;
  if (!mounted) return nullptr;
  std::vector<std::string> names;
  const Reply reply = mounted->files.list(mounted->address, names);
  if (!reply.is_final() || (reply.denied() && was_named(*mounted)))
    GdalLog::record_root_cause(network_failure(mounted->address, reply, "list"));
  return list_of(names).StealList();
}

int stat_mounted(void* /*data*/, const char* name, VSIStatBufL* status, int /*flags*/) {
  *status = {};
  if (const auto open = open_mounted(name)) {
    status->st_mode = S_IFREG;
    status->st_size = static_cast<decltype(status->st_size)>(open->size);
    return 0;
  }
  // Not a file, so check for a Zarr store, the only kind of raster that is a folder.
  const std::string key = lowercase(name);
  const std::size_t store = key.find(".zarr");
  const auto has = [&](const char* part) {
    return open_mounted(fmt::format("{}/{}", name, part)) != nullptr;
  };
  status->st_mode = S_IFDIR;
  return store != std::string::npos && (store + 6 >= key.size() || extension_of(key).empty()) &&
                 (has(".zgroup") || has(".zarray") || has("zarr.json"))
             ? 0
             : -1;
}

std::size_t read_mounted(void* file, void* into, std::size_t size, std::size_t count) {
  OpenFile& open = *static_cast<OpenFile*>(file);
  const std::uint64_t left = open.size - std::min(open.position, open.size);
  const std::size_t bytes = std::min<std::uint64_t>(size * count, left);
  open.ended = bytes < size * count;
  if (bytes == 0) return 0;
  const Reply reply =
      open.mounted.files.read(open.file, open.position, {static_cast<std::byte*>(into), bytes});
  if (!reply.here()) {
    GdalLog::record_root_cause(network_failure(open.mounted.address, reply));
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
  calls->read_dir = list_mounted;
  calls->open = [](void*, const char* name, const char* access) -> void* {
    return is_one_of(access, {"r", "rb", "rt"}) ? open_mounted(name).release() : nullptr;
  };
  calls->tell = [](void* file) -> vsi_l_offset { return static_cast<OpenFile*>(file)->position; };
  calls->seek = [](void* file, vsi_l_offset offset, int origin) {
    OpenFile& open = *static_cast<OpenFile*>(file);
    open.position = offset + (origin == SEEK_CUR   ? open.position
                              : origin == SEEK_END ? open.size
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
  Address server = address;
  server.key.clear();
  const auto [entry, is_new] = numbers_.try_emplace(server.for_gdal(), table.next);
  if (is_new) table.mounts.emplace(table.next++, Mount{files_, address});
  table.mounts.at(entry->second).named.insert(normal_form(address.key));
  return fmt::format("{}{}{}", mount_prefix, entry->second, address.key);
}

std::optional<Mounted> mounted_at(const std::string& name) {
  return name.starts_with(mount_prefix) ? mounted_under(name.substr(mount_prefix.size()))
                                        : std::nullopt;
}

void require_remote_raster(const Mounted& raster) {
  const auto file = raster.files.find(raster.address);
  if (has_tiff_extension(raster.address) && looks_for_side_files(raster.address))
    ask_for_side_files(raster);  // in the same round trip
  const Reply reply = raster.files.status_of(*file).reply;
  if (!reply.here()) throw InputError(network_failure(raster.address, reply));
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

}  // namespace clino
