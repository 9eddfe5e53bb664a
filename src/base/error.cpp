#include "base/error.h"

#include <fast_float/fast_float.h>

#include <array>
#include <cmath>
#include <cstdio>

namespace tensornest {

std::string to_text(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  if (value != 0 && std::abs(value) <= 0x1p53 && value == std::trunc(value)) {
    return to_text(static_cast<int64_t>(value));
  }
  // std::to_chars would do this in one call, but adds 110 KB of tables to the .wasm.
  std::array<char, 32> text{};
  for (int digits = 15; digits <= 17; ++digits) {
    const int length = std::snprintf(text.data(), text.size(), "%.*g", digits, value);
    double read_back = 0;
    fast_float::from_chars(text.data(), text.data() + length, read_back);
    if (read_back == value) break;
  }
  return text.data();
}

std::string fill_placeholders(std::string_view pattern, std::initializer_list<std::string> values) {
  std::string text;
  for (const std::string& value : values) {
    const size_t hole = pattern.find("{}");
    if (hole == std::string_view::npos) break;
    text.append(pattern.substr(0, hole)).append(value);
    pattern.remove_prefix(hole + 2);
  }
  return text.append(pattern);
}

void fail_in_record(Code code, std::string_view before, uint32_t record, std::string_view after) {
  const std::string start = interpolate("{} in record ", before);
  throw Error(code, interpolate("{}{}{}", start, record, after), {{start.size(), record}});
}

void fail_in_place(std::string_view place, const Error& error) {
  const std::string start = interpolate("{}: ", place);
  std::optional<RecordMention> record = error.record();
  if (record) record->offset += start.size();
  throw Error(error.code(), start + error.what(), record);
}

}  // namespace tensornest
