#pragma once

// Team kernels that turn a window's results into compressed blocks. They do the work that ClassSink
// and BlockSink do on the CPU.

#include "core/pipeline/overview.hpp"
#include "core/totals/words.hpp"
#include "kernels/codecs/deflate.hpp"

namespace clino::codecs {

// The layout of a window's output blocks, which are numbered row by row. Every block gets an equal
// share of each of three arrays: the bytes, the overview's floats and the sizes.
struct WindowBlocks {
  Rect window;
  Tiling blocks;  // the tiling of the whole raster
  CellFormat format;
  int predictor;

  explicit WindowBlocks(const Encoding& encoding)
      : window(encoding.window),
        blocks(encoding.rules.blocks),
        format(encoding.rules.cells),
        predictor(encoding.rules.compression.predictor) {}

  [[nodiscard]] constexpr Tiling own() const { return {window.size(), blocks.piece}; }
  [[nodiscard]] constexpr Index count() const { return own().count(); }
  [[nodiscard]] constexpr Rect area_of(Index item) const {
    return own().at(item % own().columns(), item / own().columns()).moved(window.x, window.y);
  }
  [[nodiscard]] constexpr Index index_of(Index item) const {
    const Rect area = area_of(item);
    return area.y / blocks.piece.height * blocks.columns() + area.x / blocks.piece.width;
  }
  [[nodiscard]] constexpr Reduced part_of(Index item) const {
    if (format.reduction == Reduction::none) return {};
    return reduced_part(area_of(item), blocks.raster, format.reduction);
  }

  [[nodiscard]] constexpr Index plain_bytes() const {
    return blocks.piece.cells() * format.cell_bytes();
  }
  [[nodiscard]] constexpr Index byte_room() const { return TeamDeflater::room_for(plain_bytes()); }
  [[nodiscard]] constexpr Index float_room() const {
    if (format.reduction == Reduction::none) return 0;
    return 2 * (blocks.piece.width / 2 + 1) * (blocks.piece.height / 2 + 1);
  }
};

// Prepares blocks for compression. It classifies or rounds the cells, computes the block's part of
// the next overview, and applies the TIFF predictor. Each item is one block.
struct PredictWork {
  static constexpr int team_size = 512;
  struct Shared {};

  WindowBlocks layout;
  View<float> cells;  // classified or rounded in place
  bool sparse;
  bool makes_classes;
  TallyRules classes;
  Byte* bytes;
  float* reduced;
  int* sizes;  // each block's byte count; 0 if a sparse file omits it; or `declined`

  PredictWork(const Encoding& encoding, View<float> results, Byte* byte_array, float* float_array,
              int* size_array)
      : layout(encoding),
        cells(results),
        sparse(encoding.rules.sparse.value_or(false)),
        makes_classes(encoding.classes != nullptr),
        classes(makes_classes ? *encoding.classes : TallyRules()),
        bytes(byte_array),
        reduced(float_array),
        sizes(size_array) {}

  template <class Team>
  CLINO_TEAMWORK void run(Team team, Shared& /*shared*/, Index item) const {
    const Rect area = layout.area_of(item);
    const float nodata = layout.format.nodata;
    const View<float> own{&cells.at(area.x - layout.window.x, area.y - layout.window.y), area.width,
                          area.height, cells.stride};
    const auto width = static_cast<int>(area.width);
    const bool any_valid = 0 < total(team, [&](int member) {
                             bool valid = false;
                             for (int k = member; k < area.cells(); k += team_size) {
                               float& cell = own.at(k % width, k / width);
                               cell = as_stored(cell);
                               valid = valid || cell != nodata;
                             }
                             return valid;
                           });
    // A value that the packed format cannot hold makes the block `declined`. The CPU then redoes
    // the window and reports the value.
    const bool any_unfit =
        layout.format.is_packed &&
        0 < total(team, [&](int member) {
          const Packing& packing = layout.format.packing;
          bool unfit = false;
          for (int k = member; k < area.cells(); k += team_size) {
            const float cell = own.at(k % width, k / width);
            unfit = unfit || (cell != nodata && !packing.holds(packing.stored(cell)));
          }
          return unfit;
        });
    const int size = any_unfit              ? declined
                     : sparse && !any_valid ? 0
                                            : static_cast<int>(layout.plain_bytes());
    one(team, [&] { sizes[item] = size; });
    if (size <= 0) return;

    const auto cell_at = [&](int x, int y) {
      return x >= 0 && y >= 0 && x < width && y < area.height ? own.at(x, y) : nodata;
    };
    reduce(team, cell_at, layout.part_of(item), area, reduced + item * layout.float_room());
    predict(team, cell_at, bytes + item * layout.byte_room());
  }

 private:
  [[nodiscard]] CLINO_TEAMWORK float as_stored(float value) const {
    if (makes_classes) return class_number(value, classes);
    const CellFormat& format = layout.format;
    return format.rounding_step > 0 && value != format.nodata
               ? rounded_to(value, format.rounding_step, format.full_circle)
               : value;
  }

