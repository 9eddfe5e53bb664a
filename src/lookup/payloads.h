#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "lookup/rows.h"

namespace tensornest {

// Rows as values see them: each has `key_bytes` that are its owner's, and then a payload.
class Payloads {
 public:
  uint32_t size() const noexcept { return rows_.size(); }

  char* payload(uint32_t row) noexcept { return rows_[row] + key_bytes_; }
  const char* payload(uint32_t row) const noexcept { return rows_[row] + key_bytes_; }

 protected:
  Payloads(size_t key_bytes, size_t payload_bytes)
      : key_bytes_(key_bytes), rows_(std::max(checked_add(key_bytes, payload_bytes), 1U)) {}

  size_t key_bytes_;
  Rows rows_;
};

}  // namespace tensornest
