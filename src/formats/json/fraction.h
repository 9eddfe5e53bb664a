#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "base/simd.h"

// The numbers of embeddings: one digit, a point, and many more. Their signs and lengths cannot be
// predicted, so nothing here branches on either.
namespace tensornest::json {

// The top 64 bits of 10^-places, rounded down, and the power of two that they stand for.
struct Reciprocal {
  uint64_t bits = 0;
  int exponent = 0;

  explicit consteval Reciprocal(int places) {
    __uint128_t power = 1;
    for (int i = 0; i < places; ++i) power *= 10;
    for (__uint128_t rest = 1; bits >> 63 == 0; --exponent) {
      rest *= 2;
      bits = (2 * bits) + (rest >= power ? 1 : 0);
      rest %= power;
    }
  }
};

// Reads such a number, of up to 19 significant places and with no exponent, and returns its end.
// For other text, for zero, and for one number in 200 that is close to a tie, it returns null.
[[gnu::always_inline]] inline const char* parse_fraction(const char* start,
                                                         double& value) noexcept {
  // The end is found without waiting for the sign, since the next number waits for the end.
  constexpr uint32_t kShortest = 3;
  const uint32_t digits = simd::digits(start + kShortest) |
                          (simd::digits(start + kShortest + simd::kWidth) << simd::kWidth);
  const char* const end = start + kShortest + std::countr_one(digits);
  const uint32_t sign = *start == '-' ? 1 : 0;
  const char* const first = start + sign + 2;
  const auto whole = static_cast<uint32_t>(first[-2] - '0');
  const auto places = static_cast<uint32_t>(end - first);
  const uint32_t is_below_one = whole == 0 ? 1 : 0;
  if (whole > 9 || first[-1] != '.' || static_cast<uint32_t>(*first - '0') > 9 ||
      places > 18 + is_below_one || (*end | ' ') == 'e') [[unlikely]] {
    return nullptr;
  }

  const uint32_t head_count = std::min<uint32_t>(places, simd::kWidth);
  const uint32_t tail = (simd::load<uint32_t>(first + simd::kWidth) ^ 0x30303030) &
                        ((1U << (8 * (places - head_count))) - 1);
  const uint64_t to_18_places = (whole * uint64_t{1'000'000'000'000'000'000}) +
                                (simd::leading_digits(first, head_count) * 100) +
                                (((tail * 0x0a01) >> 8) & 0xff);
  const uint64_t mantissa = (to_18_places * (1 + (9 * is_below_one))) + (tail >> 16);

  static constexpr std::array kScales = {Reciprocal(18), Reciprocal(19)};
  const Reciprocal& scale = kScales[is_below_one];
  const int shift = std::countl_zero(mantissa | 1);
  const uint64_t factor = mantissa << shift;
  // The top half of the 128-bit product. The true one is above it by less than 4.
  const uint64_t product = ((factor >> 32) * (scale.bits >> 32)) +
                           (((factor >> 32) * (scale.bits & UINT32_MAX)) >> 32) +
                           (((factor & UINT32_MAX) * (scale.bits >> 32)) >> 32);
  const auto top_bit = static_cast<int>(product >> 63);
  const uint64_t normal = product << (1 - top_bit);
  constexpr uint64_t kHalf = 1 << 10;  // of the last of a double's 53 bits
  if ((kHalf - normal) % (2 * kHalf) <= 8 || mantissa == 0) [[unlikely]] {
    return nullptr;
  }
  // The leading bit adds 1 to the exponent, and a carry from rounding adds another.
  const auto biased = static_cast<uint64_t>(1022 + 52 + 64 + 10 + top_bit + scale.exponent - shift);
  const uint64_t rounded = ((normal / kHalf) + 1) / 2;
  value = std::bit_cast<double>(((biased << 52) + rounded) | (uint64_t{sign} << 63));
  return end;
}

}  // namespace tensornest::json
