#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/checked.h"
#include "base/limits.h"

namespace tensornest {

// Row-major. Empty for a scalar.
using Shape = std::vector<uint32_t>;

inline std::string to_text(const Shape& shape) {
  std::string text = "[";
  for (const uint32_t size : shape) text += (text.size() > 1 ? ", " : "") + to_text(size);
  return text + "]";
}

// Refuses a shape whose rank, or whose size at `bytes_each` an element, is past the limits.
inline uint32_t element_count(const Shape& shape, size_t bytes_each = 1) {
  if (shape.size() > kMaxRank) {
    fail(Code::kResourceExhausted, "rank {} is past the limit of {}", shape.size(), kMaxRank);
  }
  if (std::ranges::count(shape, 0U) > 0) return 0;
  uint64_t count = 1;
  for (const uint32_t size : shape) {
    count *= size;
    if (count > kMaxSize / bytes_each) {
      fail(Code::kResourceExhausted, "shape {} is past the 4 GiB limit of the heap",
           to_text(shape));
    }
  }
  return static_cast<uint32_t>(count);
}

}  // namespace tensornest
