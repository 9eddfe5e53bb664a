#include "formats/json/split.h"

#include <algorithm>
#include <bit>
#include <climits>

namespace tensornest::json {
namespace {

// A '{' in the first column nearly always starts a record.
const char* before_unindented_object(const char* from, const char* to) {
  for (const char* p = from; p + simd::kWidth < to; p += simd::kWidth) {
    const uint32_t starts = simd::equal(p, '\n') & simd::equal(p + 1, '{');
    if (starts == 0) continue;
    const char* end = p + std::countr_zero(starts);
    while (end > from && is_space(end[-1])) --end;
    if (end > from && end[-1] == '}') return end;
  }
  return nullptr;
}

// Strings hold no raw line break, and no `{"` except as their own end.
const char* outside_string(const char* p, const char* to) {
  for (; p < to; ++p) {
    if (*p == '\n') return p;
    if (starts_with(p, "{\"") && p[2] > ' ' && std::strchr(",:]}", p[2]) == nullptr) return p;
  }
  return to;
}

// Over a stretch longer than a record, the shallowest '}' is a record's.
const char* after_shallowest_object(const char* p, const char* to) {
  const char* best = nullptr;
  int best_depth = INT_MAX;
  for (int depth = 0; p < to;) {
    const char c = *p;
    p = c == '"' ? find_string_end(p, to) : p + 1;
    if (c == '{' || c == '[') ++depth;
    if (c == '}' || c == ']') --depth;
    if (c == '}' && depth < best_depth) {
      best = p;
      best_depth = depth;
    }
  }
  return best;
}

}  // namespace

const char* guess_record_end(const char* from, const char* to, Layout layout, size_t record_bytes) {
  if (layout == Layout::kSingle) return nullptr;
  if (layout == Layout::kSequence) {
    if (const char* const end = before_unindented_object(from, to)) return end;
  }
  constexpr size_t kLeastStretch = 1024;
  const char* const start = outside_string(from, to);
  const size_t stretch =
      std::min<uint64_t>(to - start, kLeastStretch + (uint64_t{4} * record_bytes));
  return after_shallowest_object(start, start + stretch);
}

}  // namespace tensornest::json
