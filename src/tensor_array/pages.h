#pragma once

#include <cstdint>
#include <span>

#include "base/shared.h"
#include "tensor/tensor.h"

namespace tensornest {

// Values of one shape, end to end.
struct Page {
  Shape shape;
  uint32_t value_size;  // in elements
  Tensor elements;
};

using SharedPage = Shared<Page, Sharing::kInOneThread>;

// Where one value lies. A page is freed with the last row that points into it.
struct Row {
  SharedPage page;
  uint32_t first = 0;  // element

  // The dtype is not text.
  std::span<char> bytes() const noexcept {
    const size_t width = element_bytes(page->elements.dtype());
    return page->elements.mutable_bytes().subspan(first * width, page->value_size * width);
  }
};

// Hands out rows in order, so that values written in order lie together. Pages double up to a
// limit: one block for all would be copied as it grew, and could not give cleared values back.
class PageAllocator {
 public:
  // An uninitialised row. `wanted` is how many of this shape the caller needs, this one included.
  Row allocate(DType dtype, const Shape& shape, uint32_t wanted);
  // A row that holds the elements of `text` from `first` on. The caller takes all `wanted` rows,
  // in order, or else calls close().
  Row allocate_text(const Tensor& text, uint32_t first, const Shape& shape, uint32_t wanted);
  void close() noexcept { rows_left_ = 0; }
  // Follows the dropping of rows, so that the open page goes with its last one too.
  void free_if_unused() noexcept {
    if (open_.is_only_owner()) *this = {};
  }

 private:
  Row start_page(Page page, uint32_t row_count);
  Row next_row() noexcept;

  SharedPage open_;
  uint32_t next_element_ = 0;
  uint32_t rows_left_ = 0;
  uint32_t rows_of_shape_ = 0;  // in a row, up to the end of the open page
};

}  // namespace tensornest
