// Our LZW decoder, on what libtiff's encoder writes.

#include "io/tiff/lzw.hpp"

#include <gtest/gtest.h>

#include <random>

#include "io/tiff/compressor.hpp"

namespace clino::testing {
namespace {

using Bytes = std::vector<std::byte>;

Bytes random_bytes(std::size_t size, unsigned values) {
  std::mt19937 random(size + values);
  Bytes bytes(size);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(random() % values);
  return bytes;
}

Bytes encoded(const Bytes& plain) {
  Bytes storage;
  const auto stream = make_compressor({.codec = Codec::lzw})->compress(plain, storage);
  return {stream.begin(), stream.end()};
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
