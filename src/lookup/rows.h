#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/buffer.h"

namespace tensornest {

// Rows of one width, numbered from 0. They lie in pages of up to 256 KB (or one row), so growing
// copies nothing but the first page, and shrinking gives memory back.
class Rows {
 public:
  explicit Rows(size_t row_bytes) noexcept;

  uint32_t size() const noexcept { return size_; }
  size_t row_bytes() const noexcept { return row_bytes_; }

  char* operator[](uint32_t row) noexcept { return pages_[row >> shift_].data() + offset_of(row); }
  const char* operator[](uint32_t row) const noexcept {
    return pages_[row >> shift_].data() + offset_of(row);
  }

  // Makes room for one more row, and returns where it goes. Rows may move.
  char* reserve_one() {
    if (size_ == capacity_) [[unlikely]] {
      grow();
    }
    return (*this)[size_];
  }
  // Counts the row that was written there.
  void advance() noexcept { ++size_; }
  void pop() noexcept;
  void clear() noexcept;

 private:
  size_t offset_of(uint32_t row) const noexcept { return (row & (page_rows() - 1)) * row_bytes_; }
  uint32_t page_rows() const noexcept { return uint32_t{1} << shift_; }
  void grow();

  size_t row_bytes_;
  uint32_t shift_;
  uint32_t size_ = 0;
  uint32_t capacity_ = 0;
  std::vector<Buffer<char>> pages_;
};

}  // namespace tensornest
