#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "base/buffer.h"
#include "base/simd.h"
#include "base/utf8.h"
#include "formats/json/number.h"

namespace tensornest::json {

// This many zero bytes follow the text. No token holds a zero, so scans need no other end check,
// and they may load this far ahead.
inline constexpr size_t kPadding = 64;
// A token cut short by the end of the text fails within this distance of it.
inline constexpr size_t kLongestCutToken = 16;

struct Failure {
  enum class Kind : uint8_t {
    kSyntax,
    kMisfit,  // well formed, but not what the schema declares
    kDuplicateKey,
    kLimit,
  };

  Kind kind = Kind::kSyntax;
  const char* at = nullptr;
  std::string cause;
};

inline bool is_space(char c) noexcept { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }

inline const char* skip_space(const char* p) noexcept {
  while (is_space(*p)) ++p;
  return p;
}

inline bool starts_with(const char* p, std::string_view word) noexcept {
  return std::memcmp(p, word.data(), word.size()) == 0;
}

// The end of a string of plain ASCII, or of a short number with no sign and no exponent. For any
// other text it returns null.
[[gnu::always_inline]] inline const char* skip_plain_scalar(const char* p) noexcept {
  if (*p == '"') {
    uint32_t specials = 0;
    for (++p; (specials = simd::string_specials(p)) == 0;) p += simd::kWidth;
    p += std::countr_zero(specials);
    return *p == '"' ? p + 1 : nullptr;
  }
  const uint32_t digits = simd::digits(p);
  const int whole = std::countr_one(digits);
  if (whole == 0 || (*p == '0' && whole > 1)) return nullptr;
  int length = whole;
  if (p[whole] == '.') {
    const int places = std::countr_one(digits >> (whole + 1));
    if (places == 0) return nullptr;
    length += 1 + places;
  }
  return length < int{simd::kWidth} && (p[length] | ' ') != 'e' ? p + length : nullptr;
}

// Reads and validates tokens. Each function takes the start of one and returns its end, or records
// a failure and returns null: bad lines can be as common as good ones, and a throw is slow.
class Lexer {
 public:
  explicit Lexer(bool allow_bytes) : allow_bytes_(allow_bytes) {}

  // Where the text ends, for messages.
  void set_end(const char* end) noexcept { end_ = end; }
  Failure& failure() noexcept { return failure_; }
  const Failure& failure() const noexcept { return failure_; }
  [[gnu::cold]] const char* fail(Failure::Kind kind, const char* at, std::string cause);
  [[gnu::cold]] const char* fail_expecting(const char* at, std::string_view expected);
  [[gnu::cold]] const char* fail_too_deep(const char* at);

  // JSON's grammar allows half of a surrogate pair, but UTF-8 cannot hold it. So it is a fault only
  // in text that is kept.
  enum class HalfPair : uint8_t { kRefused, kNoted };

  // Appends the unescaped contents to `out`.
  [[gnu::always_inline]] const char* string(const char* p, Buffer<char>& out,
                                            HalfPair half = HalfPair::kRefused) {
    ++p;
    while (true) {
      std::memcpy(out.reserve_more(simd::kWidth), p, simd::kWidth);
      const uint32_t specials = simd::string_specials(p);
      if (specials == 0) {
        out.advance(simd::kWidth);
        p += simd::kWidth;
        continue;
      }
      const auto plain = static_cast<size_t>(std::countr_zero(specials));
      out.advance(plain);
      p += plain;
      return *p == '"' ? p + 1 : rest_of_string(p, out, half);
    }
  }

  [[gnu::always_inline]] const char* number(const char* p, Number& number) {
    const char* const end = parse_short_number(p, number);
    return end != nullptr ? end : number_plainly(p, number);
  }
  const char* number_plainly(const char* p, Number& number) {
    const char* error = nullptr;
    const char* const end = parse_number_plainly(p, number, error);
    return end != nullptr ? end : fail_number(p, error);
  }

  // `word` is true, false or null.
  const char* literal(const char* p, std::string_view word) {
    return starts_with(p, word) ? p + word.size() : fail_expecting(p, "a value");
  }

  bool is_bytes(const char* p) const noexcept { return allow_bytes_ && starts_with(p, "x\""); }
  const char* bytes(const char* p, Buffer<char>& out);

  // From the '{' of an object (`is_first`) or the end of a member, reads up to the next member's
  // value and sets `key`, which lasts until the next call; or reads the '}' and sets `is_closed`.
  struct Member {
    std::string_view key;
    const char* key_start = nullptr;
    bool is_closed = false;

    // False if the key holds half of a surrogate pair.
    bool is_utf8() const noexcept { return utf8_prefix(key) == key.size(); }
  };
  const char* next_member(const char* p, bool is_first, Member& member);
  // From the '[' of a list or the end of an element, reads up to the next element or past the ']'.
  const char* next_element(const char* p, bool is_first, bool& is_closed);

  // Any value that lies inside `depth` lists and objects.
  const char* skip_value(const char* p, size_t depth);
  // The same, for a value whose text is kept, and so may not hold half of a surrogate pair.
  const char* skip_kept_value(const char* p, size_t depth);
  // Copies `text` to `room`, and returns the start of its value. Null unless it is just one value.
  const char* only_value(std::string_view text, Buffer<char>& room);

 private:
  const char* rest_of_string(const char* p, Buffer<char>& out, HalfPair half);
  const char* unicode_escape(const char* p, char*& out, HalfPair half);
  [[gnu::cold]] bool allows_half_pair(const char* at, HalfPair half);
  [[gnu::cold]] const char* fail_half_pair(const char* at);
  [[gnu::cold]] const char* fail_in_string(const char* at);
  [[gnu::cold]] const char* fail_number(const char* start, const char* error);
  const char* skip_object(const char* p, size_t depth);
  const char* skip_list(const char* p, size_t depth);

  bool allow_bytes_;
  const char* end_ = nullptr;
  const char* half_pair_ = nullptr;  // the first since this was cleared
  Failure failure_;
  Buffer<char> scratch_;
};

// Replaces the contents of `room` with `text` and its padding, and returns their start.
const char* copy_padded(std::string_view text, Buffer<char>& room);

// Appends a string, or any other one byte, of well-formed text. Returns where more of it starts.
const char* copy_token(const char* p, const char* end, Buffer<char>& out);

// The end of a string that starts at `p`, without validation; at most `end`.
const char* find_string_end(const char* p, const char* end) noexcept;

}  // namespace tensornest::json
