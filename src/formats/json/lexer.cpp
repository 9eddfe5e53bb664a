#include "formats/json/lexer.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.h"

#include "base/utf8.h"

namespace tensornest::json {
namespace {

uint8_t byte_at(const char* p) { return static_cast<uint8_t>(*p); }

char* write_utf8(uint32_t code_point, char* out) {
  constexpr std::array<uint32_t, 4> kLeads = {0, 0xc0, 0xe0, 0xf0};
  int tail = 0;
  for (const uint32_t bound : {0x80U, 0x800U, 0x10000U}) tail += code_point >= bound ? 1 : 0;
  *out++ = static_cast<char>(kLeads[tail] | (code_point >> (6 * tail)));
  while (tail-- > 0) *out++ = static_cast<char>(0x80 | ((code_point >> (6 * tail)) & 0x3f));
  return out;
}

constexpr auto kHexValues = [] {
  std::array<int8_t, 256> values{};
  values.fill(-1);
  for (int8_t i = 0; i < 16; ++i) {
    values["0123456789abcdef"[i]] = i;
    values["0123456789ABCDEF"[i]] = i;
  }
  return values;
}();

// Negative unless all `count` bytes are hex digits.
int32_t read_hex(const char* p, int count) {
  int32_t value = 0;
  for (int i = 0; i < count; ++i) value = (value * 16) | kHexValues[byte_at(p + i)];
  return value;
}

constexpr auto kUnescaped = [] {
  std::array<char, 256> unescaped{};
  for (int i = 0; i < 8; ++i) unescaped["\"\\/bfnrt"[i]] = "\"\\/\b\f\n\r\t"[i];
  return unescaped;
}();

std::string hex_of(const char* p) {
  constexpr std::string_view kHex = "0123456789ABCDEF";
  return {'0', 'x', kHex[byte_at(p) / 16], kHex[byte_at(p) % 16]};
}

std::string describe(const char* at, const char* end) {
  if (at >= end) return "the end of the input";
  if (*at == '\n' || *at == '\r') return "the end of the line";
  if (byte_at(at) < ' ') return "the control character " + hex_of(at);
  size_t length = byte_at(at) < 0x80 ? 1 : utf8_length(at);
  if (length == 0) return interpolate("the byte {}, which is not UTF-8", hex_of(at));
  const auto is_letter = [](char c) { return (c | ' ') >= 'a' && (c | ' ') <= 'z'; };
  while (is_letter(*at) && is_letter(at[length]) && length < kLongestCutToken - 4) ++length;
  return interpolate("'{}'", std::string_view(at, length));
}

}  // namespace

const char* Lexer::fail(Failure::Kind kind, const char* at, std::string cause) {
  failure_ = {kind, at, std::move(cause)};
  return nullptr;
}

const char* Lexer::fail_expecting(const char* at, std::string_view expected) {
  return fail(Failure::Kind::kSyntax, at,
              interpolate("expected {}, found {}", expected, describe(at, end_)));
}

const char* Lexer::fail_too_deep(const char* at) {
  return fail(Failure::Kind::kLimit, at,
              interpolate("the data nests past the limit of {} levels", kMaxNesting));
}

const char* Lexer::fail_number(const char* start, const char* error) {
  if (*error == '0') return fail(Failure::Kind::kSyntax, error, "a number has a leading zero");
  return fail_expecting(error, error == start ? "a value" : "a digit");
}

const char* Lexer::fail_in_string(const char* at) {
  if (byte_at(at) >= 0x80) {
    return fail(Failure::Kind::kSyntax, at,
                interpolate("invalid UTF-8 at the byte {}", hex_of(at)));
  }
  if (*at == '\\') return fail_expecting(at + 1, R"(an escape (one of "\/bfnrtu) after '\')");
  return fail_expecting(at, "the '\"' that ends the string");
}

const char* Lexer::fail_half_pair(const char* at) {
  if (*at != '\\') return fail_in_string(at);
  return fail(Failure::Kind::kSyntax, at,
              interpolate("{} is half of a surrogate pair, which UTF-8 cannot hold",
                          std::string_view(at, 6)));
}

// `at` is an escaped surrogate, or bytes that are not UTF-8.
bool Lexer::allows_half_pair(const char* at, HalfPair half) {
  const bool is_half = *at == '\\' || (simd::load<uint32_t>(at) & 0xc0e0ff) == 0x80a0ed;
  if (!is_half || half == HalfPair::kRefused) return false;
  if (half_pair_ == nullptr) half_pair_ = at;
  return true;
}

const char* Lexer::unicode_escape(const char* p, char*& out, HalfPair half) {
  int32_t code_point = read_hex(p + 2, 4);
  if (code_point < 0) return fail(Failure::Kind::kSyntax, p, "\\u needs four hex digits");
  const char* end = p + 6;
  if ((code_point & 0xf800) == 0xd800) {
    const int32_t low = starts_with(end, "\\u") ? read_hex(end + 2, 4) : -1;
    if (code_point < 0xdc00 && low >= 0xdc00 && low <= 0xdfff) {
      code_point = 0x10000 + ((code_point - 0xd800) << 10) + (low - 0xdc00);
      end += 6;
    } else if (!allows_half_pair(p, half)) {
      return fail_half_pair(p);
    }
  }
  out = write_utf8(code_point, out);
  return end;
}

const char* Lexer::rest_of_string(const char* p, Buffer<char>& out, HalfPair half) {
  // Each turn takes one special character and the plain text after it, writing two widths at most.
  constexpr size_t kTurns = 8;
  while (true) {
    char* const start = out.reserve_more(kTurns * 2 * simd::kWidth);
    char* to = start;
    for (size_t turn = 0; turn < kTurns; ++turn) {
      if (*p == '"') {
        out.advance(to - start);
        return p + 1;
      }
      if (*p == '\\') {
        if (const char unescaped = kUnescaped[byte_at(p + 1)]; unescaped != 0) {
          *to++ = unescaped;
          p += 2;
        } else {
          p = p[1] == 'u' ? unicode_escape(p, to, half) : fail_in_string(p);
          if (p == nullptr) return nullptr;
        }
      } else if (static_cast<int8_t>(*p) < ' ') {
        size_t length = utf8_length(p);
        if (length == 0) [[unlikely]] {
          if (!allows_half_pair(p, half)) return fail_in_string(p);
          length = 3;
        }
        std::memcpy(to, p, 4);
        to += length;
        p += length;
        if (byte_at(p) >= 0x80) continue;
      }
      std::memcpy(to, p, simd::kWidth);
      const int plain = std::countr_zero(simd::string_specials(p) | (1U << simd::kWidth));
      to += plain;
      p += plain;
    }
    out.advance(to - start);
  }
}

const char* Lexer::bytes(const char* p, Buffer<char>& out) {
  for (p += 2; *p != '"'; p += 2) {
    const int32_t byte = read_hex(p, 2);
    if (byte < 0) return fail_expecting(p, "two hex digits");
    out.push_back(static_cast<char>(byte));
  }
  return p + 1;
}

const char* Lexer::next_member(const char* p, bool is_first, Member& member) {
  p = skip_space(is_first ? p + 1 : p);
  member.is_closed = *p == '}';
  if (member.is_closed) return p + 1;
  if (!is_first) {
    if (*p != ',') return fail_expecting(p, "',' or '}'");
    p = skip_space(p + 1);
  }
  if (*p != '"') return fail_expecting(p, "a key in double quotes");
  member.key_start = p;
  scratch_.truncate(0);
  p = string(p, scratch_, HalfPair::kNoted);
  if (p == nullptr) return nullptr;
  member.key = {scratch_.data(), scratch_.size()};
  p = skip_space(p);
  return *p == ':' ? skip_space(p + 1) : fail_expecting(p, "':' after the key");
}

const char* Lexer::next_element(const char* p, bool is_first, bool& is_closed) {
  p = skip_space(is_first ? p + 1 : p);
  is_closed = *p == ']';
  if (is_closed) return p + 1;
  if (is_first) return p;
  return *p == ',' ? skip_space(p + 1) : fail_expecting(p, "',' or ']'");
}

const char* Lexer::skip_value(const char* p, size_t depth) {
  if (const char* const end = skip_plain_scalar(p)) return end;
  scratch_.truncate(0);
  switch (*p) {
    case '"':
      return string(p, scratch_, HalfPair::kNoted);
    case '{':
      return depth < kMaxNesting ? skip_object(p, depth + 1) : fail_too_deep(p);
    case '[':
      return depth < kMaxNesting ? skip_list(p, depth + 1) : fail_too_deep(p);
    case 't':
      return literal(p, "true");
    case 'f':
      return literal(p, "false");
    case 'n':
      return literal(p, "null");
    default:
      Number ignored{};
      return is_bytes(p) ? bytes(p, scratch_) : number(p, ignored);
  }
}

const char* Lexer::skip_kept_value(const char* p, size_t depth) {
  half_pair_ = nullptr;
  const char* const end = skip_value(p, depth);
  return end != nullptr && half_pair_ != nullptr ? fail_half_pair(half_pair_) : end;
}

const char* Lexer::only_value(std::string_view text, Buffer<char>& room) {
  const char* const start = skip_space(copy_padded(text, room));
  end_ = room.data() + text.size();
  const char* const end = skip_value(start, 0);
  return end != nullptr && skip_space(end) == end_ ? start : nullptr;
}

const char* Lexer::skip_object(const char* p, size_t depth) {
  Member member;
  for (bool is_first = true; p != nullptr; is_first = false) {
    p = next_member(p, is_first, member);
    if (p == nullptr || member.is_closed) break;
    p = skip_value(p, depth);
  }
  return p;
}

const char* Lexer::skip_list(const char* p, size_t depth) {
  bool is_closed = false;
  for (bool is_first = true; p != nullptr; is_first = false) {
    p = next_element(p, is_first, is_closed);
    if (p == nullptr || is_closed) break;
    p = skip_value(p, depth);
  }
  return p;
}

const char* copy_padded(std::string_view text, Buffer<char>& room) {
  room.truncate(0);
  char* const start = room.reserve_more(checked_add(text.size(), kPadding));
  std::fill_n(std::ranges::copy(text, start).out, kPadding, 0);
  return start;
}

const char* copy_token(const char* p, const char* end, Buffer<char>& out) {
  const char* const token_end = *p == '"' ? find_string_end(p, end) : p + 1;
  out.append({p, token_end});
  return skip_space(token_end);
}

const char* find_string_end(const char* p, const char* end) noexcept {
  for (++p; p < end; ++p) {
    if (*p == '"') return p + 1;
    if (*p == '\\') ++p;
  }
  return end;
}

}  // namespace tensornest::json
