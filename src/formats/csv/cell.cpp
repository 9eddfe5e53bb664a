#include "formats/csv/cell.h"

#include <algorithm>
#include <array>
#include <limits>

namespace tensornest::csv {
namespace {

std::string_view trimmed(std::string_view cell) noexcept {
  while (!cell.empty() && (cell.front() == ' ' || cell.front() == '\t')) cell.remove_prefix(1);
  while (!cell.empty() && (cell.back() == ' ' || cell.back() == '\t')) cell.remove_suffix(1);
  return cell;
}

bool is_word(std::string_view text, std::string_view lower_case) noexcept {
  return std::ranges::equal(text, lower_case, [](char a, char b) { return (a | ' ') == b; });
}

bool is_digit(char c) noexcept { return c >= '0' && c <= '9'; }

}  // namespace

bool is_blank(std::string_view cell) noexcept { return trimmed(cell).empty(); }

std::optional<bool> read_bool(std::string_view cell) noexcept {
  cell = trimmed(cell);
  if (is_word(cell, "true")) return true;
  return is_word(cell, "false") ? std::optional(false) : std::nullopt;
}

bool has_digit_groups(std::string_view cell) noexcept {
  constexpr std::string_view kDigits = "0123456789";
  cell = trimmed(cell);
  if (cell.starts_with('-')) cell.remove_prefix(1);
  const size_t gap = cell.find_first_not_of(kDigits);
  if (gap == 0 || gap > 3) return false;
  const size_t group = cell.find_first_not_of(",.' \u00a0\u202f", gap);
  return group > gap && group != std::string_view::npos && is_digit(cell.back()) &&
         std::min(cell.find_first_not_of(kDigits, group), cell.size()) == group + 3;
}

std::optional<CellNumber> read_number(std::string_view cell, char decimal) {
  constexpr size_t kLongest = 400;  // any float64 in full
  constexpr size_t kReadAhead = 32;
  cell = trimmed(cell);
  if (cell.empty() || cell.size() > kLongest) return std::nullopt;
  CellNumber result{{json::Number::Form::kFloat, 0, 0},
                    cell[0] == '+' && std::ranges::all_of(cell.substr(1), is_digit)};
  const bool is_negative = cell[0] == '-';
  if (is_negative || cell[0] == '+') cell.remove_prefix(1);
  if (std::ranges::none_of(cell, is_digit)) {
    const bool is_nan = is_word(cell, "nan");
    if (!is_nan && !is_word(cell, "inf") && !is_word(cell, "infinity")) return std::nullopt;
    result.number.value = is_nan ? std::numeric_limits<double>::quiet_NaN()
                                 : (is_negative ? -1 : 1) * std::numeric_limits<double>::infinity();
    return result;
  }
  for (; cell.size() > 1 && cell[0] == '0' && is_digit(cell[1]); cell.remove_prefix(1))
    result.is_padded = true;

  // Spells it as JSON does.
  std::array<char, kLongest + 4 + kReadAhead> text;
  char* end = text.data();
  if (is_negative) *end++ = '-';
  if (cell[0] == decimal) {
    *end++ = '0';
  } else if (!is_digit(cell[0])) {
    return std::nullopt;
  }
  for (const char c : cell) {
    if (c == '.' && decimal != '.') return std::nullopt;
    *end++ = c == decimal ? '.' : c;
  }
  if (end[-1] == '.') *end++ = '0';
  std::fill_n(end, kReadAhead, '\0');
  const char* error = nullptr;
  if (json::parse_number(text.data(), result.number, error) != end) return std::nullopt;
  return result;
}

}  // namespace tensornest::csv
