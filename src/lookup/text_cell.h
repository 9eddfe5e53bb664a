#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "base/buffer.h"
#include "base/simd.h"

namespace tensornest {

// Text of any length in 16 bytes. Up to 15 bytes lie in the cell itself, padded with zeros, with
// their count in the last byte; so two short texts are equal when their cells are, and all zeros
// is the empty text. Longer text is a pointer and a length. A cell is a plain value: whoever
// stores the result of `owned` calls `release`.
struct TextCell {
  static constexpr size_t kMostInline = 15;

  uint64_t low;
  uint64_t high;

  // Long text is borrowed. Memory may be read up to `readable_end`.
  static TextCell of(std::string_view text, const char* readable_end) noexcept {
    if (text.size() > kMostInline) {
      return {reinterpret_cast<uintptr_t>(text.data()), kLongMark | text.size()};
    }
    if (readable_end - text.data() < static_cast<ptrdiff_t>(sizeof(TextCell))) [[unlikely]] {
      std::array<char, sizeof(TextCell)> padded{};
      std::memcpy(padded.data(), text.data(), text.size());
      return of_padded(padded.data(), text.size());
    }
    return of_padded(text.data(), text.size());
  }

  // The text of the cell that lies at `address`, aligned or not.
  static std::string_view text_at(const char* address) noexcept {
    const auto cell = simd::load<TextCell>(address);
    return cell.is_long() ? cell.long_text() : std::string_view(address, cell.high >> kLastByte);
  }

  bool is_long() const noexcept { return high >= kLongMark; }
  std::string_view long_text() const noexcept { return {pointer(), static_cast<uint32_t>(high)}; }

  bool operator==(const TextCell& other) const noexcept {
    return high == other.high &&
           (low == other.low || (is_long() && long_text() == other.long_text()));
  }

  TextCell owned() const {
    if (!is_long()) return *this;
    const std::string_view text = long_text();
    void* const copy = std::memcpy(reallocate(nullptr, text.size()), text.data(), text.size());
    return {reinterpret_cast<uintptr_t>(copy), high};
  }

  void release() const noexcept {
    if (is_long()) std::free(pointer());
  }

 private:
  static constexpr int kLastByte = 56;
  static constexpr uint64_t kLongMark = uint64_t{0xff} << kLastByte;

  static TextCell of_padded(const char* text, size_t size) noexcept {
    static constexpr std::array<int64_t, 4> kOnesThenZeros = {-1, -1, 0, 0};
    const char* const mask = reinterpret_cast<const char*>(&kOnesThenZeros[2]) - size;
    const auto word = [&](size_t at) {
      return simd::load<uint64_t>(text + at) & simd::load<uint64_t>(mask + at);
    };
    return {word(0), word(sizeof(low)) | (uint64_t{size} << kLastByte)};
  }

  char* pointer() const noexcept {
    return reinterpret_cast<char*>(low);  // NOLINT(performance-no-int-to-ptr)
  }
};

}  // namespace tensornest
