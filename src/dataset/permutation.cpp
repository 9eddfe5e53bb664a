#include "dataset/permutation.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/hash.h"

namespace tensornest {
namespace {

// SplitMix64.
uint64_t next_random(uint64_t& state) noexcept { return mix_bits(state += 0x9e3779b97f4a7c15); }

// The top `bits` bits of a hash of a half and a round key.
uint32_t round_function(uint32_t half, uint32_t key, uint32_t bits) noexcept {
  uint32_t x = (half ^ key) * 0x9e3779b1;
  x = (x ^ (x >> 15)) * 0x85ebca6b;
  x = (x ^ (x >> 13)) * 0xc2b2ae35;
  return x >> (32 - bits);
}

}  // namespace

Permutation::Permutation(uint64_t length, uint64_t seed, uint64_t epoch) noexcept
    : length_(length) {
  // Halves narrower than 2 bits reach too few permutations, and narrow ones mix slowly.
  const uint32_t bits = std::max<uint32_t>(std::bit_width(length - (length > 0 ? 1 : 0)), 4);
  low_bits_ = bits / 2;
  high_bits_ = bits - low_bits_;
  rounds_ = bits <= 12 ? kRounds : 8;

  // Hashing the seed first keeps (seed, epoch + 1) apart from (seed + 1, epoch).
  uint64_t state = next_random(seed) ^ epoch;
  state = next_random(state);
  // A Feistel cipher makes only even permutations; a rotation of its domain can be odd.
  rotation_ = next_random(state);
  for (uint32_t& key : keys_) key = static_cast<uint32_t>(next_random(state));
}

template <size_t kCount>
void Permutation::encrypt(std::array<uint64_t, kCount>& values) const noexcept {
  std::array<uint32_t, kCount> low;
  std::array<uint32_t, kCount> high;
  for (size_t i = 0; i < kCount; ++i) {
    low[i] = static_cast<uint32_t>(values[i] & (UINT64_MAX >> (64 - low_bits_)));
    high[i] = static_cast<uint32_t>(values[i] >> low_bits_);
  }
  for (uint32_t round = 0; round < rounds_; round += 2) {
    for (size_t i = 0; i < kCount; ++i) high[i] ^= round_function(low[i], keys_[round], high_bits_);
    for (size_t i = 0; i < kCount; ++i) {
      low[i] ^= round_function(high[i], keys_[round + 1], low_bits_);
    }
  }
  const uint64_t domain_mask = UINT64_MAX >> (64 - low_bits_ - high_bits_);
  for (size_t i = 0; i < kCount; ++i) {
    values[i] = (((uint64_t{high[i]} << low_bits_) | low[i]) + rotation_) & domain_mask;
  }
}

uint64_t Permutation::operator()(uint64_t position) const noexcept {
  std::array value = {position};
  do {
    encrypt(value);
  } while (value[0] >= length_);
  return value[0];
}

void Permutation::apply(std::span<uint64_t> positions) const noexcept {
  constexpr size_t kLanes = 32;
  std::array<uint64_t, kLanes> values{};
  std::array<uint64_t*, kLanes> targets{};
  size_t busy = 0;  // a value that lands outside keeps its lane for another turn
  for (size_t next = 0; next < positions.size() || busy > 0;) {
    for (; busy < kLanes && next < positions.size(); ++busy, ++next) {
      targets[busy] = &positions[next];
      values[busy] = positions[next];
    }
    encrypt(values);
    for (size_t i = 0, count = std::exchange(busy, 0); i < count; ++i) {
      *targets[i] = values[busy] = values[i];
      targets[busy] = targets[i];
      busy += values[i] >= length_ ? 1 : 0;
    }
  }
}

}  // namespace tensornest
