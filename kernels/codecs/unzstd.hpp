#pragma once

// A Zstandard decoder, in which a team decodes one frame. Each entropy-coded stream can only be
// decoded from its start, by a single member, so the speed comes from running many small teams at
// once. All the members share the copying of bytes.

#include "kernels/codecs/zstd_sequences.hpp"

namespace clino::codecs {

class TeamUnzstd {
 public:
  static constexpr int team_size = 128;

  // The extra bytes that the output buffer must have after `room`, to hold a block's literals.
  static constexpr Index spare_room(Index room) { return std::min<Index>(room, largest_block); }

  // Returns the decompressed size, or else `declined`. Frames with a checksum or a dictionary are
  // declined; libtiff writes neither.
  template <class Team>
  CLINO_TEAMWORK int decode(Team team, const Stream& stream) {
    Bytes rest{stream.stored, stream.stored_size};
    if (rest.take_number(4) != 0xFD2FB528) return declined;
    const auto flags = static_cast<int>(rest.take_number(1));
    const bool one_segment = (flags & 32) != 0;
    const auto described = static_cast<int>(rest.take_number(one_segment ? 0 : 1));
    const int size_bytes = flags < 64 ? (one_segment ? 1 : 0) : 1 << (flags >> 6);
    const std::uint64_t stated = rest.take_number(size_bytes) + (size_bytes == 2 ? 256 : 0);
    const std::uint64_t window =
        one_segment ? stated : std::uint64_t{8U + described % 8} << (7 + described / 8);
    if (flags % 16 != 0 || window > 1U << 27U) return declined;

    one(team, [&] {
      literal_code_.clear();
      reader_.start_frame(place_);
      written_ = 0;
    });
    for (bool last = false; !last;) {
      const auto head = static_cast<int>(rest.take_number(3));
      const int kind = head >> 1 & 3;
      const int size = head >> 3;
      last = head % 2 == 1;
      const Bytes body = rest.take(kind == 1 ? 1 : size);
      const int most = static_cast<int>(std::min<std::uint64_t>(window, largest_block));
      const int end = std::min(written_ + most, stream.room);
      if (body.size < 0 || size > most || kind == 3) return declined;
      const bool good = kind == 2 ? block(team, stream, body, end, static_cast<int>(window))
                                  : append(team, stream, {body.data, kind == 0 ? 1 : 0}, size, end);
      if (!good) return declined;
    }
    const bool as_stated = size_bytes == 0 || stated == static_cast<std::uint64_t>(written_);
    return rest.size == 0 && as_stated ? written_ : declined;
  }

 private:
  static constexpr int largest_block = 1 << 17;
  static constexpr int batch = 256;  // the number of sequences decoded at a time
  static constexpr int segment = 512;

  struct Literals {
    const Byte* first;
    int step;  // 1, or 0 for a run of one repeated byte
  };

  // A sequence with its positions in the output and in the block's literals worked out.
  struct Placed {
    int start;
    int match_start;
    int first_literal;
    int distance;
  };

  template <class Team>
  CLINO_TEAMWORK bool append(Team team, const Stream& stream, Literals from, int count, int end) {
    if (count > end - written_) return false;
    Byte* out = stream.plain + written_;
    parallel_for(team, count, [&](int k) { out[k] = from.first[Index{k} * from.step]; });
    one(team, [&] { written_ += count; });
    return true;
  }

