#include "gdal/session.hpp"

#include <cpl_conv.h>
#include <cpl_minixml.h>

#include <filesystem>
#include <ranges>
#include <utility>

#include "core/platform/file_system.hpp"
#include "core/platform/libraries.hpp"
#include "core/text.hpp"
#include "gdal/network/storage_call.hpp"

namespace clino {
namespace {

#ifdef CLINO_CARRIES_CERTIFICATES
// Returns the path of a CA bundle, since the wheel's curl does not know where the system keeps one.
// The system's bundle is preferred to the wheel's: it is kept up to date, and includes any
// certificate authorities that a company has added.
std::string trusted_certificates() {
  for (const char* path : {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                           "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (std::error_code absent; std::filesystem::exists(path, absent)) return path;
  }
  return binary_folder() / "cacert.pem";
}
#endif

GdalSettings settings_for(const std::vector<std::string>& config) {
  GdalSettings settings;
  // Without these timeouts, GDAL would wait for ever on a stalled connection. The date is
  // the one that a GeoPackage records, which would otherwise make the bytes of two runs differ.
  // GDAL would also leave an index file beside a large .gz that it reads.
  for (const auto& [key, value] : {std::pair{"GDAL_HTTP_CONNECTTIMEOUT", "15"},
                                   {"GDAL_HTTP_LOW_SPEED_TIME", "20"},
                                   {"GDAL_HTTP_LOW_SPEED_LIMIT", "1"},
                                   {"OGR_CURRENT_DATE", "2000-01-01T00:00:00.000Z"},
                                   {"CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO"}}) {
    if (CPLGetConfigOption(key, nullptr) == nullptr) settings.emplace_back(key, value);
  }
#ifdef CLINO_CARRIES_CERTIFICATES
  if (CPLGetConfigOption("SSL_CERT_FILE", nullptr) == nullptr)
    settings.emplace_back("SSL_CERT_FILE", trusted_certificates());
#endif
  for (const std::string& pair : config) {
    const std::size_t equals = pair.find('=');
    settings.emplace_back(uppercase(pair.substr(0, equals)), pair.substr(equals + 1));
  }
  return settings;
}

bool is_secret(const std::string& key) {
  const auto marks = {"KEY",     "SECRET", "TOKEN", "PWD", "PASSW", "BEARER", "CONNECTION_STRING",
                      "HEADERS", "COOKIE", "_SAS"};
  return std::ranges::any_of(marks, [&](const char* mark) { return contains(key, mark); });
}

// Replaces the remote source names in a VRT's XML with mounted names, and returns whether there
// were any. Relative names are made absolute, because the edited copy is stored elsewhere.
bool mount_sources(CPLXMLNode* node, const std::string& folder, Session& session) {
  bool any = false;
  for (; node != nullptr; node = node->psNext) {
    if (node->eType != CXT_Element) continue;
    if (!is_one_of(node->pszValue, {"SourceFilename", "SourceDataset"})) {
      any |= mount_sources(node->psChild, folder, session);
      continue;
    }
    std::string name = CPLGetXMLValue(node, "", "");
    if (text_of(CPLGetXMLValue(node, "relativeToVRT", "")) == "1" && !is_remote(name)) {
      const std::size_t quote = name.find('"');
      const std::size_t file = quote == std::string::npos ? 0 : quote + 1;
      if (!Path(name.substr(file)).is_absolute()) name.insert(file, folder + "/");
    }
    const std::string mounted = session.mounted(name);
    any |= mounted != name;
    CPLSetXMLValue(node, "", mounted.c_str());
    CPLSetXMLValue(node, "#relativeToVRT", "0");
  }
  return any;
}

}  // namespace

Session::Session(const std::vector<std::string>& config, const Progress& progress)
    : settings_(settings_for(config)), requests_(settings_, progress) {}

Session::~Session() {
  forget_aws_profile();
  for (const auto& [name, copy] : vrts_) {
    if (copy != name) VSIUnlink(copy.c_str());
  }
}

std::shared_ptr<void> Session::enter() {
  return {new ThreadSettings(settings_),
          [before = std::exchange(current, this)](const ThreadSettings* settings) {
            delete settings;
            current = before;
          }};
}

void Session::run(const std::function<void()>& job) {
  const std::shared_ptr<void> entered = enter();
  try {
    job();
  } catch (Error& error) {
    requests_.rethrow_if_stopped();
    std::string sentence = error.what();
    clean(sentence);
    if (const auto* of_tiles = dynamic_cast<const TilesError*>(&error)) {
      Report report = of_tiles->report();
      clean(report);
      throw TilesError(sentence, report);
    }
    if (error.code() == ErrorCode::input && requests_.saw_a_change())
      throw InputError(sentence, {}, ErrorCode::input_changed);
    error.reword(sentence);
    throw;
  }
}

void Session::clean(std::string& text) const {
  constexpr std::size_t shortest_secret = 6;  // so that a value such as "YES" is not masked
  if (const std::scoped_lock lock(secrets_mutex_); text.find_first_of("?@") != std::string::npos) {
    // In reverse order, so that a query is erased before any shorter query that is a prefix of it.
    for (const std::string& secret : std::views::reverse(secrets_)) {
      for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos;)
        text.erase(at, secret.size());
    }
  }
  text = without_secrets(without_mounts(std::move(text)));
  // The folder of a MemoryFile means nothing to the user.
  for (std::size_t at = 0; (at = text.find(memory_folder_prefix, at)) != std::string::npos;)
    text.erase(at, std::max(text.find('/', at + memory_folder_prefix.size()) + 1, at + 1) - at);
  for (const auto& [key, value] : settings_) {
    if (value.size() < shortest_secret || !is_secret(key)) continue;
    for (std::size_t at = 0; (at = text.find(value, at)) != std::string::npos; at += 3)
      text.replace(at, value.size(), "...");
  }
}

void Session::clean(std::vector<std::string>& texts) const {
  for (std::string& text : texts) clean(text);
}

void Session::clean(Report& report) const {
  clean(report.input);
  clean(report.warnings);
  if (report.tiles) clean(report.tiles->failures);
}

// The remote address may be embedded in a longer name, such as an archive's or a subdataset's.
std::string Session::mounted(const std::string& path) {
  for (const std::string& secret : secrets_in(path)) {
    const std::scoped_lock lock(secrets_mutex_);
    secrets_.insert(secret);
  }
  for (std::size_t begin = 0; begin != std::string::npos; begin = path.find("/vsi", begin + 1)) {
    const std::size_t end =
        begin == 0 ? path.size() : std::min(path.find_first_of("\"}", begin), path.size());
    if (const auto address = address_of(path.substr(begin, end - begin)))
      return path.substr(0, begin) + mounts_.name_for(*address) + path.substr(end);
  }
  return path;
}

std::string Session::vrt_to_open(const std::string& name) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = vrts_.try_emplace(name, name);
  if (!is_new) return entry->second;

