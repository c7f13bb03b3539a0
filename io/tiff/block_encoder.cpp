#include "io/tiff/block_encoder.hpp"

#include <bit>
#include <cstdint>
#include <cstring>

#include "clino/errors.hpp"
#include "clino/names.hpp"
#include "core/text.hpp"
#include "io/tiff/compressor.hpp"
#include "io/tiff/predictors.hpp"

namespace clino {
namespace {

static_assert(std::endian::native == std::endian::little,
              "blocks are written as they lie in memory");

std::uint32_t bits_of(float value) {
  return std::bit_cast<std::uint32_t>(value);
}

void apply_horizontal_predictor(const float* __restrict row, Index width,
                                std::byte* __restrict out) {
  std::memcpy(out, row, sizeof(float));
  for (Index x = 1; x < width; ++x) {
    const std::uint32_t step = bits_of(row[x]) - bits_of(row[x - 1]);
    std::memcpy(out + x * sizeof step, &step, sizeof step);
  }
}

// Stores a row of floats that are already whole numbers as integers. If `differences`, it also
// applies the horizontal predictor (PREDICTOR=2).
template <class Unsigned>
void narrow_to(const float* __restrict row, Index width, bool differences,
               std::byte* __restrict out) {
  const float before = differences ? 1 : 0;
  const auto put = [&](Index x, float number) {
    const auto narrow = static_cast<Unsigned>(static_cast<int>(number));
    std::memcpy(out + x * sizeof narrow, &narrow, sizeof narrow);
  };
  put(0, row[0]);
  for (Index x = 1; x < width; ++x) put(x, row[x] - before * row[x - 1]);
}

[[noreturn]] void refuse_to_store(float value, const Packing& packing) {
  if (packing.stored(value) == packing.nodata) {
    throw OutputError(
        fmt::format("A cell's value, {}, would be stored as the nodata, {}; give another --nodata.",
                    value, packing.nodata),
        "nodata");
  }
  throw OutputError(
      fmt::format("A cell's value, {}, does not fit {}, which holds {} to {} at this --scale; give "
                  "a larger one, or another --type.",
                  value, name_of(packing.type), readable(packing.lowest() * packing.scale),
                  readable(packing.highest() * packing.scale)),
      "scale");
}

void pack_row(const float* __restrict row, Index width, const CellFormat& format,
              float* __restrict out) {
  const Packing packing = format.packing;
  const float nodata = format.nodata;
  int unfit = 0;
  for (Index x = 0; x < width; ++x) {
    const float number = packing.stored(row[x]);
    unfit |= static_cast<int>(row[x] != nodata) & static_cast<int>(!packing.holds(number));
    out[x] = row[x] == nodata ? packing.nodata : number;
  }
  for (Index x = 0; unfit != 0 && x < width; ++x) {
    if (row[x] != nodata && !packing.holds(out[x])) refuse_to_store(row[x], packing);
  }
}

}  // namespace

BlockEncoder::BlockEncoder(Size block, const Compression& compression, const CellFormat& format)
    : block_(block),
      predictor_(compression.predictor),
      format_(format),
      compressor_(make_compressor(compression, block, format)),
      row_(block.width),
      packed_(format.is_packed ? block.width : 0) {}

BlockEncoder::~BlockEncoder() = default;

std::span<const std::byte> BlockEncoder::encode(View<const float> cells,
                                                std::vector<std::byte>& storage) {
  std::span<const std::byte> bytes;
  if (predictor_ == 1 && !format_.bytes && !format_.is_packed && cells.size() == block_ &&
      cells.stride == block_.width) {
    bytes = std::as_bytes(std::span(cells.data, block_.cells()));
  } else {
    std::vector<std::byte>& plain = compressor_ ? predicted_ : storage;
    const std::size_t row_bytes = block_.width * format_.cell_bytes();
    plain.resize(row_bytes * block_.height);
    for (Index y = 0; y < block_.height; ++y) {
      const Index filled = y < cells.height ? cells.width : 0;
      const float* row = filled == block_.width ? cells.row(y) : row_.data();
      if (filled < block_.width) {
        if (filled > 0) std::copy_n(cells.row(y), filled, row_.begin());
        std::fill(row_.begin() + filled, row_.end(), format_.nodata);
      }
      std::byte* out = &plain[y * row_bytes];
      if (format_.is_packed) {
        pack_row(row, block_.width, format_, packed_.data());
        row = packed_.data();
      }
      if (format_.is_integer()) {
        (format_.cell_bytes() == 1
             ? narrow_to<std::uint8_t>
             : narrow_to<std::uint16_t>)(row, block_.width, predictor_ == 2, out);
        continue;
      }
      switch (predictor_) {
        case 2: apply_horizontal_predictor(row, block_.width, out); break;
        case 3: apply_floating_point_predictor(row, block_.width, out); break;
        default: std::memcpy(out, row, row_bytes);
      }
    }
    bytes = plain;
  }
  return compressor_ ? compressor_->compress(bytes, storage) : bytes;
}

}  // namespace clino
