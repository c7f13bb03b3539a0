#include "core/totals/sparse_histogram.hpp"

#include <bit>
#include <cstring>
#include <memory>
#include <utility>

namespace clino {
namespace {

Word take_number(const std::uint8_t*& from) {
  Word number = 0;
  for (int shift = 0;; shift += 7) {
    number |= Word{*from & 127U} << shift;
    if (*from++ < 128) return number;
  }
}

// Merges bins that have the same number. The bins must be sorted.
void join_equals(std::vector<SparseHistogram::Bin>& bins) {
  std::size_t count = 0;
  for (const SparseHistogram::Bin bin : bins) {
    if (count > 0 && bins[count - 1].number == bin.number) {
      bins[count - 1].weight += bin.weight;
    } else {
      bins[count++] = bin;
    }
  }
  bins.resize(count);
}

}  // namespace

SparseHistogram::Gatherer& SparseHistogram::Gatherer::started(float step) {
  thread_local Gatherer gatherer;
  gatherer.per_unit_ = 1 / step;
  gatherer.take();
  return gatherer;
}

void SparseHistogram::Gatherer::add(std::span<const float> values, Word weight) {
  Word* const weights = weights_.data();
  std::uint8_t* const used = used_.data();
  const float per_unit = per_unit_;
  int first = first_used_;
  int last = last_used_;
  for (const float value : values) {
    const float scaled = value * per_unit;
    if (std::abs(scaled) < 0.49F * near) {
      const auto whole = static_cast<int>(scaled);
      const int slot = whole - (static_cast<float>(whole) > scaled ? 1 : 0) + near / 2;
      weights[slot] += weight;
      used[slot] = 1;
      first = std::min(first, slot);
      last = std::max(last, slot);
    } else if (!std::isnan(scaled)) {
      bins_.push_back({bin_of(scaled), weight});
    }
  }
  first_used_ = first;
  last_used_ = last;
}

void SparseHistogram::Gatherer::add(const SparseHistogram& histogram, int sign) {
  for (auto [number, weight] : histogram.bins()) {
    if (sign < 0) weight = 0 - weight;
    if (std::abs(number) >= near / 2) {
      bins_.push_back({number, weight});
      continue;
    }
    const auto slot = static_cast<int>(number + near / 2);
    weights_[slot] += weight;
    used_[slot] = 1;
    first_used_ = std::min(first_used_, slot);
    last_used_ = std::max(last_used_, slot);
  }
}

SparseHistogram SparseHistogram::Gatherer::take() {
  std::vector<Bin>& bins = bins_;
  const bool any_far = !bins.empty();
  const int last = std::exchange(last_used_, 0);
  for (int eight = std::exchange(first_used_, near); eight <= last; eight += 8) {
    Word flags = 0;
    std::memcpy(&flags, &used_[eight], sizeof flags);
    std::memset(&used_[eight], 0, sizeof flags);
    for (; flags != 0; flags &= flags - 1) {
      const int slot = eight + std::countr_zero(flags) / 8;
      bins.push_back({slot - near / 2, std::exchange(weights_[slot], 0)});
    }
  }
  if (any_far) {
    std::ranges::sort(bins, {}, &Bin::number);
    join_equals(bins);
  }
  SparseHistogram histogram(bins);
  bins.clear();
  return histogram;
}

SparseHistogram::SparseHistogram(const std::vector<Bin>& rising) {
  const auto room = std::make_unique_for_overwrite<std::uint8_t[]>(20 * rising.size());
  std::uint8_t* end = room.get();
  Index last = 0;
  for (const Bin bin : rising) {
    if (bin.weight != 0)
      write(bin, std::exchange(last, bin.number), [&](std::uint8_t byte) { *end++ = byte; });
  }
  bytes_.assign(room.get(), end);
}

std::vector<SparseHistogram::Bin> SparseHistogram::bins() const {
  std::vector<Bin> all(bytes_.size() / 2);
  Bin* next = all.data();
  Index number = 0;
  for (const std::uint8_t *at = bytes_.data(), *end = at + bytes_.size(); at != end;) {
    number += static_cast<Index>(take_number(at));
    const Word code = take_number(at);
    *next++ = {number, code / 2 * (code % 2 == 0 ? whole_cell : 1)};
  }
  all.resize(next - all.data());
  return all;
}

void SparseHistogram::add(const SparseHistogram& other) {
  if (other.bytes_.empty()) return;
  if (bytes_.empty()) return void(bytes_ = other.bytes_);
  const std::vector<Bin> ours = bins();
  const std::vector<Bin> theirs = other.bins();
  std::vector<Bin> both(ours.size() + theirs.size());
  std::ranges::merge(ours, theirs, both.begin(), {}, &Bin::number, &Bin::number);
  join_equals(both);
  *this = SparseHistogram(both);
}

std::vector<Index> SparseHistogram::bins_at(std::span<const double> percents, Index first) const {
  std::vector<Bin> all = bins();
  if (all.empty()) return {};
  std::ranges::rotate(all, std::ranges::lower_bound(all, first, {}, &Bin::number));
  for (std::size_t k = 1; k < all.size(); ++k) all[k].weight += all[k - 1].weight;
  constexpr Index parts_of_a_percent = 1'000'000;  // so that 0.1% of 1000 cells is exactly one cell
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
