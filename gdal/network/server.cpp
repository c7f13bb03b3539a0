#include "gdal/network/server.hpp"

#include <cpl_time.h>

#include <charconv>
#include <ctime>
#include <ranges>

#include "core/text.hpp"

namespace clino {
namespace {

std::optional<std::uint64_t> leading_number(std::string_view text) {
  std::uint64_t number = 0;
  const auto parsed = std::from_chars(text.data(), text.data() + text.size(), number);
  return parsed.ec == std::errc() ? std::optional(number) : std::nullopt;
}

std::optional<std::int64_t> seconds_of_date(const std::string& text) {
  std::tm time{};
  if (CPLParseRFC822DateTime(text.c_str(), &time.tm_year, &time.tm_mon, &time.tm_mday,
                             &time.tm_hour, &time.tm_min, &time.tm_sec, nullptr, nullptr) == 0)
    return std::nullopt;
  time.tm_year -= 1900;
  --time.tm_mon;
  return CPLYMDHMSToUnixTime(&time);
}

}  // namespace

std::string ResponseHeaders::operator[](std::string_view name) const {
  for (const std::string& line : std::views::reverse(lines_)) {
    const std::size_t equals = line.find('=');
    if (lowercase(line.substr(0, equals)) == lowercase(name))
      return std::string(trimmed(std::string_view(line).substr(equals + 1)));
  }
  return "";
}

std::optional<std::uint64_t> ResponseHeaders::first_byte() const {
  const std::string range = (*this)["Content-Range"];  // "bytes 0-99/1000"
  return leading_number(range.substr(range.find(' ') + 1));
}

std::optional<std::uint64_t> ResponseHeaders::file_size() const {
  const std::string range = (*this)["Content-Range"];
  if (!range.empty()) return leading_number(range.substr(range.find('/') + 1));
  // A chunked response has no Content-Length, so any that is here may be from a redirection.
  if (!(*this)["Transfer-Encoding"].empty()) return std::nullopt;
  return leading_number((*this)["Content-Length"]);
}

RemoteVersion ResponseHeaders::version(std::uint64_t size) const {
  const std::string etag = (*this)["ETag"];
  return {size, etag.starts_with("W/") ? etag.substr(2) : etag, (*this)["Last-Modified"]};
}

double ResponseHeaders::retry_after() const {
  const std::string text = (*this)["Retry-After"];
  if (const auto then = seconds_of_date(text)) {
    // The server's own clock is used if it gives one, in case the two differ.
    const std::int64_t now = seconds_of_date((*this)["Date"]).value_or(std::time(nullptr));
    return static_cast<double>(std::max<std::int64_t>(*then - now, 0));
  }
  return static_cast<double>(leading_number(text).value_or(0));
}

}  // namespace clino
