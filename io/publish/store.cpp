#include "io/publish/store.hpp"

#include "core/text.hpp"
#include "gdal/session.hpp"

namespace clino {

std::string start_of(const Location& file, std::size_t most) {
  const Entry entry = file.store().look(file);
  if (entry.kind != Entry::Kind::file) return "";
  const GdalLog log;
  Session* session = Session::of_this_thread();
  const std::string name = session != nullptr ? session->mounted(file.name()) : file.name();
  const VsiFile opened(VSIFOpenL(name.c_str(), "rb"));
  std::string bytes(std::min<std::uint64_t>(most, entry.size), '\0');
  bytes.resize(opened ? VSIFReadL(bytes.data(), 1, bytes.size(), opened.get()) : 0);
  log.require_no_failure<OutputError>(fmt::format("Cannot read {}", file.name()));
  return bytes;
}

void refuse_to_replace(const Location& file) {
  throw OutputError(fmt::format("{} already exists; --overwrite replaces it.", file.name()),
                    "overwrite", ErrorCode::output_exists);
}

void refuse_unknown_existence(const Location& file, const Entry& entry) {
  throw OutputError(fmt::format("Cannot tell whether {} exists: the server refuses ({}); check the "
                                "address and the keys, or "
                                "give --overwrite.",
                                file.name(), entry.reason),
                    "overwrite");
}

}  // namespace clino
