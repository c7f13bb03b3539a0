// Reads files on a web server using only GET, since many servers refuse HEAD. CPLHTTPFetch makes
// the requests, so GDAL's settings for proxies, certificates and passwords apply. /vsicurl/ is not
// used, because it hides the ETag, Content-Range and Retry-After headers.

#include <cpl_http.h>

#include <charconv>

#include "core/platform/machine.hpp"
#include "core/text.hpp"
#include "gdal/network/requests.hpp"
#include "gdal/network/server.hpp"

namespace clino {
namespace {

constexpr std::uint64_t longest_error_page = 1 << 20;

// The options of "/vsicurl?" names that CPLHTTPFetch accepts under the same names.
constexpr const char* options_of_requests =
    "useragent referer cookie header_file unsafessl timeout connecttimeout low_speed_time "
    "low_speed_limit proxy proxyauth proxyuserpwd";

// A thread keeps its connections open from one request to the next.
class Connections {
 public:
  Connections() = default;
  ~Connections() { CPLHTTPDestroyResult(CPLHTTPFetch("", list_of({"CLOSE_" + option()}).List())); }
  Connections(const Connections&) = delete;
  Connections& operator=(const Connections&) = delete;

  [[nodiscard]] std::string option() const {
    return fmt::format("PERSISTENT=clino-{}", fmt::ptr(this));
  }
};

struct Response {
  Reply reply;
  ResponseHeaders headers{{}};
  std::vector<std::byte> body;
  std::uint64_t most_bytes = 0;
  bool cut_short = false;  // by clino, because the body is longer than `most_bytes`
};

std::size_t receive_body(void* data, std::size_t size, std::size_t count, void* into) {
  Response& response = *static_cast<Response*>(into);
  const auto* first = static_cast<const std::byte*>(data);
  try {
    response.body.insert(response.body.end(), first, first + size * count);
    response.cut_short = response.body.size() > response.most_bytes;
  } catch (const std::bad_alloc&) {
    response.cut_short = true;
  }
  return response.cut_short ? 0 : count;
}

// The user's settings for this URL, with one more header.
GdalSettings settings_with_header(const Address& address, std::string header) {
  const std::string name = address.for_gdal();
  GdalSettings settings{{"CPL_CURL_GZIP", "NO"}};  // a range would be of the compressed bytes
  for (const char* key : {"GDAL_HTTP_AUTH", "GDAL_HTTP_BEARER", "GDAL_HTTP_COOKIE",
                          "GDAL_HTTP_HEADER_FILE", "GDAL_HTTP_USERPWD"}) {
    if (const char* value = VSIGetPathSpecificOption(name.c_str(), key, nullptr))
      settings.emplace_back(key, value);
  }
  // GDAL splits the headers at line ends if there are any, or else at commas followed by a colon.
  const std::string own = VSIGetPathSpecificOption(name.c_str(), "GDAL_HTTP_HEADERS", "");
  const std::size_t comma = own.find(',');
  const bool by_lines = contains(own, "\r\n") ||
                        (comma != std::string::npos && own.find(':', comma) == std::string::npos);
  const std::string separator = by_lines ? "\r\n" : ",";
  for (const auto& [option, value] : address.options) {
    if (!option.starts_with("header.")) continue;
    const char* quote = by_lines ? "" : "\"";
    header += fmt::format("{0}{1}{2}: {3}{1}", separator, quote, option.substr(7), value);
  }
  settings.emplace_back("GDAL_HTTP_HEADERS", own.empty() ? header : own + separator + header);
  return settings;
}

Response get(const Address& address, const std::string& header, std::uint64_t most_bytes) {
  thread_local const Connections connections;
  const ThreadSettings settings(settings_with_header(address, header));
  const CPLString url = CPLString(address.url()).replaceAll(' ', "%20");
  // A persistent connection keeps its options, which would leak into requests for other names. So a
  // name with options does not use the persistent connection.
  std::vector<std::string> options;
  for (const auto& [option, value] : address.options) {
    if (has_word(options_of_requests, option)) options.push_back(uppercase(option) + "=" + value);
  }
  if (options.empty()) options.push_back(connections.option());
  Response response{.most_bytes = std::max(most_bytes, longest_error_page)};
  const GdalLog suppressed;
  const std::unique_ptr<CPLHTTPResult, Closer<CPLHTTPDestroyResult>> result(CPLHTTPFetchEx(
      url.c_str(), list_of(options).List(),
      [](double, const char*, void*) { return Requests::is_abandoned() ? FALSE : TRUE; }, nullptr,
      receive_body, &response));
  if (!result) return {{Reply::Kind::denied, "this GDAL was built without curl"}};
  response.headers = ResponseHeaders(strings_of(result->papszHeaders));
  const std::string error = text_of(result->pszErrBuf);
  if (response.cut_short || (result->nStatus == 0 && error.empty())) return response;

  constexpr std::string_view before_status = "HTTP error code : ";
  constexpr int partial_file = 18;  // these two are curl's codes
  constexpr int got_nothing = 52;
  int status = 0;
  if (error.starts_with(before_status))
    std::from_chars(&error[before_status.size()], error.data() + error.size(), status);
  const bool was_dropped = result->nStatus == partial_file || result->nStatus == got_nothing;
  response.reply = refusal_or_failure(status, status != 0 || was_dropped ? "" : error);
  response.reply.retry_after = response.headers.retry_after();
  if (status == 416) response.reply.changed = true;  // the file ends before the range starts
  return response;
}

std::string range_header(std::uint64_t offset, std::uint64_t size) {
  return fmt::format("Range: bytes={}-{}", offset, offset + size - 1);
}

class WebServer final : public Server {
 public:
  Reply open(const Address& address, FileStart& start) const override {
    const std::uint64_t most = usable_memory() / 2;
    Response response = get(address, range_header(0, FileStart::usual_bytes), most);
    const bool is_part = response.headers.first_byte().has_value();
    if (response.reply.changed || (is_part && !response.headers.file_size()))
      response = get(address, "Accept: */*", most);  // the file is empty, or of unstated size
    if (!response.reply.here()) return response.reply;
    if (response.cut_short)
      return {Reply::Kind::denied,
              "it serves no ranges, and the whole file would not fit in memory"};
    const std::optional<std::uint64_t> first = response.headers.first_byte();
    const std::uint64_t size =
        first ? response.headers.file_size().value_or(0) : response.body.size();
    if (first.value_or(0) != 0 || response.body.size() > size) return wrong_range();
    start = {response.headers.version(size), std::move(response.body)};
    return {};
  }

