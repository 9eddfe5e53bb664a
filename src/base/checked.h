#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>

#include "base/error.h"

// Sizes are held to 32 bits natively too, so that native tests meet the limits that wasm has.
namespace tensornest {

inline constexpr uint64_t kMaxSize = std::numeric_limits<uint32_t>::max();

[[gnu::always_inline]] inline uint32_t checked_size(uint64_t size) {
  if (size > kMaxSize) {
    fail(Code::kResourceExhausted, "a size of {} is past the 4 GiB limit of the heap", size);
  }
  return static_cast<uint32_t>(size);
}

inline uint32_t checked_add(uint64_t a, uint64_t b) {
  return checked_size(uint64_t{checked_size(a)} + checked_size(b));
}

inline uint32_t checked_mul(uint64_t a, uint64_t b) {
  return checked_size(uint64_t{checked_size(a)} * checked_size(b));
}

template <class T>
constexpr T ceil_div(T dividend, T divisor) noexcept {
  return (dividend / divisor) + (dividend % divisor != 0 ? 1 : 0);
}

}  // namespace tensornest
