#include "io/memory_file.hpp"

#include "core/text.hpp"
#include "gdal/calls.hpp"
#include "gdal/session.hpp"

namespace clino {

MemoryFile::MemoryFile(std::string_view name, std::string bytes)
    : path_(fmt::format("{}{}/{}", memory_folder_prefix, fmt::ptr(this), name)),
      bytes_(std::move(bytes)) {
  register_drivers();
  const GdalLog log;
  const VsiFile file(VSIFileFromMemBuffer(path_.c_str(), reinterpret_cast<GByte*>(bytes_.data()),
                                          bytes_.size(), FALSE));
  log.require<InputError>(file != nullptr, fmt::format("Cannot hold {} in memory", name));
}

MemoryFile::~MemoryFile() {
  const GdalLog suppressed;  // nothing is lost if it is gone already
  VSIUnlink(path_.c_str());
  VSIRmdir(path_.substr(0, path_.rfind('/')).c_str());
}

std::shared_ptr<MemoryFile> hold_if_geojson(std::string& value, std::string_view option) {
  const std::string_view text = trimmed(value);
  if (!text.starts_with('{') || !text.ends_with('}') || !contains(text, "\"type\"")) return nullptr;
  auto file = std::make_shared<MemoryFile>(fmt::format("{}.geojson", option), std::move(value));
  value = file->path();
  return file;
}

}  // namespace clino
