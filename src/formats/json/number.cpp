#include "formats/json/number.h"

#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>
#include <cstdio>
#include <limits>
#include <string_view>

namespace tensornest::json {
namespace {

const char* skip_digits(const char* p) {
  while (*p >= '0' && *p <= '9') ++p;
  return p;
}

bool has_digits_of(double magnitude, std::string_view digits) {
  std::array<char, 320> text{};  // the largest double has 309 digits
  std::snprintf(text.data(), text.size(), "%.0f", magnitude);
  return digits == text.data();
}

void classify_integer(std::string_view digits, bool negative, Number& number) {
  uint64_t magnitude = 0;
  const bool fits =
      std::from_chars(digits.data(), digits.data() + digits.size(), magnitude).ec == std::errc();
  const uint64_t int64_limit = uint64_t{INT64_MAX} + (negative ? 1 : 0);
  number.bits = negative ? 0 - magnitude : magnitude;
  if (fits && magnitude <= uint64_t{1} << 53) {
    number.form = Number::Form::kSmall;
  } else if (fits && magnitude <= int64_limit) {
    number.form = Number::Form::kInt64;
  } else if (fits && !negative) {
    number.form = Number::Form::kUint64;
  } else if (!has_digits_of(std::abs(number.value), digits)) {
    number.form = Number::Form::kHuge;
  }
}

}  // namespace

double decimal_to_double(uint64_t mantissa, int exponent) noexcept {
  // The step of fast_float that follows its own digit scan. It is exact for 19 digits.
  double value = 0;
  fast_float::to_float(
      false, fast_float::compute_float<fast_float::binary_format<double>>(exponent, mantissa),
      value);
  return value;
}

const char* parse_number_plainly(const char* start, Number& number, const char*& error) {
  const bool negative = *start == '-';
  const char* const first = start + (negative ? 1 : 0);
  number.form = Number::Form::kFloat;
  if (std::string_view(first, 8) == "Infinity") {
    number.value = (negative ? -1 : 1) * std::numeric_limits<double>::infinity();
    return first + 8;
  }
  if (std::string_view(start, 3) == "NaN") {
    number.value = std::numeric_limits<double>::quiet_NaN();
    return start + 3;
  }

  const char* p = first;
  const auto take_digits = [&](const char* from) {
    p = skip_digits(from);
    error = from;
    return p != from;
  };
  if (!take_digits(first)) return nullptr;
  if (*first == '0' && p != first + 1) return nullptr;
  const char* const whole_end = p;
  if (*p == '.' && !take_digits(p + 1)) return nullptr;
  if ((*p == 'e' || *p == 'E') && !take_digits(p + (p[1] == '+' || p[1] == '-' ? 2 : 1))) {
    return nullptr;
  }
  // Out of range, this stores an infinity or a zero, as JSON.parse gives.
  fast_float::from_chars(start, p, number.value);
  if (p == whole_end) classify_integer({first, whole_end}, negative, number);
  return p;
}

}  // namespace tensornest::json
