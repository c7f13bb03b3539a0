#include "core/platform/path.hpp"

#include <algorithm>

#include "core/platform/windows/win32.hpp"

namespace clino {
namespace {

// std::filesystem parses the names, but it throws at bytes that are not UTF-8, which a name in an
// archive or a URL may have. So it gets each byte as a character of its own.
std::filesystem::path bytewise(const std::string& text) {
  const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
  return std::wstring(bytes, bytes + text.size());
}

Path from_bytewise(const std::filesystem::path& path) {
  return std::string(path.native().begin(), path.native().end());
}

}  // namespace

Path::Path(std::string text) : text_(std::move(text)) {
  std::ranges::replace(text_, '\\', '/');
  // std::filesystem does not know this prefix, which only tells Windows to leave a name as it is.
  if (text_.starts_with("//?/UNC/")) text_.erase(2, 6);
  if (text_.starts_with("//?/")) text_.erase(0, 4);
}

Path::Path(const std::filesystem::path& path) : Path(to_utf8(path.native())) {}

std::wstring Path::native() const {
  std::wstring name = to_utf16(text_);
  std::ranges::replace(name, L'/', L'\\');
  return name;
}

Path Path::filename() const {
  return from_bytewise(bytewise(text_).filename());
}

Path Path::stem() const {
  return from_bytewise(bytewise(text_).stem());
}

Path Path::extension() const {
  return from_bytewise(bytewise(text_).extension());
}

Path Path::parent_path() const {
  return from_bytewise(bytewise(text_).parent_path());
}

Path Path::lexically_normal() const {
  const std::string normal = from_bytewise(bytewise(text_).lexically_normal());
  return text_.starts_with("//") ? "/" + normal : normal;  // a network share keeps both slashes
}

bool Path::has_relative_path() const {
  return bytewise(text_).has_relative_path();
}

bool Path::has_root_name() const {
  return bytewise(text_).has_root_name();
}

Path& Path::replace_extension(const Path& extension) {
  return *this = from_bytewise(bytewise(text_).replace_extension(bytewise(extension.text_)));
}

Path& Path::replace_filename(const Path& filename) {
  return *this = from_bytewise(bytewise(text_).remove_filename()) / filename;
}

Path& Path::operator/=(const Path& tail) {
  if (tail.is_absolute()) return *this = tail;
  text_ += has_filename() ? "/" + tail.text_ : tail.text_;
  return *this;
}

std::weak_ordering operator<=>(const Path& one, const Path& other) {
  return CompareStringOrdinal(one.native().c_str(), -1, other.native().c_str(), -1, TRUE) <=>
         CSTR_EQUAL;
}

}  // namespace clino