  // Consumes the literals section at the front of `body`, and points `literals` at the decoded
  // bytes. Returns the number of literals, or `declined`.
  template <class Team>
  CLINO_TEAMWORK int read_literals(Team team, const Stream& stream, Bytes& body,
                                   Literals& literals) {
    if (body.size < 2) return declined;
    const int kind = body.data[0] & 3;
    const int form = body.data[0] >> 2 & 3;
    if (kind < 2) {
      const auto count = static_cast<int>(form % 2 == 0 ? body.take_number(1) >> 3U
                                                        : body.take_number(2 + form / 2) >> 4U);
      literals = {body.take(kind == 0 ? count : 1).data, kind == 0 ? 1 : 0};
      return body.size < 0 ? declined : count;
    }
    const int size_bits = form < 2 ? 10 : 6 + 4 * form;
    const std::uint64_t sizes = body.take_number(form < 2 ? 3 : 2 + form) >> 4U;
    const auto count = static_cast<int>(low_bits(sizes, size_bits));
    const Bytes packed = body.take(static_cast<int>(sizes >> size_bits));
    if (body.size < 0 || count > spare_room(stream.room) || count < (form == 0 ? 1 : 6))
      return declined;

    one(team, [&] {
      Bytes rest = packed;
      good_ = kind == 2 ? literal_code_.read(rest) : literal_code_.ready();
      const std::uint64_t jumps = rest.take_number(form == 0 ? 0 : 6);
      for (int k = 0; k < 3; ++k)
        streams_[k] = rest.take(static_cast<int>(jumps >> (16 * k) & 0xFFFFU));
      streams_[form == 0 ? 0 : 3] = rest;
    });
    if (!good_) return declined;
    Byte* out = stream.plain + stream.room;
    literals = {out, 1};
    const int share = form == 0 ? count : (count + 3) / 4;
    const auto failures = total(team, [&](int member) {
      const int first = member * share;
      return member < (form == 0 ? 1 : 4) &&
             !literal_code_.decode(streams_[member], out + first, std::min(share, count - first));
    });
    return failures == 0 ? count : declined;
  }

  // Decodes the next batch of sequences into `placed_`, and advances `written_` and
  // `used_literals_` past them. Clears `good_` if a sequence is invalid.
  CLINO_TEAMWORK void place_sequences(int literals, int end, int window) {
    SequenceReader::Place place = place_;
    int at = written_;
    int used = used_literals_;
    int count = 0;
    bool good = true;
    for (; good && count < batch && place.left > 0; ++count) {
      const Sequence sequence = reader_.next(place);
      placed_[count] = {at, at + sequence.literals, used, static_cast<int>(sequence.distance)};
      good = sequence.distance - 1 <
             static_cast<std::uint32_t>(std::min(at + sequence.literals, window));
      used += sequence.literals;
      at += sequence.literals + sequence.length;
      good = good && used <= literals && at <= end;
    }
    place_ = place;
    written_ = at;
    used_literals_ = used;
    placed_count_ = count;
    good_ = good;
  }

  // Returns the output byte at `at`. It follows matches back until it reaches a literal, or a
  // position before `resolved`, where `plain` has already been written.
  [[nodiscard]] CLINO_TEAMWORK Byte byte_at(int at, int resolved, const Byte* plain,
                                            Literals literals) const {
    while (at >= resolved) {
      int k = 0;
      for (int step = batch / 2; step > 0; step /= 2) {
        if (k + step < placed_count_ && placed_[k + step].start <= at) k += step;
      }
      const Placed& own = placed_[k];
      if (at < own.match_start)
        return literals.first[Index{own.first_literal + at - own.start} * literals.step];
      const int into = at - own.match_start;
      at = own.match_start - own.distance + (into < own.distance ? into : into % own.distance);
    }
    return plain[at];
  }

  template <class Team>
  CLINO_TEAMWORK bool block(Team team, const Stream& stream, Bytes body, int end, int window) {
    Literals literals{};
    const int count = read_literals(team, stream, body, literals);
    if (count == declined) return false;
    one(team, [&] {
      good_ = reader_.start_block(body, place_);
      used_literals_ = 0;
    });
    while (good_ && place_.left > 0) {
      int first = written_;
      one(team, [&] { place_sequences(count, end, window); });
      for (; good_ && first < written_; first += segment) {
        parallel_for(team, std::min(written_ - first, +segment), [&](int k) {
          stream.plain[first + k] = byte_at(first + k, first, stream.plain, literals);
        });
      }
    }
    if (!good_) return false;
    literals.first += Index{used_literals_} * literals.step;
    return append(team, stream, literals, count - used_literals_, end);
  }

  LiteralHuffmanCode literal_code_;
  Bytes streams_[4];
  SequenceReader reader_;
  SequenceReader::Place place_;
  Placed placed_[batch];
  int placed_count_;
  int written_;
  int used_literals_;
  bool good_;
};

}  // namespace clino::codecs
