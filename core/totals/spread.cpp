#include "core/totals/spread.hpp"

#include <bit>
#include <utility>

namespace clino {
namespace {

// Seven bits to a byte, the lowest first.
std::uint8_t* put_number(Word number, std::uint8_t* to) {
  for (; number >= 128; number >>= 7) *to++ = static_cast<std::uint8_t>(number | 128);
  *to++ = static_cast<std::uint8_t>(number);
  return to;
}

Word take_number(const std::uint8_t*& from) {
  Word number = 0;
  for (int shift = 0;; shift += 7) {
    number |= Word{*from & 127U} << shift;
    if (*from++ < 128) return number;
  }
}

// Of bins that are in order.
void join_equals(std::vector<Spread::Bin>& bins) {
  std::size_t count = 0;
  for (const Spread::Bin bin : bins) {
    if (count > 0 && bins[count - 1].number == bin.number) {
      bins[count - 1].weight += bin.weight;
    } else {
      bins[count++] = bin;
    }
  }
  bins.resize(count);
}

template <class Use>
void take_each_bit(Word& bits, Use use) {
  for (; bits != 0; bits &= bits - 1) use(std::countr_zero(bits));
}

}  // namespace

Spread Spread::Gatherer::take() {
  std::vector<Bin> bins = std::exchange(far_, {});
  const bool any_far = !bins.empty();
  bins.reserve(1024);
  for (Index group = 0; group < std::ssize(used_words_); ++group) {
    take_each_bit(used_words_[group], [&](int word) {
      take_each_bit(used_[64 * group + word], [&](int bit) {
        const Index slot = 64 * (64 * group + word) + bit;
        bins.push_back({slot - near / 2, std::exchange(weights_[slot], 0)});
      });
    });
  }
  if (any_far) {
    std::ranges::sort(bins, {}, &Bin::number);
    join_equals(bins);
  }
  return Spread(bins);
}

// Each bin is its distance from the last, and then its weight: in cells if it is whole.
Spread::Spread(const std::vector<Bin>& rising) {
  std::vector<std::uint8_t> room(20 * rising.size());
  std::uint8_t* end = room.data();
  Index last = 0;
  for (const auto [number, weight] : rising) {
    if (weight == 0) continue;
    end = put_number(static_cast<Word>(number - std::exchange(last, number)), end);
    end = put_number(weight % whole_cell == 0 ? weight / whole_cell * 2 : weight * 2 + 1, end);
  }
  bytes_.assign(room.data(), end);
}

std::vector<Spread::Bin> Spread::bins() const {
  std::vector<Bin> all;
  all.reserve(bytes_.size() / 2);
  Index number = 0;
  for (const std::uint8_t* at = bytes_.data(); at != bytes_.data() + bytes_.size();) {
    number += static_cast<Index>(take_number(at));
    const Word code = take_number(at);
    all.push_back({number, code % 2 == 0 ? code / 2 * whole_cell : code / 2});
  }
  return all;
}

void Spread::add(const Spread& other) {
  if (other.bytes_.empty()) return;
  if (bytes_.empty()) return void(bytes_ = other.bytes_);
  const std::vector<Bin> ours = bins();
  const std::vector<Bin> theirs = other.bins();
  std::vector<Bin> both(ours.size() + theirs.size());
  std::ranges::merge(ours, theirs, both.begin(), {}, &Bin::number, &Bin::number);
  join_equals(both);
  *this = Spread(both);
}

std::vector<Index> Spread::bins_at(std::span<const double> percents, Index first) const {
  std::vector<Bin> all = bins();
  if (all.empty()) return {};
  std::ranges::rotate(all, std::ranges::lower_bound(all, first, {}, &Bin::number));
  for (std::size_t k = 1; k < all.size(); ++k) all[k].weight += all[k - 1].weight;
  constexpr Index parts_of_a_percent = 1'000'000;  // so that 0.1% of 1000 cells is just one
  std::vector<Index> found;
  for (const double percent : percents) {
    const Int128 wanted = Int128{all.back().weight} * std::llround(percent * parts_of_a_percent);
    found.push_back(std::ranges::partition_point(all, [&](const Bin& bin) {
                      return Int128{bin.weight} * 100 * parts_of_a_percent < wanted;
                    })->number);
  }
  return found;
}

}  // namespace clino
