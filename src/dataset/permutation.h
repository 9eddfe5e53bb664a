#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace tensornest {

// A pseudo-random permutation of [0, length) in constant memory: a Feistel cipher on the smallest
// power of two that covers the range, applied again until it lands inside. Saved positions depend
// on the exact order, so it must never change.
class Permutation {
 public:
  Permutation(uint64_t length, uint64_t seed, uint64_t epoch) noexcept;

  // `position` is below the length.
  uint64_t operator()(uint64_t position) const noexcept;
  // Does the same to each, several times as fast: it runs many at once, in SIMD lanes.
  void apply(std::span<uint64_t> positions) const noexcept;

 private:
  static constexpr size_t kRounds = 24;

  template <size_t kCount>
  void encrypt(std::array<uint64_t, kCount>& values) const noexcept;

  uint64_t length_;
  uint32_t low_bits_;
  uint32_t high_bits_;
  uint32_t rounds_;
  uint64_t rotation_;
  std::array<uint32_t, kRounds> keys_{};
};

}  // namespace tensornest
