#include "formats/json/duplicate_keys.h"

#include <algorithm>
#include <map>
#include <span>
#include <string>

namespace tensornest::json {
namespace {

// Walks the original text and writes to the copy.
struct Blanker {
  Lexer& lexer;
  const char* original;
  char* copy;

  const char* value(const char* p) {
    if (*p == '{') return object(p);
    if (*p != '[') return lexer.skip_value(p, 0);
    bool is_closed = false;
    for (p = lexer.next_element(p, true, is_closed); !is_closed;) {
      p = lexer.next_element(value(p), false, is_closed);
    }
    return p;
  }

  const char* object(const char* p) {
    // From a member's key to the next member's, so that its comma goes with it.
    std::map<std::string, std::span<const char>> extents;
    Lexer::Member member;
    for (p = lexer.next_member(p, true, member); !member.is_closed;) {
      const char* const start = member.key_start;
      std::span<const char>& extent = extents[std::string(member.key)];
      if (!extent.empty()) std::fill_n(copy + (extent.data() - original), extent.size(), ' ');
      p = lexer.next_member(value(p), false, member);
      extent = {start, member.key_start};
    }
    return p;
  }
};

}  // namespace

Buffer<char> blank_replaced_members(const char* begin, const char* end, Lexer& lexer) {
  Buffer<char> copy(checked_add(end - begin, kPadding));
  std::fill(std::copy(begin, end, copy.begin()), copy.end(), 0);
  Blanker{lexer, begin, copy.data()}.value(begin);
  return copy;
}

}  // namespace tensornest::json
