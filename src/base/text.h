#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace tensornest {

// `text` as a JSON string literal.
std::string quote(std::string_view text);

// Up to three of `candidates`, the most like `wanted` first, separated by commas.
std::string list_nearest(std::string_view wanted, std::span<const std::string> candidates);

// Orders names by their bytes, as std::less does. Most differ at once, where memcmp is all
// overhead.
struct NameOrder {
  using is_transparent = void;

  [[gnu::always_inline]] bool operator()(std::string_view a, std::string_view b) const noexcept {
    for (size_t i = 0; i < b.size(); ++i) {
      if (i == a.size()) return true;
      if (a[i] != b[i]) return static_cast<uint8_t>(a[i]) < static_cast<uint8_t>(b[i]);
    }
    return false;
  }
};

// A place in UTF-8 text or, added to a place, a distance. Both parts count from 0, and columns
// count characters.
struct TextPosition {
  uint64_t line = 0;
  uint64_t column = 0;

  static TextPosition after(std::string_view text) noexcept;
  TextPosition operator+(TextPosition distance) const noexcept {
    return {line + distance.line, (distance.line == 0 ? column : 0) + distance.column};
  }
  bool operator==(const TextPosition&) const = default;
};

}  // namespace tensornest
