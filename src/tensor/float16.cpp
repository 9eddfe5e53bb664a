#include "tensor/float16.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

namespace tensornest {
namespace {

constexpr uint16_t kSign = 0x8000;
constexpr uint16_t kInfinity = 0x7c00;
constexpr uint16_t kNaN = 0x7e00;
constexpr int kFractionBits = 10;
constexpr int kMinExponent = -14;
constexpr int kDoubleBias = 1023;
constexpr int kDoubleFractionBits = 52;

double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<uint64_t>(exponent + kDoubleBias)
                               << kDoubleFractionBits);
}

uint16_t magnitude_bits(double magnitude) {
  if (std::isnan(magnitude)) return kNaN;
  if (magnitude >= 0x1p16) return kInfinity;
  const auto biased = static_cast<int>(std::bit_cast<uint64_t>(magnitude) >> kDoubleFractionBits);
  const int exponent = std::max(biased - kDoubleBias, kMinExponent);
  // The leading 1, and a carry out of the rounding, both add into the exponent field.
  const double significand = std::nearbyint(magnitude * power_of_two(kFractionBits - exponent));
  return static_cast<uint16_t>(((exponent - kMinExponent) << kFractionBits) +
                               static_cast<int>(significand));
}

}  // namespace

Float16::Float16(double value) noexcept
    : bits(magnitude_bits(std::abs(value)) | (std::signbit(value) ? kSign : 0)) {}

Float16::operator double() const noexcept {
  const int unsigned_bits = bits & ~kSign;
  const int scale = std::max((unsigned_bits >> kFractionBits) - 1, 0);
  double magnitude = (unsigned_bits - (scale << kFractionBits)) *
                     power_of_two(scale + kMinExponent - kFractionBits);
  if (unsigned_bits == kInfinity) magnitude = std::numeric_limits<double>::infinity();
  if (unsigned_bits > kInfinity) magnitude = std::numeric_limits<double>::quiet_NaN();
  return (bits & kSign) != 0 ? -magnitude : magnitude;
}

}  // namespace tensornest
