#include "io/text/text_grid.hpp"

#include "io/text/ascii_grid.hpp"
#include "io/text/point_table.hpp"

namespace clino {
namespace {

// Only digits, signs and separators matter, so other characters beyond ASCII become '?'.
std::string from_utf16(std::string_view bytes, bool big_endian) {
  std::string text;
  text.reserve(bytes.size() / 2);
  for (std::size_t k = 0; k + 1 < bytes.size(); k += 2) {
    const unsigned high = static_cast<unsigned char>(bytes[big_endian ? k : k + 1]);
    const unsigned code = high << 8U | static_cast<unsigned char>(bytes[big_endian ? k + 1 : k]);
    switch (code) {
      case 0xFEFF: break;
      case 0x2212: text += '-'; break;
      case 0x00A0:
      case 0x202F: text += ' '; break;
      default: text += code < 0x80 ? static_cast<char>(code) : '?';
    }
  }
  if (bytes.size() % 2 == 1) text += '?';  // cut short
  return text;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::size_t found = text.find(from);
  if (found == std::string::npos) return;
  std::string result;
  std::size_t done = 0;
  for (; found != std::string::npos; found = text.find(from, done)) {
    result.append(text, done, found - done).append(to);
    done = found + from.size();
  }
  text = std::move(result.append(text, done));
}

}  // namespace

std::string as_utf8(std::string bytes) {
  if (bytes.size() >= 2) {
    if (bytes.starts_with("\xFF\xFE") || bytes[1] == '\0') return from_utf16(bytes, false);
    if (bytes.starts_with("\xFE\xFF") || bytes[0] == '\0') return from_utf16(bytes, true);
  }
  replace_all(bytes, "\xEF\xBB\xBF", "");         // byte order mark
  replace_all(bytes, "\xE2\x88\x92", "-");        // minus sign
  replace_all(bytes, "\xC2\xA0", " ");            // no-break space
  replace_all(bytes, "\xE2\x80\xAF", " ");        // narrow no-break space
  if (bytes.ends_with('\x1A')) bytes.pop_back();  // DOS's end of file
  return bytes;
}

TextGrid parse_text_grid(std::string bytes, const std::string& name, const Progress& keep_going) {
  const std::string text = as_utf8(std::move(bytes));
  const Lines lines(text, name, keep_going);
  return has_grid_header(lines) ? parse_ascii_grid(lines) : parse_point_table(lines);
}

}  // namespace clino