  const GdalLog suppressed;  // opening it will name whatever is wrong
  GByte* bytes = nullptr;
  if (VSIIngestFile(nullptr, name.c_str(), &bytes, nullptr, -1) == 0) return name;
  const std::unique_ptr<char, Closer<VSIFree>> xml(reinterpret_cast<char*>(bytes));
  if (!contains(xml.get(), "/vsi") && !contains(xml.get(), "://")) return name;

  std::error_code error;
  const Path path = is_virtual_path(name) ? Path(name) : canonical_path(name, error);
  const std::unique_ptr<CPLXMLNode, Closer<CPLDestroyXMLNode>> tree(CPLParseXMLString(xml.get()));
  const std::string copy = fmt::format("/vsimem/clino-{}/{}.vrt", fmt::ptr(this), vrts_.size());
  if (mount_sources(tree.get(), path.parent_path(), *this) &&
      CPLSerializeXMLTreeToFile(tree.get(), copy.c_str()) != 0)
    entry->second = copy;
  return entry->second;
}

std::string name_for_gdal(const std::string& path) {
  Session* session = Session::of_this_thread();
  if (session == nullptr) return path;
  const std::string name = session->mounted(path);
  return extension_of(name) == "vrt" && !name.starts_with("/vsimem/clino-")
             ? session->vrt_to_open(name)
             : name;
}

void prefetch_ranges(const std::string& gdal_name, std::vector<ByteRange> ranges) {
  const std::optional<Mounted> mounted = mounted_at(gdal_name);
  if (!mounted) return;
  const auto file = mounted->files.find(mounted->address);
  if (mounted->files.status_of(*file).reply.here())
    mounted->files.prefetch(file, std::move(ranges));
}

}  // namespace clino
