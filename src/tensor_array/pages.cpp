#include "tensor_array/pages.h"

#include <algorithm>
#include <utility>

#include "tensor/pieces.h"

namespace tensornest {
namespace {

// A larger value has a page to itself.
constexpr uint32_t kPageBytes = 256 << 10;
constexpr uint32_t kTextPageElements = 4096;

}  // namespace

Row PageAllocator::allocate(DType dtype, const Shape& shape, uint32_t wanted) {
  const bool is_same_shape = open_ && open_->shape == shape;
  if (is_same_shape && rows_left_ > 0) return next_row();
  if (!is_same_shape) rows_of_shape_ = 0;

  const uint32_t size = element_count(shape, element_bytes(dtype));
  const uint32_t most =
      std::max<uint32_t>(kPageBytes / std::max<size_t>(size * element_bytes(dtype), 1), 1);
  const uint32_t rows = std::min(std::max(wanted, rows_of_shape_), most);
  rows_of_shape_ = std::min(rows_of_shape_ + rows, most);
  return start_page({shape, size, Tensor(dtype, {rows * size})}, rows);
}

Row PageAllocator::allocate_text(const Tensor& text, uint32_t first, const Shape& shape,
                                 uint32_t wanted) {
  if (rows_left_ > 0) return next_row();
  const uint32_t size = element_count(shape);
  const uint32_t rows = std::clamp(kTextPageElements / std::max(size, 1U), 1U, wanted);
  Pieces pieces{text.dtype(), {rows * size}};
  pieces.append(text, first, rows * size);
  return start_page({shape, size, pieces.join()}, rows);
}

Row PageAllocator::start_page(Page page, uint32_t row_count) {
  open_ = SharedPage::make([&] { return std::move(page); });
  next_element_ = 0;
  rows_left_ = row_count;
  return next_row();
}

Row PageAllocator::next_row() noexcept {
  --rows_left_;
  const uint32_t first = std::exchange(next_element_, next_element_ + open_->value_size);
  return {open_, first};
}

}  // namespace tensornest
