#include "prensor/path.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace tensornest {

std::string path_to_text(std::span<const std::string> path) {
  std::string text;
  for (const std::string& step : path) {
    if (!text.empty()) text += '.';
    // A control character would hide in a message, and a NUL would end it.
    const bool is_plain = !step.empty() && std::ranges::none_of(step, [](uint8_t byte) {
      return byte < ' ' || byte == '.' || byte == '"' || byte == '(' || byte == ')' ||
             byte == '[' || byte == ']';
    });
    if (is_plain) {
      text += step;
    } else {
      text += quote(step);
    }
  }
  return text;
}

size_t shared_steps(const Path& a, const Path& b) noexcept {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

void fail_unknown_path(const Path& path, std::span<const std::string> known,
                       const std::string& advice) {
  const std::string wanted = path_to_text(path);
  fail(Code::kInvalidArgument, "unknown path {}; {}{}", wanted,
       known.empty() ? "there are no fields" : "the nearest are " + list_nearest(wanted, known),
       advice);
}

}  // namespace tensornest
