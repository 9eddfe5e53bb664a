#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/error.h"
#include "base/simd.h"
#include "tensor/tensor.h"

namespace tensornest {

inline std::string_view view_of(const Tensor& tensor) noexcept {
  return {tensor.bytes().data(), tensor.bytes().size()};
}

// Reads little-endian data from the front of some bytes. Going past their end is DATA_LOSS.
class ByteCursor {
 public:
  explicit ByteCursor(std::string_view bytes) : rest_(bytes) {}

  std::string_view rest() const noexcept { return rest_; }
  bool empty() const noexcept { return rest_.empty(); }

  std::string_view take(uint64_t count) {
    if (count > rest_.size()) [[unlikely]] {
      fail(Code::kDataLoss, "{} bytes are needed, but {} are left", count, rest_.size());
    }
    const std::string_view taken(rest_.data(), count);
    rest_.remove_prefix(count);
    return taken;
  }

  template <class T>
  T read() {
    return simd::load<T>(take(sizeof(T)).data());
  }

  uint64_t varint() {
    uint64_t value = 0;
    for (int shift = 0; shift < 64; shift += 7) {
      const auto byte = read<uint8_t>();
      value |= uint64_t{byte & 0x7fU} << shift;
      if (byte < 0x80) return value;
    }
    fail(Code::kDataLoss, "a varint is longer than 10 bytes");
  }

 private:
  std::string_view rest_;
};

constexpr uint64_t unzigzag(uint64_t bits) noexcept { return (bits >> 1) ^ (0 - (bits & 1)); }

}  // namespace tensornest
