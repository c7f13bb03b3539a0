#pragma once

#include <compare>
#include <filesystem>
#include <string>
#include <string_view>

namespace clino {

// The part of std::filesystem::path's interface that clino uses. Backslashes become slashes, and
// comparisons ignore case, as Windows' file systems do.
class Path {
 public:
  Path() = default;
  Path(std::string text);
  Path(std::string_view text) : Path(std::string(text)) {}
  Path(const char* text) : Path(std::string(text)) {}
  Path(const std::filesystem::path& path);

  operator std::string() const { return text_; }
  operator std::filesystem::path() const { return native(); }

  [[nodiscard]] std::string string() const { return text_; }
  [[nodiscard]] const char* c_str() const { return text_.c_str(); }
  [[nodiscard]] std::wstring native() const;  // with backslashes

  [[nodiscard]] Path filename() const;
  [[nodiscard]] Path stem() const;
  [[nodiscard]] Path extension() const;
  [[nodiscard]] Path parent_path() const;
  [[nodiscard]] Path lexically_normal() const;

  [[nodiscard]] bool empty() const { return text_.empty(); }
  [[nodiscard]] bool has_filename() const { return !filename().empty(); }
  [[nodiscard]] bool has_relative_path() const;
  [[nodiscard]] bool has_root_name() const;  // a drive's letter

  // A name that starts with a slash counts too: it may be a network share, or one of GDAL's.
  [[nodiscard]] bool is_absolute() const { return text_.starts_with('/') || has_root_name(); }

  Path& replace_extension(const Path& extension = {});
  Path& replace_filename(const Path& filename);
  Path& operator/=(const Path& tail);

  friend Path operator/(Path head, const Path& tail) { return head /= tail; }
  friend std::weak_ordering operator<=>(const Path& one, const Path& other);
  friend bool operator==(const Path& one, const Path& other) { return (one <=> other) == 0; }

 private:
  std::string text_;
};

}  // namespace clino
