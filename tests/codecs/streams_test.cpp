// The GPU's codecs, run on the host, and the CPU's DEFLATE encoder, against zlib, libdeflate and
// libzstd.

#include <cpl_conv.h>
#include <gtest/gtest.h>

#include <random>

#include "tests/codecs/peers.hpp"

// clang-format off: it must come first
#include "core/vector_targets.hpp"
#include <hwy/targets.h>
// clang-format on

namespace clino::testing {
namespace {

// Stretches of noise, of skewed bytes, of runs and of repeats from near and far, in a seeded mix.
Octets varied_text(unsigned seed) {
  std::mt19937 random(seed);
  const std::size_t size = 1 + random() % std::array{20, 700, 40'000, 400'000}[seed % 4];
  const unsigned kinds = 1 + random() % 31;
  Octets text;
  while (text.size() < size) {
    const unsigned kind = random() % 5;
    const std::size_t back = 1 + random() % std::array{4, 300, 70'000}[random() % 3];
    const std::size_t length = (kinds >> kind & 1U) * (1 + random() % (seed % 3 == 0 ? 5000 : 30));
    for (std::size_t k = 0; k < length; ++k) {
      const auto noise = static_cast<std::uint32_t>(random());
      const bool repeats = kind >= 3 && text.size() >= back;
      text.push_back(repeats     ? text[text.size() - back]
                     : kind == 0 ? noise
                     : kind == 1 ? std::countl_zero(noise)
                                 : 0);
    }
  }
  text.resize(size);
  return text;
}

Octets by_libdeflate(const Octets& text, int level) {
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> state(
      libdeflate_alloc_compressor(level), libdeflate_free_compressor);
  Octets stream(libdeflate_zlib_compress_bound(state.get(), text.size()));
  stream.resize(libdeflate_zlib_compress(state.get(), text.data(), text.size(), stream.data(),
                                         stream.size()));
  return stream;
}

// With a stated size, or streamed in pieces as libtiff does.
Octets by_libzstd(const Octets& text, int level, bool streamed) {
  const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> state(ZSTD_createCCtx(),
                                                                      ZSTD_freeCCtx);
  Octets stream(ZSTD_compressBound(text.size()) + 100);
  ZSTD_CCtx_setParameter(state.get(), ZSTD_c_compressionLevel, level);
  ZSTD_CCtx_setParameter(state.get(), ZSTD_c_windowLog, 17);
  ZSTD_outBuffer out{stream.data(), stream.size(), 0};
  ZSTD_inBuffer in{text.data(), text.size() / 3, 0};
  if (streamed) ZSTD_compressStream2(state.get(), &out, &in, ZSTD_e_flush);
  in.size = text.size();
  EXPECT_EQ(ZSTD_compressStream2(state.get(), &out, &in, ZSTD_e_end), 0U);
  stream.resize(out.pos);
  return stream;
}

int size_of(const Octets& text) {
  return static_cast<int>(text.size());
}

TEST(TeamCodecs, InflateWhatLibdeflateWrites) {
  for (unsigned seed = 0; seed < 130; ++seed) {
    const Octets text = varied_text(seed);
    const Octets stream = by_libdeflate(text, seed % 13);
    ASSERT_EQ(decoded_by<codecs::TeamInflater>(stream, size_of(text) + seed % 2, seed / 4 % 4),
              text)
        << seed;
    ASSERT_FALSE(decoded_by<codecs::TeamInflater>(stream, size_of(text) - 1)) << seed;
  }
}

TEST(TeamCodecs, DecodeWhatLibzstdWrites) {
  for (unsigned seed = 0; seed < 130; ++seed) {
    const Octets text = varied_text(seed);
    const Octets stream = by_libzstd(text, static_cast<int>(seed % 19) - 2, seed % 5 < 3);
    ASSERT_EQ(decoded_by<codecs::TeamUnzstd>(stream, size_of(text) + seed % 2), text) << seed;
    ASSERT_FALSE(decoded_by<codecs::TeamUnzstd>(stream, size_of(text) - 1)) << seed;
  }
}

TEST(TeamCodecs, DeflateSoThatLibdeflateAndGdalReadIt) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    const Octets text = varied_text(seed);
    const Octets stream = deflated_by_team(text, 1 + seed * seed * 5, seed % 2 == 0 ? 1 : 4);
    ASSERT_EQ(inflated_by_libdeflate(stream, size_of(text)), text) << seed;
    Octets by_gdal(text.size());
    ASSERT_NE(CPLZLibInflate(stream.data(), stream.size(), by_gdal.data(), by_gdal.size(), nullptr),
              nullptr);
    ASSERT_EQ(by_gdal, text) << seed;
  }
}

TEST(Deflater, WritesOneStreamOnEveryInstructionSetAndLibdeflateReadsIt) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    const Octets text = varied_text(seed);
    const int step = 1 << seed % 3;
    const int row_bytes = step * static_cast<int>(1 + seed * seed);
    const Octets stream = deflated_on_cpu(text, row_bytes, step);
    ASSERT_EQ(inflated_by_libdeflate(stream, size_of(text)), text) << seed;
    ASSERT_LE(stream.size(), text.size() + text.size() / 10'000 + 11) << seed;
    for (const auto target : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(deflated_on_cpu(text, row_bytes, step), stream) << seed;
    }
    hwy::SetSupportedTargetsForTest(0);
  }
}

// Counts like Fibonacci's make the deepest tree that there can be.
TEST(TeamCodecs, KeepCodesWithinFifteenBits) {
  codecs::HuffmanEncoder<30, codecs::longest_code> code{};
  for (int k = 0; k < 30; ++k) code.counts[k] = k < 2 ? 1 : code.counts[k - 1] + code.counts[k - 2];
  code.build(codecs::HostTeam<32>());
  double kraft_sum = 0;
  for (const int length : code.lengths) kraft_sum += std::ldexp(1, -length);
  EXPECT_EQ(kraft_sum, 1);
  EXPECT_LE(*std::max_element(code.lengths, code.lengths + 30), 15);
}

TEST(TeamCodecs, DeclineADamagedStreamUnlessTheLibraryReadsItAlike) {
  int declined = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    std::mt19937 random(seed);
    const Octets text = varied_text(1 + 4 * (seed % 50) + (seed % 10 == 0 ? 1 : 0));
    const bool zstd = seed % 3 == 0;
    Octets stream = zstd ? by_libzstd(text, 5, true) : by_libdeflate(text, 6);
    if (seed % 7 == 0) {
      stream.resize(random() % stream.size());
    } else {
      stream[random() % stream.size()] ^= 1U << random() % 8;
    }
    const auto ours = zstd ? decoded_by<codecs::TeamUnzstd>(stream, size_of(text))
                           : decoded_by<codecs::TeamInflater>(stream, size_of(text));
    declined += ours ? 0 : 1;
    if (ours) {
      ASSERT_EQ(ours, (zstd ? decoded_by_libzstd : inflated_by_libdeflate)(stream, size_of(text)))
          << seed;
    }
  }
  EXPECT_GT(declined, 1000);
}

}  // namespace
}  // namespace clino::testing
