#include "io/spool.hpp"

#include "core/platform/stream.hpp"
#include "core/progress.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

constexpr std::string_view spool_name = "clino-piped-input";

bool is_standard_input(const std::string& path) {
  return is_one_of(path, {"-", "/vsistdin/", "/vsistdin"});
}

}  // namespace

bool is_stream(const std::string& path) {
  std::error_code absent;
  return is_standard_input(path) || std::filesystem::is_fifo(path, absent) ||
         std::filesystem::is_socket(path, absent);
}

std::optional<std::string> redirected_file(const std::string& stream) {
  const Path file = is_standard_input(stream) ? file_on_stdin() : Path();
  return file.empty() ? std::nullopt : std::optional(file.string());
}

bool is_spooled(const std::string& path) {
  return Path(path).stem() == spool_name;
}

Spool::Spool(const std::string& stream, const Progress& keep_going)
    : name_(stream),
      folder_("a copy of the piped input"),
      path_(folder_ / fmt::format("{}{}", spool_name, Path(stream).extension().string())) {
  InputStream from(is_standard_input(stream) ? "" : stream);
  File copy(path_, "a copy of the piped input in the temporary folder (TMPDIR)");
  std::vector<std::byte> bytes(std::size_t{1} << 20);
  while (!from.has_ended()) {
    report(keep_going, 0);
    copy.append(std::span(bytes).first(from.read(bytes, progress_interval)));
  }
  if (copy.size() == 0)
    throw InputError(fmt::format("Nothing came from {}.",
                                 is_standard_input(stream) ? "standard input" : stream));
  copy.close();
}

}  // namespace clino
