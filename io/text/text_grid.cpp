#include "io/text/text_grid.hpp"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include "clino/errors.hpp"
#include "core/text.hpp"
#include "io/text/ascii_grid.hpp"
#include "io/text/point_table.hpp"

namespace clino {
namespace {

// ICU's name for the encoding, detected from a byte order mark or from the first bytes.
std::string encoding_of(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  const std::string_view head = bytes.substr(0, 64);
  ucsdet_setText(detector.getAlias(), head.data(), static_cast<std::int32_t>(head.size()), &status);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
  return match != nullptr ? ucsdet_getName(match, &status) : "";
}

std::string recoded(const std::string& bytes, const std::string& encoding,
                    const std::string& name) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(encoding.c_str(), &status));
  const icu::LocalUConverterPointer to(ucnv_open("UTF-8", &status));
  ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  std::string text(bytes.size() / 2 * 3 + 1, '\0');
  const char* next = bytes.data();
  char* end = text.data();
  ucnv_convertEx(to.getAlias(), from.getAlias(), &end, text.data() + text.size(), &next,
                 bytes.data() + bytes.size(), nullptr, nullptr, nullptr, nullptr, true, true,
                 &status);
  if (U_FAILURE(status))
    throw InputError(
        fmt::format("{} is cut short or damaged: it does not read as {} text.", name, encoding));
  text.resize(end - text.data());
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

std::string as_utf8(std::string bytes, const std::string& name) {
  // Only UTF-16 and UTF-32 need recoding. Other encodings share ASCII's digits, signs and
  // separators, which are all that matter here.
  if (const std::string encoding = encoding_of(bytes);
      encoding.starts_with("UTF-") && encoding != "UTF-8") {
    bytes = recoded(bytes, encoding, name);
  }
  replace_all(bytes, "\xEF\xBB\xBF", "");         // byte order mark
  replace_all(bytes, "\xE2\x88\x92", "-");        // minus sign
  replace_all(bytes, "\xC2\xA0", " ");            // no-break space
  replace_all(bytes, "\xE2\x80\xAF", " ");        // narrow no-break space
  if (bytes.ends_with('\x1A')) bytes.pop_back();  // DOS's end of file
  return bytes;
}

TextGrid parse_text_grid(std::string bytes, const std::string& name, const CellStore& store,
                         int threads, const Progress& keep_going) {
  const std::string text = as_utf8(std::move(bytes), name);
  const Lines lines(text, name, keep_going);
  return has_grid_header(lines) ? parse_ascii_grid(lines, store, threads)
                                : parse_point_table(lines, store);
}

CellStore store_in(std::vector<double>& cells) {
  return [&cells](Size size) {
    cells.resize(size.cells());
    return std::span(cells);
  };
}

}  // namespace clino
