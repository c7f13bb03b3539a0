#include "io/tiff/compressor.hpp"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>
#include <zstd.h>

#include "clino/errors.hpp"
#include "gdal/calls.hpp"
#include "io/tiff/tiff_file.hpp"

namespace clino {
namespace {

using Bytes = std::span<const std::byte>;

void require(bool succeeded) {
  if (!succeeded) throw OutputError("A block could not be compressed.");
}

// DEFLATE by ISA-L, which is twice as fast as libdeflate's fastest level.
class IsalDeflate final : public Compressor {
 public:
  Bytes compress(Bytes plain, std::vector<std::byte>& storage) override {
    storage.resize(plain.size() + plain.size() / 64 + 1024);
    isal_deflate_stateless_init(&stream_);
    stream_.level = 1;
    stream_.level_buf = work_.data();
    stream_.level_buf_size = work_.size();
    stream_.gzip_flag = IGZIP_ZLIB;
    stream_.end_of_stream = 1;
    stream_.next_in = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(plain.data()));
    stream_.avail_in = plain.size();
    stream_.next_out = reinterpret_cast<std::uint8_t*>(storage.data());
    stream_.avail_out = storage.size();
    require(isal_deflate_stateless(&stream_) == COMP_OK);
    return {storage.data(), stream_.total_out};
  }

 private:
  isal_zstream stream_{};
  std::vector<std::uint8_t> work_ = std::vector<std::uint8_t>(ISAL_DEF_LVL1_DEFAULT);
};

// DEFLATE by libdeflate. Used when the user chooses a level, so that it means the same as in GDAL.
class LibDeflate final : public Compressor {
 public:
  explicit LibDeflate(int level) : state_(libdeflate_alloc_compressor(level)) {
    require(state_ != nullptr);
  }

  Bytes compress(Bytes plain, std::vector<std::byte>& storage) override {
    storage.resize(libdeflate_zlib_compress_bound(state_.get(), plain.size()));
    const std::size_t size = libdeflate_zlib_compress(state_.get(), plain.data(), plain.size(),
                                                      storage.data(), storage.size());
    require(size > 0);
    return {storage.data(), size};
  }

 private:
  std::unique_ptr<libdeflate_compressor, Closer<libdeflate_free_compressor>> state_;
};

class Zstd final : public Compressor {
 public:
  explicit Zstd(int level) : level_(level) { require(state_ != nullptr); }

  Bytes compress(Bytes plain, std::vector<std::byte>& storage) override {
    storage.resize(ZSTD_compressBound(plain.size()));
    const std::size_t size = ZSTD_compressCCtx(state_.get(), storage.data(), storage.size(),
                                               plain.data(), plain.size(), level_);
    require(ZSTD_isError(size) == 0);
    return {storage.data(), size};
  }

 private:
  int level_;
  std::unique_ptr<ZSTD_CCtx, Closer<ZSTD_freeCCtx>> state_{ZSTD_createCCtx()};
};

// libtiff exposes its LZW encoder only through a file, so this writes a single-strip TIFF in
// memory.
class Lzw final : public Compressor {
 public:
  Bytes compress(Bytes plain, std::vector<std::byte>& storage) override {
    Memory memory(storage);
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    {
      const TiffFile file(memory, "a block", "w");
      TIFF* tiff = file.get();
      file.require(
          TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(plain.size())) == 1 &&
          TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, 1U) == 1 &&
          TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 8) == 1 &&
          TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_LZW) == 1);
      file.require(TIFFWriteEncodedStrip(tiff, 0, const_cast<std::byte*>(plain.data()),
                                         std::ssize(plain)) > 0);
      offset = TIFFGetStrileOffset(tiff, 0);
      size = TIFFGetStrileByteCount(tiff, 0);
    }
    return Bytes(storage).subspan(offset, size);
  }

 private:
  class Memory final : public ByteStorage {
   public:
    explicit Memory(std::vector<std::byte>& bytes) : bytes_(bytes) { bytes_.clear(); }
    std::size_t read(std::uint64_t /*offset*/, std::span<std::byte> /*into*/) override { return 0; }
    void write(std::uint64_t offset, Bytes bytes) override {
      bytes_.resize(std::max<std::size_t>(bytes_.size(), offset + bytes.size()));
      std::copy(bytes.begin(), bytes.end(), bytes_.data() + offset);
    }
    [[nodiscard]] std::uint64_t size() const override { return bytes_.size(); }

   private:
    std::vector<std::byte>& bytes_;
  };
};

}  // namespace

std::unique_ptr<Compressor> make_compressor(const Compression& compression) {
  switch (compression.codec) {
    case Codec::deflate:
      if (compression.level) return std::make_unique<LibDeflate>(*compression.level);
      return std::make_unique<IsalDeflate>();
    case Codec::zstd: return std::make_unique<Zstd>(compression.level.value_or(1));
    case Codec::lzw: return std::make_unique<Lzw>();
    default: return nullptr;
  }
}

}  // namespace clino
