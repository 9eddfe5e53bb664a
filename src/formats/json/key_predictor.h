#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <vector>

#include "base/simd.h"

namespace tensornest::json {

// Guesses what follows a member's value, or the start of an object. A guess is the exact bytes up
// to the next value, such as `, "price": `, so one comparison stands for the whitespace, the
// comma, the key and its lookup.
template <class Field>
class KeyPredictorOf {
 public:
  struct Guess {
    std::array<char, 2 * simd::kWidth> bytes{};
    uint32_t ignored = 0;  // a bit for each byte past the length
    uint32_t length = 0;
    Field* field = nullptr;  // null if the bytes close the object
  };

  [[gnu::always_inline]] const Guess* match(const char* p) const noexcept {
    for (const Guess& guess : guesses_) {
      const uint32_t same =
          simd::equal(p, guess.bytes.data()) |
          (simd::equal(p + simd::kWidth, guess.bytes.data() + simd::kWidth) << simd::kWidth);
      if ((same | guess.ignored) == UINT32_MAX && guess.length != 0) return &guess;
    }
    return nullptr;
  }

  void learn(const char* begin, const char* end, Field* field) noexcept {
    const auto length = static_cast<uint32_t>(end - begin);
    if (length > sizeof(Guess::bytes)) return;
    Guess& guess = guesses_[oldest_];
    oldest_ = (oldest_ + 1) % guesses_.size();
    std::memcpy(guess.bytes.data(), begin, guess.bytes.size());
    guess.ignored = static_cast<uint32_t>(UINT64_MAX << length);
    guess.length = length;
    guess.field = field;
  }

 private:
  std::array<Guess, 2> guesses_;  // an optional field gives its neighbour two successors
  uint32_t oldest_ = 0;
};

// For objects whose keys come in any order: picks a predictor by the text up to the next colon.
template <class Field>
class KeyTableOf {
 public:
  bool empty() const noexcept { return predictors_.empty(); }

  void make_room(size_t field_count) {
    const size_t size = std::bit_ceil(std::clamp<size_t>(8 * field_count, 32, 2048));
    predictors_.resize(size);
    shift_ = 64 - std::countr_zero(size / 2);
  }

  // What may start an object is kept apart from what may follow a value.
  [[gnu::always_inline]] KeyPredictorOf<Field>& at(const char* p, bool is_first) noexcept {
    const uint32_t ends =
        simd::any_of(p, ':', '}') | (simd::any_of(p + simd::kWidth, ':', '}') << simd::kWidth);
    const auto length = static_cast<size_t>(std::countr_zero(ends));
    const size_t head = std::min(length, sizeof(uint64_t));
    const auto mask = simd::load<uint64_t>(simd::set_bytes_then_zeros(head));
    const uint64_t first = simd::load<uint64_t>(p) & mask;
    const uint64_t last = simd::load<uint64_t>(p + length - head) & mask;
    const uint64_t hash = (first + std::rotl(last, 29)) * 0x9e3779b97f4a7c15;
    return predictors_[(2 * static_cast<size_t>(hash >> shift_)) + (is_first ? 1 : 0)];
  }

 private:
  std::vector<KeyPredictorOf<Field>> predictors_;
  int shift_ = 0;
};

}  // namespace tensornest::json
