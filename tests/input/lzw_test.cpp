// Our LZW decoders for both devices and our encoder, each against libtiff.

#include "io/tiff/lzw.hpp"

#include <gtest/gtest.h>
#include <tiffio.h>

#include <random>

#include "io/tiff/lzw_encoder.hpp"
#include "tests/codecs/peers.hpp"
#include "tests/support/files.hpp"

namespace clino::testing {
namespace {

using Bytes = std::vector<std::byte>;

Bytes random_bytes(std::size_t size, unsigned values) {
  std::mt19937 random(size + values);
  Bytes bytes(size);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random() % values);
  return bytes;
}

// Writes a TIFF whose one strip has `size` bytes, from `given`. Returns that strip as libtiff reads
// it: encoded if `given` is plain, and plain if `given` is encoded.
Bytes through_libtiff(Bytes given, std::size_t size, bool is_plain) {
  const Folder folder;
  const std::string path = folder / "strip.tif";
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFOpen(path.c_str(), "w"), TIFFClose);
  TIFFSetField(tiff.get(), TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(size));
  TIFFSetField(tiff.get(), TIFFTAG_IMAGELENGTH, 1U);
  TIFFSetField(tiff.get(), TIFFTAG_BITSPERSAMPLE, 8);
  TIFFSetField(tiff.get(), TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  TIFFSetField(tiff.get(), TIFFTAG_COMPRESSION, COMPRESSION_LZW);
  (is_plain ? TIFFWriteEncodedStrip : TIFFWriteRawStrip)(tiff.get(), 0, given.data(),
                                                         std::ssize(given));
  tiff.reset();
  tiff.reset(TIFFOpen(path.c_str(), "r"));
  Bytes found(is_plain ? TIFFGetStrileByteCount(tiff.get(), 0) : size);
  EXPECT_EQ((is_plain ? TIFFReadRawStrip : TIFFReadEncodedStrip)(tiff.get(), 0, found.data(),
                                                                 std::ssize(found)),
            std::ssize(found));
  return found;
}

Bytes encoded(const Bytes& plain) {
  return through_libtiff(plain, plain.size(), true);
}

Octets as_octets(const Bytes& bytes) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(bytes.data());
  return {first, first + bytes.size()};
}

// The sizes are those at which codes widen, the table fills, and a block is cut into parts.
TEST(Lzw, EncodesSoThatLibtiffReadsIt) {
  LzwEncoder encoder;
  Bytes storage;
  for (const unsigned values : {1, 2, 16, 256}) {
    for (const std::size_t around : {5, 255, 770, 1815, 3950, 131'072, 900'001}) {
      const std::size_t spread = around == 3950 ? 60 : 4;
      for (std::size_t size = around - spread; size < around + spread; ++size) {
        const Bytes plain = random_bytes(size, values);
        const auto stream = encoder.compress(plain, storage);
        ASSERT_EQ(through_libtiff({stream.begin(), stream.end()}, size, false), plain)
            << values << " " << size;
      }
    }
  }
}

TEST(Lzw, TheGpusDecoderGivesTheCpusBytesOrFailsWhereItDoes) {
  LzwDecoder decoder;
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const Bytes plain =
        random_bytes(1 + random() % (seed % 10 == 0 ? 200'000 : 9000), 1U << seed % 9);
    Bytes stream = encoded(plain);
    const auto room = static_cast<int>(plain.size());
    ASSERT_EQ(decoded_by<codecs::TeamUnlzw>(as_octets(stream), room, seed % 4), as_octets(plain))
        << seed;

    stream[random() % stream.size()] ^= static_cast<std::byte>(1 + random() % 255);
    if (seed % 5 == 0) stream.resize(random() % stream.size());
    Bytes by_cpu(room);
    const Octets by_gpu = decoded_by<codecs::TeamUnlzw>(as_octets(stream), room).value_or(Octets());
    const bool decoded = decoder.decode(stream, by_cpu);
    ASSERT_EQ(decoded, by_gpu == as_octets(by_cpu)) << seed;
  }
}

TEST(Lzw, DecodesRunsNoiseAndAllBetween) {
  LzwDecoder decoder;
  for (const unsigned values : {1, 2, 16, 256}) {
    for (const std::size_t size : {1, 2, 7, 8, 9, 254, 255, 256, 3837, 300'000}) {
      const Bytes plain = random_bytes(size, values);
      const Bytes stream = encoded(plain);
      for (const std::size_t wanted : {size, size / 2}) {
        Bytes decoded(wanted);
        EXPECT_TRUE(decoder.decode(stream, decoded)) << values << " " << size;
        EXPECT_TRUE(std::equal(decoded.begin(), decoded.end(), plain.begin()))
            << values << " " << size;
      }
      Bytes too_many(size + 1);
      EXPECT_FALSE(decoder.decode(stream, too_many)) << values << " " << size;
    }
  }
}

TEST(Lzw, RefusesATruncatedStream) {
  LzwDecoder decoder;
  Bytes plain = random_bytes(3000, 16);
  const Bytes stream = encoded(plain);
  for (auto end = stream.begin(); end + 2 < stream.end(); ++end)
    EXPECT_FALSE(decoder.decode(Bytes(stream.begin(), end), plain)) << end - stream.begin();
}

// LZW has no checksum, so not all damage shows; AddressSanitizer judges the rest.
TEST(Lzw, DamageSparesWhatComesBeforeIt) {
  LzwDecoder decoder;
  const Bytes plain = random_bytes(30'000, 4);
  const Bytes stream = encoded(plain);
  for (std::size_t at = 200; at < stream.size(); at += 7) {
    Bytes damaged = stream;
    damaged[at] = ~damaged[at];
    Bytes decoded(plain.size());
    static_cast<void>(decoder.decode(damaged, decoded));
    EXPECT_TRUE(std::equal(plain.begin(), plain.begin() + at / 2, decoded.begin())) << at;
  }
}

}  // namespace
}  // namespace clino::testing
