#include "tensor/convert.h"

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <type_traits>

#include "base/bytes.h"

namespace tensornest {
namespace {

constexpr size_t kBlock = 256;

template <class T>
using Wide = std::conditional_t<std::is_same_v<T, uint64_t>, uint64_t,
                                std::conditional_t<std::is_integral_v<T>, int64_t, double>>;

// Whether `value` lies in the range of the integer type `To`.
template <class To, class From>
bool in_range(From value) noexcept {
  constexpr auto kMin = std::numeric_limits<To>::min();
  constexpr auto kMax = std::numeric_limits<To>::max();
  if constexpr (std::is_same_v<From, double>) {
    // For 64 bits, kMax rounds up to the power of two that is wanted, and adding 1 leaves it so.
    return value >= static_cast<double>(kMin) && value < static_cast<double>(kMax) + 1;
  } else {
    return std::cmp_greater_equal(value, +kMin) && std::cmp_less_equal(value, +kMax);
  }
}

// Whole doubles below 2^51, which are most of JSON's numbers. SIMD has no conversion to int64, but
// adding 1.5 × 2^52 leaves the integer in the low bits. False if any is of another kind.
bool convert_small_wholes(const double* from, int64_t* to, size_t count) noexcept {
  constexpr double kShift = 0x1.8p52;
  constexpr uint64_t kSignAndExponent = uint64_t{0xfff} << 52;
  constexpr auto kShiftBits = std::bit_cast<uint64_t>(kShift);
  uint64_t misfits = 0;
  for (size_t i = 0; i < count; ++i) {
    const double value = from[i];
    const auto shifted = std::bit_cast<uint64_t>(value + kShift);
    misfits |= ((shifted ^ kShiftBits) & kSignAndExponent) |
               (std::bit_cast<uint64_t>(value + kShift - kShift) ^ std::bit_cast<uint64_t>(value));
    to[i] = static_cast<int64_t>(shifted - kShiftBits);
  }
  return misfits == 0;
}

// The loop has no early exit, so that it vectorises.
template <class From, class To>
bool convert_all(const void* source, void* target, size_t count) noexcept {
  const auto* const from = static_cast<const From*>(source);
  auto* const to = static_cast<To*>(target);
  if constexpr (std::is_same_v<From, double> && std::is_same_v<To, int64_t>) {
    if (convert_small_wholes(from, to, count)) return true;
  }
  bool fits = true;
  uint64_t lost_bits = 0;  // an OR of whole lanes, which is far cheaper in SIMD than a comparison
  for (size_t i = 0; i < count; ++i) {
    const From value = from[i];
    if constexpr (std::is_same_v<To, Float16>) {
      to[i] = Float16(static_cast<double>(value));
    } else if constexpr (std::is_floating_point_v<To> || std::is_same_v<To, Wide<From>>) {
      to[i] = static_cast<To>(value);
    } else if constexpr (std::is_same_v<From, double>) {
      const To whole = static_cast<To>(in_range<To>(value) ? value : 0);
      fits &= static_cast<double>(whole) == value;
      to[i] = whole;
    } else if constexpr (std::is_signed_v<From> == std::is_signed_v<To>) {
      to[i] = static_cast<To>(value);
      lost_bits |= static_cast<uint64_t>(static_cast<From>(static_cast<To>(value)) ^ value);
    } else {
      fits &= in_range<To>(value);
      to[i] = static_cast<To>(value);
    }
  }
  return fits && lost_bits == 0;
}

}  // namespace

Converter::Converter(DType from, DType to)
    : source_bytes_(element_bytes(from)), target_bytes_(element_bytes(to)) {
  if (from == to) return;
  visit_dtype(from, [&]<class From>(From) {
    if constexpr (!std::is_same_v<From, Wide<From>>) widen_ = convert_all<From, Wide<From>>;
    visit_dtype(to, [&]<class To>(To) {
      if constexpr (!std::is_same_v<To, Wide<From>>) narrow_ = convert_all<Wide<From>, To>;
    });
  });
}

bool Converter::convert_block(const void* source, void* target, size_t count) const noexcept {
  if (widen_ == nullptr) return narrow_(source, target, count);
  if (narrow_ == nullptr) return widen_(source, target, count);
  alignas(uint64_t) std::array<std::byte, kBlock * sizeof(uint64_t)> wide;
  return widen_(source, wide.data(), count) && narrow_(wide.data(), target, count);
}

size_t Converter::operator()(const void* source, void* target, size_t count) const noexcept {
  if (widen_ == nullptr && narrow_ == nullptr) {
    copy_bytes(static_cast<char*>(target), static_cast<const char*>(source), count * source_bytes_);
    return count;
  }
  const auto convert_range = [&](size_t begin, size_t size) {
    return convert_block(static_cast<const char*>(source) + (begin * source_bytes_),
                         static_cast<char*>(target) + (begin * target_bytes_), size);
  };
  for (size_t begin = 0; begin < count; begin += kBlock) {
    if (convert_range(begin, std::min(kBlock, count - begin))) continue;
    while (convert_range(begin, 1)) ++begin;
    return begin;
  }
  return count;
}

Tensor convert(const Tensor& tensor, DType dtype) {
  if (tensor.dtype() == dtype) return tensor;
  const Converter converter(tensor.dtype(), dtype);
  Tensor result(dtype, tensor.shape());
  const size_t done =
      converter(tensor.bytes().data(), result.mutable_bytes().data(), result.size());
  if (done < result.size()) {
    fail(Code::kInvalidArgument, "{}{} does not fit {}", element_to_text(tensor, done),
         place_to_text(done, tensor.shape()), dtype);
  }
  return result;
}

Tensor as_integers(const Tensor& tensor, std::string_view what) {
  if (!is_integer(tensor.dtype())) {
    fail(Code::kInvalidArgument, "{} must be integers, but is {}; cast it, or make it with a dtype",
         what, describe(tensor));
  }
  return in_place(what, [&] { return convert(tensor, DType::kInt64); });
}

}  // namespace tensornest
