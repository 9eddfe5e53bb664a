#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/simd.h"

namespace tensornest {

// The length of the non-ASCII character at `p`, or 0 unless it is well formed by RFC 3629. It loads
// four bytes.
inline size_t utf8_length(const char* p) noexcept {
  const auto word = simd::load<uint32_t>(p);
  if ((word & 0xc0e0) == 0x80c0) return (word & 0x1e) != 0 ? 2 : 0;
  if ((word & 0xc0c0f0) == 0x8080e0) {
    const uint32_t top = word & 0x200f;
    return top != 0 && top != 0x200d ? 3 : 0;  // neither overlong nor a surrogate
  }
  if ((word & 0xc0c0c0f8) == 0x808080f0) {
    const uint32_t plane = ((word & 7) << 2) | ((word >> 12) & 3);
    return plane >= 1 && plane <= 16 ? 4 : 0;
  }
  return 0;
}

// How many bytes at the start of `text` are well-formed UTF-8.
size_t utf8_prefix(std::string_view text) noexcept;

bool is_ascii(std::string_view text) noexcept;

inline bool is_utf8_continuation(char byte) noexcept { return (byte & 0xc0) == 0x80; }

inline size_t count_characters(std::string_view text) noexcept {
  return text.size() - std::ranges::count_if(text, is_utf8_continuation);
}

}  // namespace tensornest
