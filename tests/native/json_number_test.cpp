#include <bit>
#include <cstdlib>

#include "formats/json/fraction.h"
#include "formats/json/lexer.h"
#include "support.h"

namespace tensornest::test {
namespace {

using json::Number;

// What a parser made of `text`, as text.
std::string outcome(decltype(json::parse_number_plainly)* parse, std::string text) {
  text.append(json::kPadding, '\0');
  Number number{};
  const char* error = nullptr;
  const char* const end = parse(text.data(), number, error);
  if (end == nullptr) return interpolate("error at {}", error - text.data());
  const bool is_wide = number.form == Number::Form::kInt64 || number.form == Number::Form::kUint64;
  return interpolate("{} bytes, form {}, {}, {}", end - text.data(), static_cast<int>(number.form),
                     std::bit_cast<uint64_t>(number.value), is_wide ? number.bits : 0);
}

const char* parse_quickly(const char* start, Number& number, const char*& error) {
  return json::parse_number(start, number, error);
}

const char* parse_small_first(const char* start, Number& number, const char*& error) {
  const json::digits::Run whole = json::parse_small_whole_number(start);
  if (whole.count == 0) return parse_quickly(start, number, error);
  number = {.form = Number::Form::kSmall, .value = static_cast<double>(whole.value)};
  return start + whole.count;
}

const char* parse_fraction_first(const char* start, Number& number, const char*& error) {
  number.form = Number::Form::kFloat;
  const char* const end = json::parse_fraction(start, number.value);
  return end != nullptr ? end : json::parse_number_plainly(start, number, error);
}

// Whether the quick way of skipping either declines, or ends where the plain parser does.
bool is_skipped_alike(std::string text) {
  text.append(json::kPadding, '\0');
  Number number{};
  const char* error = nullptr;
  const char* const end = json::skip_plain_scalar(text.data());
  return end == nullptr || end == json::parse_number_plainly(text.data(), number, error);
}

std::string random_digits(Random& random, uint32_t count) {
  const bool is_extreme = random.one_in(4);
  std::string digits;
  for (; count > 0; --count) {
    digits += is_extreme ? random.pick({"0", "9"}) : to_text(random.below(10));
  }
  return digits;
}

Number::Form form_of(std::string text) {
  text.append(json::kPadding, '\0');
  Number number{};
  const char* error = nullptr;
  REQUIRE(parse_quickly(text.data(), number, error) != nullptr);
  return number.form;
}

}  // namespace

TEST_CASE("the quick number parsers equal their plain twin, and all equal strtod") {
  Random random(6);
  for (uint32_t trials = scaled(200'000); trials > 0; --trials) {
    std::string text = random.pick({"", "-"});
    text += random.one_in(4) ? "0" : random_digits(random, random.below(random.one_in(2) ? 5 : 26));
    if (random.one_in(2)) text += "." + random_digits(random, random.below(26));
    if (random.one_in(4))
      text += random.pick({"e", "E-", "e+"}) + random_digits(random, random.below(5));
    text += random.pick({"", ",1", "}", "]", " 5", "/", ":", "\xb0", "\xff"});
    CAPTURE(text);
    const std::string quick = outcome(parse_quickly, text);
    const std::string bits = to_text(std::bit_cast<uint64_t>(std::strtod(text.c_str(), nullptr)));
    REQUIRE(quick == outcome(json::parse_number_plainly, text));
    REQUIRE(quick == outcome(parse_small_first, text));
    REQUIRE(quick == outcome(parse_fraction_first, text));
    REQUIRE(is_skipped_alike(text));
    REQUIRE((quick.starts_with("error") || quick.find(bits) != std::string::npos));
  }
}

TEST_CASE("long fractions are rounded as strtod rounds them, also next to a tie") {
  Random random(7);
  const uint32_t trials = scaled(300'000);
  uint32_t taken = 0;
  for (uint32_t trial = 0; trial < trials; ++trial) {
    // A double in [1, 2) has 52 bits of fraction, so an odd multiple of 2^-53 is a tie there.
    const int scale = static_cast<int>(random.below(14)) - 2;
    __uint128_t places =
        __uint128_t{(random.bits() >> 11) | (uint64_t{1} << 53) | 1} * 1'000'000'000'000'000'000;
    places = (places >> (53 + scale)) + random.below(trial % 2 == 0 ? 3 : 1'000'000);
    std::string text = to_text(static_cast<uint64_t>(places));
    text.insert(0, 19 - text.size(), '0');
    text = random.pick({"", "-"}) + text.insert(1, ".") + random_digits(random, random.below(2));
    CAPTURE(text);
    const double expected = std::strtod(text.c_str(), nullptr);
    text.append(json::kPadding, '\0');
    double value = 0;
    if (json::parse_fraction(text.data(), value) == nullptr) continue;
    ++taken;
    REQUIRE(std::bit_cast<uint64_t>(value) == std::bit_cast<uint64_t>(expected));
  }
  CHECK(taken > trials / 2);
}

TEST_CASE("an integer's form is the narrowest that holds it") {
  CHECK(form_of("-9007199254740992") == Number::Form::kSmall);
  CHECK(form_of("9007199254740993") == Number::Form::kInt64);
  CHECK(form_of("-9223372036854775808") == Number::Form::kInt64);
  CHECK(form_of("9223372036854775808") == Number::Form::kUint64);
  CHECK(form_of("18446744073709551615") == Number::Form::kUint64);
  CHECK(form_of("18446744073709551616") == Number::Form::kFloat);
  CHECK(form_of("18446744073709551617") == Number::Form::kHuge);
  CHECK(form_of("-9223372036854775809") == Number::Form::kHuge);
  CHECK(form_of("1.0") == Number::Form::kFloat);
}

}  // namespace tensornest::test
