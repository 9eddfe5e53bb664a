#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "base/buffer.h"
#include "base/simd.h"

// The protobuf encoding.
namespace tensornest::proto {

// This many readable bytes follow every record, so a field's start needs no check of its own.
inline constexpr size_t kWirePadding = 32;

enum class WireType : uint8_t { kVarint, kFixed64, kDelimited, kGroup, kGroupEnd, kFixed32 };

constexpr uint64_t tag_of(uint32_t number, WireType type) noexcept {
  return (uint64_t{number} << 3) | static_cast<uint64_t>(type);
}

// Thrown for bytes that are not protobuf. Whoever knows the record makes an Error of it.
struct Malformed {
  const char* at;
  const char* cause;
};

[[noreturn, gnu::cold]] void malformed(const char* at, const char* cause);

// The next two return the varint's end.
const char* read_varint_plainly(const char* p, uint64_t& value);

// Has no branch on lengths from 2 to 8, which would often be mispredicted.
[[gnu::always_inline]] inline const char* read_varint(const char* p, uint64_t& value) {
  auto bits = simd::load<uint64_t>(p);
  const uint64_t stops = ~bits & 0x8080808080808080;
  if (stops == 0) [[unlikely]] {
    uint64_t wide = 0;  // so that `value` can stay in a register
    p = read_varint_plainly(p, wide);
    value = wide;
    return p;
  }
  bits &= stops ^ (stops - 1);
  bits = (bits & 0x007f007f007f007f) | ((bits & 0x7f007f007f007f00) >> 1);
  bits = (bits & 0x00003fff00003fff) | ((bits & 0x3fff00003fff0000) >> 2);
  value = (bits & 0x0fffffff) | ((bits >> 32) << 28);
  return p + (std::countr_zero(stops) / 8) + 1;
}

// The fields of one message, in turn.
class Wire {
 public:
  explicit Wire(std::string_view bytes) : p_(bytes.data()), end_(p_ + bytes.size()) {}

  const char* position() const noexcept { return p_; }

  // Also checks that the last value ended in time.
  [[gnu::always_inline]] bool has_more() const {
    if (p_ < end_) return true;
    if (p_ > end_) malformed(end_, "a field runs past the end of its message");
    return false;
  }

  [[gnu::always_inline]] uint64_t varint() {
    uint64_t value = 0;
    p_ = read_varint(p_, value);
    return value;
  }
  // A varint that mostly has one byte.
  [[gnu::always_inline]] uint64_t tag() {
    const auto first = static_cast<uint8_t>(*p_);
    if (first >= 0x80) return varint();
    ++p_;
    return first;
  }
  template <class T>
  [[gnu::always_inline]] T fixed() noexcept {
    p_ += sizeof(T);
    return simd::load<T>(p_ - sizeof(T));
  }
  [[gnu::always_inline]] std::string_view delimited() {
    const char* const start = p_;
    const uint64_t length = tag();
    if (p_ > end_ || length > static_cast<size_t>(end_ - p_)) {
      malformed(start, "a length runs past the end of its message");
    }
    p_ += length;
    return {p_ - length, static_cast<size_t>(length)};
  }
  // The fields of the group that `tag` has started.
  [[gnu::always_inline]] std::string_view group(uint64_t tag) {
    const char* const start = p_;
    const char* const close = find_group_end(p_, end_, tag, 0);
    p_ = close;
    varint();
    return {start, static_cast<size_t>(close - start)};
  }
  // Passes the value that follows `tag`.
  [[gnu::always_inline]] void skip(uint64_t tag) { p_ = skip_value(p_, end_, tag, 0); }

 private:
  Wire(const char* p, const char* end) : p_(p), end_(end) {}
  // Static, so that a Wire's address is never taken and it can live in registers.
  static const char* find_group_end(const char* p, const char* end, uint64_t tag, size_t depth);
  static const char* skip_value(const char* p, const char* end, uint64_t tag, size_t depth);

  const char* p_;
  const char* end_;
};

constexpr size_t varint_size(uint64_t value) noexcept {
  return (std::bit_width(value | 1) + 6) / 7;
}
inline void write_varint(Buffer<char>& out, uint64_t value) {
  const size_t size = varint_size(value);
  char* p = out.reserve_more(size);
  for (; value >= 0x80; value >>= 7) *p++ = static_cast<char>(value | 0x80);
  *p = static_cast<char>(value);
  out.advance(size);
}
// The same for each, with no branch on lengths up to 8.
void write_varints(Buffer<char>& out, std::span<const uint64_t> values);

}  // namespace tensornest::proto