  Reply look(const Address& address, RemoteVersion& version) const override {
    const Response response = get(address, range_header(0, 1), 0);
    const bool is_whole = !response.cut_short && !response.headers.first_byte();
    if (!response.reply.changed && !response.reply.here()) return response.reply;
    // If the size is not stated, the one that the caller knows is kept.
    version =
        response.headers.version(response.reply.changed ? 0
                                 : is_whole             ? response.body.size()
                                            : response.headers.file_size().value_or(version.size));
    return {};
  }

  Reply read(const Address& address, const RemoteVersion& version, std::uint64_t offset,
             std::span<std::byte>& missing) const override {
    const Response response =
        get(address, range_header(offset, missing.size()), offset + missing.size());
    if (response.reply.changed) return another_version();
    if (!response.reply.here()) return response.reply;
    // A cache may answer with the whole file. Not every answer need repeat the validators.
    const RemoteVersion now =
        response.headers.version(response.headers.file_size().value_or(version.size));
    const bool has_validator = now.etag.empty() == version.etag.empty() && !now.validator().empty();
    if (has_validator ? !now.same_as(version) : now.size != version.size) return another_version();
    const std::uint64_t first = response.headers.first_byte().value_or(0);
    if (first > offset || first + response.body.size() <= offset) return wrong_range();
    const std::size_t count = std::min(missing.size(), first + response.body.size() - offset);
    std::copy_n(&response.body[offset - first], count, missing.data());
    missing = missing.subspan(count);
    return {};
  }

  // GDAL can parse the index pages of common web servers. It fetches the page in a single request,
  // but does not say whether that failed, so the page is requested again here to get a status.
  Reply list(const Address& folder, std::vector<std::string>& names) const override {
    const ThreadSetting listed("GDAL_DISABLE_READDIR_ON_OPEN", "FALSE");
    for (int tries = 0; tries < 2; ++tries) {
      const GdalLog log;
      VSICurlPartialClearCache(folder.for_gdal().c_str());
      names = take_strings(VSIReadDir(folder.for_gdal().c_str()));
      const Reply reply = get(folder, "Accept: */*", 0).reply;
      if (!reply.here() || (!names.empty() && !log.failed())) return reply;
    }
    return {Reply::Kind::denied, "its answer lists no file"};
  }

 private:
  static Reply wrong_range() {
    return {Reply::Kind::failed, "it sent bytes that were not asked for"};
  }
};

}  // namespace

const Server& web_server() {
  static const auto* const server = new WebServer;  // never freed: may be in use during exit
  return *server;
}

}  // namespace clino
