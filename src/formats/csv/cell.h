#pragma once

#include <optional>
#include <string_view>

#include "formats/json/number.h"

// What a cell's text may mean. Spaces around it do not count.
namespace tensornest::csv {

bool is_blank(std::string_view cell) noexcept;

// true or false, in any case.
std::optional<bool> read_bool(std::string_view cell) noexcept;

// As in 1,234.5 or 1 234, which are not read: the same text may mean other numbers.
bool has_digit_groups(std::string_view cell) noexcept;

struct CellNumber {
  json::Number number;
  // It has a leading zero or plus, as ids and phone numbers do, which a number would lose.
  bool is_padded;
};

// What JSON takes, with `decimal` for its point; and also ".5", "5.", "nan" and "inf" in any case.
std::optional<CellNumber> read_number(std::string_view cell, char decimal);

}  // namespace tensornest::csv
