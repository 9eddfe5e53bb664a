#pragma once

#include "base/buffer.h"
#include "formats/json/lexer.h"

namespace tensornest::json {

// A padded copy of the well-formed value [begin, end) in which each member that a later one with
// the same key replaces has become spaces. Everything else keeps its offset.
Buffer<char> blank_replaced_members(const char* begin, const char* end, Lexer& lexer);

}  // namespace tensornest::json
