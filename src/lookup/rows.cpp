#include "lookup/rows.h"

#include <algorithm>
#include <bit>

namespace tensornest {
namespace {

constexpr size_t kMostPageBytes = size_t{256} << 10;

}  // namespace

Rows::Rows(size_t row_bytes) noexcept
    : row_bytes_(row_bytes), shift_(std::bit_width(kMostPageBytes / row_bytes / 2)) {}

void Rows::grow() {
  if (capacity_ == 0 || capacity_ >= page_rows()) {
    const uint32_t rows = capacity_ == 0 ? 1 : page_rows();
    const uint32_t capacity = checked_add(capacity_, rows);
    pages_.emplace_back(rows * row_bytes_);
    capacity_ = capacity;
  } else {
    pages_[0].set_capacity(2 * capacity_ * row_bytes_);
    capacity_ *= 2;
  }
}

void Rows::pop() noexcept {
  // One empty page is kept, or a table that hovers at a page's edge would allocate for each key.
  if (capacity_ - --size_ >= 2 * page_rows()) {
    pages_.pop_back();
    capacity_ -= page_rows();
  }
}

void Rows::clear() noexcept { *this = Rows(row_bytes_); }

}  // namespace tensornest
