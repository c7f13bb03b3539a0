#include "io/tiff/tiff_file.hpp"

#include <array>
#include <cstdio>

#include "clino/errors.hpp"
#include "core/text.hpp"

namespace clino {
namespace {

int keep_first_error(TIFF* /*tiff*/, void* complaint, const char* /*module*/, const char* format,
                     va_list arguments) {
  auto& text = *static_cast<std::string*>(complaint);
  std::array<char, 256> buffer{};
  if (text.empty() && std::vsnprintf(buffer.data(), buffer.size(), format, arguments) > 0) {
    text = buffer.data();
  }
  return 1;
}

// Warnings are discarded, since libtiff warns about the GeoTIFF tags, which it does not know.
int ignore(TIFF* /*tiff*/, void* /*data*/, const char* /*module*/, const char* /*format*/,
           va_list /*arguments*/) {
  return 1;
}

}  // namespace

// No exception may pass through libtiff's C frames.
template <class Transfer>
tmsize_t TiffFile::transfer(thandle_t self, Transfer move_bytes) {
  auto& file = *static_cast<TiffFile*>(self);
  try {
    const std::size_t count = move_bytes(file.storage_, file.position_);
    file.position_ += count;
    return static_cast<tmsize_t>(count);
  } catch (...) {
    file.storage_error_ = std::current_exception();
    return -1;
  }
}

TiffFile::TiffFile(ByteStorage& storage, std::string name, const char* mode)
    : storage_(storage), name_(std::move(name)) {
  const auto read = [](thandle_t self, void* into, tmsize_t count) {
    return transfer(self, [&](ByteStorage& from, std::uint64_t offset) {
      return from.read(offset, {static_cast<std::byte*>(into), static_cast<std::size_t>(count)});
    });
  };
  const auto write = [](thandle_t self, void* bytes, tmsize_t count) {
    return transfer(self, [&](ByteStorage& to, std::uint64_t offset) {
      to.write(offset, {static_cast<std::byte*>(bytes), static_cast<std::size_t>(count)});
      return static_cast<std::size_t>(count);
    });
  };
  const auto seek = [](thandle_t self, toff_t offset, int origin) -> toff_t {
    auto& file = *static_cast<TiffFile*>(self);
    if (origin == SEEK_CUR) offset += file.position_;
    if (origin == SEEK_END) offset += file.storage_.size();
    return file.position_ = offset;
  };
  const auto size = [](thandle_t self) -> toff_t {
    return static_cast<TiffFile*>(self)->storage_.size();
  };
  const auto close = [](thandle_t /*self*/) { return 0; };

  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_first_error, &complaint_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignore, nullptr);
  tiff_.reset(TIFFClientOpenExt(name_.c_str(), mode, this, read, write, seek, close, size, nullptr,
                                nullptr, options.get()));
  if (tiff_ && std::string_view(mode).starts_with('r'))
    complaint_.clear();  // the file opened, so any error was about a tag that libtiff ignores
  require(tiff_ != nullptr);
}

void TiffFile::require(bool succeeded) const {
  if (storage_error_) std::rethrow_exception(storage_error_);
  if (!succeeded || !complaint_.empty()) {
    throw Error(fmt::format("libtiff failed on {} ({}).", name_, complaint_));
  }
}

}  // namespace clino
