#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#if defined(__wasm_simd128__)
#include <wasm_simd128.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

// The only file with intrinsics. Each mask function looks at 16 bytes, and answers with one bit a
// byte, the first byte in bit 0. Those in `plain` are the twins that tests compare with, and the
// implementation on other processors.
namespace tensornest::simd {

inline constexpr size_t kWidth = 16;

static_assert(std::endian::native == std::endian::little);

template <class T>
T load(const void* source) noexcept {
  T value;
  std::memcpy(&value, source, sizeof(T));
  return value;
}

// `count` bytes of 0xff, at most kWidth, and then as many of 0.
inline const char* set_bytes_then_zeros(size_t count) noexcept {
  static constexpr auto kBytes = [] {
    std::array<char, 2 * kWidth> bytes{};
    std::fill_n(bytes.begin(), kWidth, -1);
    return bytes;
  }();
  return &kBytes[kWidth - count];
}

namespace plain {

template <class Predicate>
uint32_t mask_where(Predicate holds) noexcept {
  uint32_t mask = 0;
  for (size_t i = 0; i < kWidth; ++i) mask |= uint32_t{holds(i)} << i;
  return mask;
}

inline uint32_t equal(const char* a, const char* b) noexcept {
  return mask_where([&](size_t i) { return a[i] == b[i]; });
}

inline uint32_t equal(const char* bytes, char wanted) noexcept {
  return mask_where([&](size_t i) { return bytes[i] == wanted; });
}

inline uint32_t any_of(const char* bytes, std::same_as<char> auto... wanted) noexcept {
  return (equal(bytes, wanted) | ...);
}

// Compares as signed bytes, so every non-ASCII byte is below every ASCII one.
inline uint32_t below(const char* bytes, int8_t bound) noexcept {
  return mask_where([&](size_t i) { return static_cast<int8_t>(bytes[i]) < bound; });
}

// Quotes, backslashes, control characters and non-ASCII bytes.
inline uint32_t string_specials(const char* bytes) noexcept {
  return equal(bytes, '"') | equal(bytes, '\\') | below(bytes, ' ');
}

inline uint32_t digits(const char* bytes) noexcept {
  return mask_where([&](size_t i) { return bytes[i] >= '0' && bytes[i] <= '9'; });
}

// The number that 16 digits spell, of which the first `count` are these bytes, and the rest are 0.
inline uint64_t leading_digits(const char* bytes, size_t count) noexcept {
  uint64_t value = 0;
  for (size_t i = 0; i < kWidth; ++i) value = (value * 10) + (i < count ? bytes[i] - '0' : 0);
  return value;
}

inline size_t count(std::string_view text, char wanted) noexcept {
  return std::ranges::count(text, wanted);
}

}  // namespace plain

#if defined(__wasm_simd128__) || defined(__SSE2__)

namespace lanes {
#if defined(__wasm_simd128__)
using Bytes = v128_t;
inline Bytes splat(int8_t byte) noexcept { return wasm_i8x16_splat(byte); }
inline Bytes equal(Bytes a, Bytes b) noexcept { return wasm_i8x16_eq(a, b); }
inline Bytes less(Bytes a, Bytes b) noexcept { return wasm_i8x16_lt(a, b); }
inline Bytes subtract(Bytes a, Bytes b) noexcept { return wasm_i8x16_sub(a, b); }
inline uint32_t to_mask(Bytes lanes) noexcept { return wasm_i8x16_bitmask(lanes); }
// Each half becomes the number that its eight digits spell, and the two are in the low 64 bits.
inline uint64_t join_digits(Bytes digits) noexcept {
  const Bytes twos = wasm_u16x8_shr(wasm_i16x8_mul(digits, wasm_i16x8_splat(0x0a01)), 8);
  const Bytes fours = wasm_i32x4_dot_i16x8(twos, wasm_i32x4_splat(0x10000 + 100));
  const Bytes eights = wasm_i32x4_dot_i16x8(wasm_i16x8_narrow_i32x4(fours, fours),
                                            wasm_i32x4_splat(0x10000 + 10'000));
  return wasm_u64x2_extract_lane(eights, 0);
}
#else
using Bytes = __m128i;
inline Bytes splat(int8_t byte) noexcept { return _mm_set1_epi8(byte); }
inline Bytes equal(Bytes a, Bytes b) noexcept { return _mm_cmpeq_epi8(a, b); }
inline Bytes less(Bytes a, Bytes b) noexcept { return _mm_cmplt_epi8(a, b); }
inline Bytes subtract(Bytes a, Bytes b) noexcept { return _mm_sub_epi8(a, b); }
inline uint32_t to_mask(Bytes lanes) noexcept { return _mm_movemask_epi8(lanes); }
inline uint64_t join_digits(Bytes digits) noexcept {
  const Bytes twos = _mm_srli_epi16(_mm_mullo_epi16(digits, _mm_set1_epi16(0x0a01)), 8);
  const Bytes fours = _mm_madd_epi16(twos, _mm_set1_epi32(0x10000 + 100));
  const Bytes eights =
      _mm_madd_epi16(_mm_packs_epi32(fours, fours), _mm_set1_epi32(0x10000 + 10'000));
  return load<uint64_t>(&eights);
}
#endif
inline Bytes at(const char* bytes) noexcept {
  Bytes value;
  std::memcpy(&value, bytes, kWidth);
  return value;
}
}  // namespace lanes

inline uint32_t equal(const char* a, const char* b) noexcept {
  return lanes::to_mask(lanes::equal(lanes::at(a), lanes::at(b)));
}

inline uint32_t equal(const char* bytes, char wanted) noexcept {
  return lanes::to_mask(lanes::equal(lanes::at(bytes), lanes::splat(static_cast<int8_t>(wanted))));
}

inline uint32_t any_of(const char* bytes, std::same_as<char> auto... wanted) noexcept {
  const lanes::Bytes text = lanes::at(bytes);
  return lanes::to_mask((lanes::equal(text, lanes::splat(static_cast<int8_t>(wanted))) | ...));
}

inline uint32_t below(const char* bytes, int8_t bound) noexcept {
  return lanes::to_mask(lanes::less(lanes::at(bytes), lanes::splat(bound)));
}

inline uint32_t string_specials(const char* bytes) noexcept {
  const lanes::Bytes text = lanes::at(bytes);
  return lanes::to_mask(lanes::equal(text, lanes::splat('"')) |
                        lanes::equal(text, lanes::splat('\\')) |
                        lanes::less(text, lanes::splat(' ')));
}

inline uint32_t digits(const char* bytes) noexcept {
  // This takes '0' to the least signed byte.
  const lanes::Bytes moved = lanes::subtract(lanes::at(bytes), lanes::splat('0' + INT8_MIN));
  return lanes::to_mask(lanes::less(moved, lanes::splat(INT8_MIN + 10)));
}

inline uint64_t leading_digits(const char* bytes, size_t count) noexcept {
  const lanes::Bytes values = lanes::subtract(lanes::at(bytes), lanes::splat('0'));
  const uint64_t halves = lanes::join_digits(values & lanes::at(set_bytes_then_zeros(count)));
  return ((halves & UINT32_MAX) * 100'000'000) + (halves >> 32);
}

inline size_t count(std::string_view text, char wanted) noexcept {
  constexpr size_t kStepsPerSum = 128;  // a lane counts to 255
  constexpr size_t kStretch = kStepsPerSum * kWidth;
  const lanes::Bytes target = lanes::splat(static_cast<int8_t>(wanted));
  size_t total = 0;
  for (; text.size() >= kStretch; text.remove_prefix(kStretch)) {
    lanes::Bytes sums = lanes::splat(0);
    for (size_t at = 0; at < kStretch; at += kWidth) {
      sums = lanes::subtract(sums, lanes::equal(lanes::at(text.data() + at), target));
    }
    for (const uint8_t sum : std::bit_cast<std::array<uint8_t, kWidth>>(sums)) total += sum;
  }
  for (; text.size() >= kWidth; text.remove_prefix(kWidth)) {
    total += std::popcount(equal(&text.front(), wanted));
  }
  return total + plain::count(text, wanted);
}

#else

using plain::any_of;
using plain::below;
using plain::count;
using plain::digits;
using plain::equal;
using plain::leading_digits;
using plain::string_specials;

#endif

// The place of the first `wanted`, or the size if there is none.
inline size_t find(std::string_view text, char wanted) noexcept {
  size_t at = 0;
  for (; at + kWidth <= text.size(); at += kWidth) {
    if (const uint32_t found = equal(&text[at], wanted)) return at + std::countr_zero(found);
  }
  return std::min(text.find(wanted, at), text.size());
}

}  // namespace tensornest::simd