  template <bool Circular, class CellAt>
  [[nodiscard]] CLINO_TEAMWORK overview::Weighted by_shares(CellAt cell_at, const Rect& part,
                                                            const Rect& area, int x, int y) const {
    using namespace overview;
    const auto down = side_shares(part.y + y, layout.blocks.raster.height);
    const auto across = side_shares(part.x + x, layout.blocks.raster.width);
    const auto column = [&](int at, float column_share) {
      if (at < 0 || at >= area.width) return Weighted{0, 0};
      const auto cell = [&](int row, float share) {
        const bool there = row >= 0 && row < area.height;
        const float value = cell_at(at, there ? row : 0);
        return value != layout.format.nodata ? Weighted{value, there ? share : 0} : Weighted{0, 0};
      };
      const Weighted all =
          blended<Circular>(blended<Circular>(cell(2 * y, 1), cell(2 * y - 1, down.first)),
                            cell(2 * y + 1, down.second));
      return Weighted{all.mean, all.weight * column_share};
    };
    return blended<Circular>(blended<Circular>(column(2 * x, 1), column(2 * x - 1, across.first)),
                             column(2 * x + 1, across.second));
  }

  template <class Team, class CellAt>
  CLINO_TEAMWORK void reduce(Team team, CellAt cell_at, const Reduced& part, const Rect& area,
                             float* out) const {
    const Reduction how = layout.format.reduction;
    const float nodata = layout.format.nodata;
    const auto width = static_cast<int>(part.area.width);
    parallel_for(team, static_cast<int>(part.area.cells()), [&](int k) {
      const int x = k % width;
      const int y = k / width;
      if (part.weighted) {
        const overview::Weighted cell = how == Reduction::average
                                            ? by_shares<false>(cell_at, part.area, area, x, y)
                                            : by_shares<true>(cell_at, part.area, area, x, y);
        out[k] = cell.mean;
        out[part.area.cells() + k] = cell.weight;
        return;
      }
      const int lower = std::min(2 * y + 1, static_cast<int>(area.height) - 1);
      const auto of_four = [&](auto formula) {
        return formula(cell_at(2 * x, 2 * y), cell_at(2 * x + 1, 2 * y), cell_at(2 * x, lower),
                       cell_at(2 * x + 1, lower));
      };
      out[k] = how == Reduction::nearest   ? of_four(overview::First{nodata})
               : how == Reduction::average ? of_four(overview::Mean{nodata})
                                           : of_four(overview::MeanDirection{nodata});
    });
  }

  template <class Team, class CellAt>
  CLINO_TEAMWORK void predict(Team team, CellAt cell_at, Byte* out) const {
    const auto width = static_cast<int>(layout.blocks.piece.width);
    const auto bits_at = [&](int x, int y) {
      const CellFormat& format = layout.format;
      float cell = cell_at(x, y);
      if (format.is_packed)
        cell = cell == format.nodata ? format.packing.nodata : format.packing.stored(cell);
      std::uint32_t bits = 0;
      memcpy(&bits, &cell, sizeof bits);
      return format.is_integer() ? static_cast<std::uint32_t>(static_cast<int>(cell)) : bits;
    };
    parallel_for(team, static_cast<int>(layout.blocks.piece.cells()), [&](int k) {
      const int x = k % width;
      const int y = k / width;
      const std::uint32_t own = bits_at(x, y);
      std::uint32_t before = layout.predictor > 1 && x > 0 ? bits_at(x - 1, y) : 0;
      if (layout.format.cell_bytes() == 1) {
        out[k] = own - before;
      } else if (layout.format.cell_bytes() == 2) {
        out[2 * k] = own - before;
        out[2 * k + 1] = (own - before) >> 8U;
      } else if (layout.predictor < 3) {
        reinterpret_cast<Word32*>(out)[k] = own - before;
      } else {  // four byte planes, each differenced on from the end of the previous plane
        if (x == 0) before = bits_at(width - 1, y) >> 8U;
        for (int plane = 0; plane < 4; ++plane)
          out[(4 * y + plane) * width + x] =
              (own >> (24 - 8 * plane)) - (before >> (24 - 8 * plane));
      }
    });
    // The match finder reads up to eight bytes past the end. See PlainText.
    parallel_for(team, 8, [&](int k) { out[layout.plain_bytes() + k] = 0; });
  }
};

// Compresses PredictWork's output in place. Each item is one block. Its entry in `sizes` becomes
// the compressed size, or `declined`.
struct DeflateWork {
  static constexpr int team_size = TeamDeflater::team_size;
  using Shared = TeamDeflater;

  WindowBlocks layout;
  Byte* bytes;
  Token* tokens;  // scratch memory, with an element for each uncompressed byte
  int* sizes;

  template <class Team>
  CLINO_TEAMWORK void run(Team team, TeamDeflater& deflater, Index item) const {
    if (sizes[item] <= 0) return;
    Byte* own = bytes + item * layout.byte_room();
    const auto cell_bytes = static_cast<int>(layout.format.cell_bytes());
    const PlainText text{own, static_cast<int>(layout.plain_bytes()),
                         static_cast<int>(layout.blocks.piece.width) * cell_bytes,
                         layout.predictor == 3 ? 1 : cell_bytes};
    const int size = deflater.encode(team, text, tokens + item * text.size, own);
    one(team, [&] { sizes[item] = size; });
  }
};

}  // namespace clino::codecs
