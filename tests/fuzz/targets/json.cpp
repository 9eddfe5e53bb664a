#include <bit>

#include "formats/json/lexer.h"
#include "formats/json/number.h"
#include "json_read.h"

namespace tensornest::fuzz {
namespace {

void compare_number_parsers(std::string_view text) {
  const std::string padded = std::string(text) + std::string(json::kPadding, '\0');
  for (size_t colon = 0; (colon = text.find(':', colon)) != std::string_view::npos;) {
    const char* const start = &padded[++colon];
    json::Number fast{};
    json::Number plain{};
    const char* error = nullptr;
    const char* const end = json::parse_number(start, fast, error);
    require(end == json::parse_number_plainly(start, plain, error), "a number has one end");
    const bool has_bits =
        fast.form == json::Number::Form::kInt64 || fast.form == json::Number::Form::kUint64;
    require(fast.form == plain.form && (!has_bits || fast.bits == plain.bits) &&
                std::bit_cast<uint64_t>(fast.value) == std::bit_cast<uint64_t>(plain.value),
            "a number has one value");
    const json::digits::Run whole = json::parse_small_whole_number(start);
    require(whole.count == 0 || (start + whole.count == end && whole.value == plain.value),
            "a small number has one end and value");
  }
}

}  // namespace

// The sizes of a block and of a chunk, a piece of choices, and the text.
void fuzz_json(Input in) {
  const size_t block_bytes = 1 + in.byte();
  const size_t chunk_bytes = 1 + in.byte();
  const Input choices(in.piece());
  const std::string_view text = in.rest();
  const size_t whole = text.size() + 1;
  const Outcome expected = read_json_plainly(choices, text, whole, whole);
  require_same(read_json(choices, text, whole, whole).text, expected.text, "SIMD changes nothing");
  require_same(read_json(choices, text, block_bytes, chunk_bytes).text, expected.text,
               "blocks and chunks change nothing");
  compare_number_parsers(text);
}

}  // namespace tensornest::fuzz
