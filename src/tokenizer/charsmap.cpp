#include "tokenizer/charsmap.h"

#include <algorithm>
#include <cstring>

#include "tokenizer/normal_forms.h"

namespace tensornest::tokenizer {
namespace {

constexpr uint32_t kLongGrapheme = 6;

Buffer<char> from_base64(Json json) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const std::string_view text = json.text();
  Buffer<char> bytes;
  for (uint32_t bits = 0, count = 0;
       const char c : text.substr(0, text.find_last_not_of('=') + 1)) {
    const size_t digit = kDigits.find(c);
    if (digit == std::string_view::npos) json.refuse("is not base64");
    bits = (bits << 6) | digit;
    count += 6;
    if (count >= 8) bytes.push_back(static_cast<char>(bits >> (count -= 8)));
  }
  return bytes;
}

uint32_t offset_of(uint32_t unit) noexcept { return (unit >> 10) << ((unit & 0x200) >> 6); }

// The first byte from `at` on that is not printable ASCII, or the end.
uint32_t past_printable(std::string_view text, uint32_t at) noexcept {
  for (; at < text.size(); at += simd::kWidth) {
    const uint32_t others = simd::below(&text[at], ' ') | simd::equal(&text[at], '\x7f');
    if (others != 0) return std::min<uint32_t>(at + std::countr_zero(others), text.size());
  }
  return text.size();
}

// The last character after which graphemes end in the same places whatever came before it, or else
// the span's start.
uint32_t last_base_in(const Unicode& unicode, std::string_view text, Span span) noexcept {
  constexpr Traits kJoining = trait::kExtend | trait::kLinker | trait::kConjunctExtend;
  for (uint32_t at = span.end; at-- > span.begin;) {
    if (is_utf8_continuation(text[at])) continue;
    const Traits traits = unicode.traits(character_at(&text[at]).code);
    if ((traits & (trait::kLetter | trait::kSpace)) != 0 && (traits & kJoining) == 0) return at;
  }
  return span.begin;
}

}  // namespace

Charsmap::Charsmap(Json base64) {
  const Buffer<char> bytes = from_base64(base64);
  const uint32_t trie_size = bytes.size() < 4 ? 0 : simd::load<uint32_t>(bytes.data());
  if (trie_size < 4 || trie_size % 4 != 0 || trie_size > bytes.size() - 4) {
    base64.refuse("does not start with a trie");
  }
  units_ = Buffer<uint32_t>(trie_size / 4);
  std::memcpy(units_.data(), &bytes[4], trie_size);
  texts_.append(std::span(bytes).subspan(4 + trie_size));
  if (utf8_prefix({texts_.data(), texts_.size()}) != texts_.size()) {
    base64.refuse("has text that is not UTF-8");
  }
  texts_.push_back('\0');
  keeps_printable_ascii_ = true;
  for (char c = ' '; c <= '~'; ++c) keeps_printable_ascii_ &= !replacement_of({&c, 1});
}

[[gnu::always_inline]] inline std::optional<std::string_view> Charsmap::replacement_of(
    std::string_view text) const noexcept {
  uint32_t node = offset_of(units_[0]);
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    node ^= byte;
    if (byte == 0 || node >= units_.size() || (units_[node] & 0x800000ff) != byte) break;
    const uint32_t unit = units_[node];
    node ^= offset_of(unit);
    if ((unit & 0x100) == 0) continue;
    const uint32_t start = node < units_.size() ? units_[node] & 0x7fffffff : UINT32_MAX;
    if (start >= texts_.size() || is_utf8_continuation(texts_[start])) break;
    return &texts_[start];
  }
  return std::nullopt;
}

bool Charsmap::replace(Span span, const Passage& input, Rewriter& rewriter) const {
  std::optional<std::string_view> text = replacement_of(input.text_of(span));
  if (!text) return false;
  rewriter.keep_until(span.begin);
  auto unclaimed = static_cast<int32_t>(count_characters(input.text_of(span)));
  for (; !text->empty(); --unclaimed) rewriter.put(take_first(*text), unclaimed > 0 ? 0 : 1);
  if (unclaimed > 0) rewriter.shrink_last(unclaimed);
  rewriter.skip_until(span.end);
  return true;
}

uint32_t Charsmap::find_key(std::string_view text, uint32_t at) const noexcept {
  for (; at < text.size(); at += character_at(&text[at]).size) {
    if (keeps_printable_ascii_ && static_cast<int8_t>(text[at]) >= ' ') {
      const uint32_t stop = past_printable(text, at);
      if (stop == text.size()) break;
      at = std::max(at + 1, stop) - 1;  // marks may follow the last
    }
    if (replacement_of(text.substr(at, kLongGrapheme))) return at;
  }
  return text.size();
}

// As `tokenizers` does, and SentencePiece does not: a short grapheme is replaced whole by what its
// start maps to, and any other a character at a time. So graphemes matter only around a key.
void Charsmap::apply(const Unicode& unicode, const Passage& input, Rewriter& rewriter) const {
  const std::string_view text = input.text;
  for (uint32_t at = 0, key = 0; (key = find_key(text, at)) < text.size();) {
    for (at = last_base_in(unicode, text, {at, key}); at <= key;) {
      const Span grapheme{at, grapheme_end(unicode, text, at)};
      const bool is_short_cluster =
          grapheme.size() < kLongGrapheme && grapheme.size() > character_at(&text[at]).size;
      if (is_short_cluster && replace(grapheme, input, rewriter)) at = grapheme.end;
      while (at < grapheme.end) {
        const Span character{at, at + character_at(&text[at]).size};
        replace(character, input, rewriter);
        at = character.end;
      }
    }
  }
}

}  // namespace tensornest::tokenizer
