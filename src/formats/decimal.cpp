#include "formats/decimal.h"

#include <fast_float/fast_float.h>

#include <array>
#include <cstdlib>
#include <string>

#include "formats/json/number.h"

namespace tensornest {
namespace {

// Sign and magnitude, least significant byte first.
class WideInteger {
 public:
  WideInteger(std::string_view bytes, bool is_big_endian) : size_(bytes.size()) {
    if (size_ > kMostBytes) {
      fail(Code::kUnimplemented, "a decimal has {} bytes; at most {} are supported", size_,
           kMostBytes);
    }
    for (size_t i = 0; i < size_; ++i) magnitude_[i] = bytes[is_big_endian ? size_ - 1 - i : i];
    is_negative_ = size_ > 0 && magnitude_[size_ - 1] >= 0x80;
    for (unsigned i = 0, carry = 1; is_negative_ && i < size_; ++i, carry >>= 8) {
      carry += static_cast<uint8_t>(~magnitude_[i]);
      magnitude_[i] = static_cast<uint8_t>(carry);
    }
    trim();
  }

  double to_double(int32_t scale) {
    double value = 0;
    if (size_ <= sizeof(uint64_t)) {
      value = json::decimal_to_double(simd::load<uint64_t>(magnitude_.data()), -scale);
      return is_negative_ ? -value : value;
    }
    const std::string text = to_text(scale);
    fast_float::from_chars(text.data(), text.data() + text.size(), value);
    return value;
  }

  int64_t to_int64() {
    const auto magnitude = simd::load<uint64_t>(magnitude_.data());
    if (size_ > sizeof(uint64_t) || magnitude > uint64_t{INT64_MAX} + (is_negative_ ? 1 : 0)) {
      fail(Code::kDataLoss, "the decimal {} does not fit int64", to_text(0));
    }
    return static_cast<int64_t>(is_negative_ ? 0 - magnitude : magnitude);
  }

  // Uses the number up.
  std::string to_text(int32_t scale) {
    std::string text(size_ > 0 && scale < 0 ? -scale : 0, '0');
    for (int32_t place = 0; size_ > 0 || place <= std::max(scale, 0); ++place) {
      if (place == scale && place > 0) text += '.';
      unsigned rest = 0;
      for (size_t i = size_; i-- > 0; rest %= 10) {
        rest = (rest << 8) | magnitude_[i];
        magnitude_[i] = static_cast<uint8_t>(rest / 10);
      }
      text += static_cast<char>('0' + rest);
      trim();
    }
    if (is_negative_) text += '-';
    return {text.rbegin(), text.rend()};
  }

 private:
  static constexpr size_t kMostBytes = 32;

  void trim() noexcept {
    while (size_ > 0 && magnitude_[size_ - 1] == 0) --size_;
  }

  std::array<uint8_t, kMostBytes> magnitude_{};
  size_t size_;
  bool is_negative_;
};

}  // namespace

Tensor read_decimals(const Tensor& integers, DecimalForm form) {
  const size_t width = element_bytes(integers.dtype());
  const auto integer_at = [&](size_t i) {
    return width == 0 ? WideInteger(integers.text(i), form.is_big_endian)
                      : WideInteger({&integers.bytes()[i * width], width}, false);
  };
  if (form.dtype == DType::kString) {
    return make_text_tensor(DType::kString, integers.shape(),
                            [&](size_t i) { return integer_at(i).to_text(form.scale); });
  }
  Tensor numbers(form.dtype, integers.shape());
  for (size_t i = 0; i < numbers.size(); ++i) {
    if (form.dtype == DType::kInt64) {
      numbers.mutable_values<int64_t>()[i] = integer_at(i).to_int64();
    } else {
      numbers.mutable_values<double>()[i] = integer_at(i).to_double(form.scale);
    }
  }
  return numbers;
}

}  // namespace tensornest
