#include "io/tiff/compressor.hpp"

#include <libdeflate.h>
#include <zstd.h>

#include <cstring>

#include "clino/errors.hpp"
#include "gdal/calls.hpp"
#include "io/tiff/deflater.hpp"
#include "io/tiff/lzw_encoder.hpp"
#include "io/tiff/tiff_file.hpp"

namespace clino {
namespace {

using Bytes = std::span<const std::byte>;

void require(bool succeeded) {
  if (!succeeded) throw OutputError("A block could not be compressed.");
}

template <class Encoder>
class ByOurs final : public Compressor {
 public:
  explicit ByOurs(Encoder encoder) : encoder_(std::move(encoder)) {}

  Bytes compress(Bytes plain, std::vector<std::byte>& storage) override {
    return encoder_.compress(plain, storage);
  }

 private:
  Encoder encoder_;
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

int libtiff_scheme_of(Codec codec) {
  return codec == Codec::lzma       ? COMPRESSION_LZMA
         : codec == Codec::packbits ? COMPRESSION_PACKBITS
                                    : COMPRESSION_LERC;
}

// libtiff exposes its encoders only through a file, so this writes a TIFF of one tile in memory.
class ByLibtiff final : public Compressor {
 public:
  ByLibtiff(const Compression& compression, Size block, const CellFormat& cells)
      : compression_(compression),
        block_(block),
        type_(cells.type()),
        cell_bytes_(static_cast<int>(cells.cell_bytes())),
        nodata_(cells.stored_nodata()) {}

  Bytes compress(Bytes plain, std::vector<std::byte>& storage) override {
    Memory memory(storage);
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    {
      const TiffFile file(memory, "a block", "wl");
      describe(file, compression_.max_error > 0 && keeps_voids(plain) ? compression_.max_error : 0);
      file.require(TIFFWriteEncodedTile(file.get(), 0, const_cast<std::byte*>(plain.data()),
                                        std::ssize(plain)) > 0);
      offset = TIFFGetStrileOffset(file.get(), 0);
      size = TIFFGetStrileByteCount(file.get(), 0);
    }
    return Bytes(storage).subspan(offset, size);
  }

 private:
  // LERC keeps a block's lowest value exactly. So a block with voids may lose precision only if
  // nodata is well below its other values. Otherwise voids could become values, or values voids.
  [[nodiscard]] bool keeps_voids(Bytes plain) const {
    const auto check = [&]<class Cell>(Cell cell) {
      const auto limit = static_cast<float>(nodata_ + 2 * compression_.max_error);
      int voids = 0;
      int too_low = 0;
      for (std::size_t at = 0; at < plain.size(); at += sizeof cell) {
        std::memcpy(&cell, &plain[at], sizeof cell);
        voids |= cell == nodata_;
        too_low |= (cell != nodata_) & (cell <= limit);
      }
      return (voids & too_low) == 0;
    };
    return type_ == CellType::float32  ? check(float{})
           : type_ == CellType::int16  ? check(std::int16_t{})
           : type_ == CellType::uint16 ? check(std::uint16_t{})
                                       : check(std::uint8_t{});
  }

  void describe(const TiffFile& file, double max_error) const {
    const auto set = [&](std::uint32_t tag, auto value) {
      file.require(TIFFSetField(file.get(), tag, value) == 1);
    };
    for (const std::uint32_t tag : {TIFFTAG_IMAGEWIDTH, TIFFTAG_TILEWIDTH})
      set(tag, static_cast<std::uint32_t>(block_.width));
    for (const std::uint32_t tag : {TIFFTAG_IMAGELENGTH, TIFFTAG_TILELENGTH})
      set(tag, static_cast<std::uint32_t>(block_.height));
    set(TIFFTAG_BITSPERSAMPLE, 8 * cell_bytes_);
    set(TIFFTAG_SAMPLEFORMAT, type_ == CellType::float32 ? SAMPLEFORMAT_IEEEFP
                              : type_ == CellType::int16 ? SAMPLEFORMAT_INT
                                                         : SAMPLEFORMAT_UINT);
    const Codec codec = compression_.codec;
    set(TIFFTAG_COMPRESSION, libtiff_scheme_of(codec));
    if (codec >= Codec::lerc) {
      set(TIFFTAG_LERC_ADD_COMPRESSION, lerc_second_stage(codec));
      set(TIFFTAG_LERC_MAXZERROR, max_error);
    }
    // As for DEFLATE and ZSTD by themselves, the default is the fastest level.
    if (codec == Codec::lerc_deflate) set(TIFFTAG_ZIPQUALITY, compression_.level.value_or(1));
    if (codec == Codec::lerc_zstd) set(TIFFTAG_ZSTD_LEVEL, compression_.level.value_or(1));
    if (codec == Codec::lzma && compression_.level) set(TIFFTAG_LZMAPRESET, *compression_.level);
  }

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

  Compression compression_;
  Size block_;
  CellType type_;
  int cell_bytes_;
  float nodata_;
};

}  // namespace

int lerc_second_stage(Codec codec) {
  return codec == Codec::lerc_deflate ? LERC_ADD_COMPRESSION_DEFLATE
         : codec == Codec::lerc_zstd  ? LERC_ADD_COMPRESSION_ZSTD
                                      : LERC_ADD_COMPRESSION_NONE;
}

std::optional<Codec> codec_named(std::string_view name) {
  const auto* found = std::ranges::find(codec_names, name);
  const auto codec = static_cast<Codec>(found - codec_names.begin());
  if (found == codec_names.end() ||
      (codec > Codec::lzw && TIFFIsCODECConfigured(libtiff_scheme_of(codec)) == 0))
    return std::nullopt;
  return codec;
}

std::unique_ptr<Compressor> make_compressor(const Compression& compression, Size block,
                                            const CellFormat& cells) {
  const auto cell_bytes = static_cast<int>(cells.cell_bytes());
  switch (compression.codec) {
    case Codec::none: return nullptr;
    case Codec::deflate:
      if (compression.level) return std::make_unique<LibDeflate>(*compression.level);
      return std::make_unique<ByOurs<Deflater>>(
          Deflater(block.width * cell_bytes, compression.predictor == 3 ? 1 : cell_bytes));
    case Codec::zstd: return std::make_unique<Zstd>(compression.level.value_or(1));
    case Codec::lzw: return std::make_unique<ByOurs<LzwEncoder>>(LzwEncoder());
    default: return std::make_unique<ByLibtiff>(compression, block, cells);
  }
}

}  // namespace clino
