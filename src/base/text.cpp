#include "base/text.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>
#include <vector>

#include "base/simd.h"

namespace tensornest {
namespace {

char fold_case(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

// Levenshtein distance, ignoring ASCII case. Only the ends of long texts are compared.
size_t edit_distance(std::string_view a, std::string_view b) {
  constexpr size_t kCompared = 64;
  a.remove_prefix(a.size() - std::min(a.size(), kCompared));
  b.remove_prefix(b.size() - std::min(b.size(), kCompared));
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replace = diagonal + (fold_case(letter) == fold_case(b[j]) ? 0 : 1);
      diagonal = std::exchange(row[j + 1], std::min({replace, row[j] + 1, row[j + 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string quote(std::string_view text) {
  constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
  constexpr std::string_view kEscapes = "\"\\bfnrt";
  constexpr std::string_view kHex = "0123456789abcdef";
  std::string quoted = "\"";
  for (const char c : text) {
    const auto byte = static_cast<uint8_t>(c);
    if (byte >= ' ' && c != '"' && c != '\\') {
      quoted += c;
    } else if (const size_t escape = kEscaped.find(c); escape != std::string_view::npos) {
      quoted += {'\\', kEscapes[escape]};
    } else {
      quoted += {'\\', 'u', '0', '0', kHex[byte / 16], kHex[byte % 16]};
    }
  }
  return quoted + '"';
}

std::string list_nearest(std::string_view wanted, std::span<const std::string> candidates) {
  std::vector<std::pair<size_t, size_t>> ranked;  // distance, then position
  for (const std::string& candidate : candidates) {
    // Leaving out the leading steps of a path is as small a slip as one wrong letter.
    const bool is_tail = candidate.ends_with("." + std::string(wanted));
    ranked.emplace_back(is_tail ? 1 : edit_distance(wanted, candidate), ranked.size());
  }
  std::string list;
  for (size_t i = 0; i < 3 && !ranked.empty(); ++i) {
    const auto nearest = std::ranges::min_element(ranked);
    list += (i == 0 ? "" : ", ") + candidates[nearest->second];
    ranked.erase(nearest);
  }
  return list;
}

TextPosition TextPosition::after(std::string_view text) noexcept {
  constexpr int8_t kFirstLeadByte = -64;  // as a signed byte; continuation bytes lie below
  TextPosition position;
  size_t line_start = 0;
  position.line = simd::count(text, '\n');
  if (position.line > 0) line_start = text.rfind('\n') + 1;

  size_t i = line_start;
  for (; i + simd::kWidth <= text.size(); i += simd::kWidth) {
    position.column += simd::kWidth - std::popcount(simd::below(text.data() + i, kFirstLeadByte));
  }
  for (; i < text.size(); ++i) {
    position.column += static_cast<int8_t>(text[i]) < kFirstLeadByte ? 0 : 1;
  }
  return position;
}

}  // namespace tensornest
