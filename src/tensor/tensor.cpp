#include "tensor/tensor.h"

#include <utility>

#include "base/text.h"

namespace tensornest {

Tensor::Tensor(DType dtype, Shape shape, size_t text_bytes)
    : dtype_(dtype),
      size_(element_count(shape, is_text(dtype) ? sizeof(uint32_t) : element_bytes(dtype))),
      shape_(std::move(shape)),
      storage_(std::make_shared<Storage>()) {
  storage_->bytes = Buffer<char>(is_text(dtype) ? text_bytes : size_ * element_bytes(dtype));
  if (is_text(dtype)) storage_->offsets = Buffer<uint32_t>(size_ + 1);
}

Tensor Tensor::adopt(DType dtype, Buffer<char> bytes, Buffer<uint32_t> offsets) {
  Tensor tensor(dtype, {0});
  tensor.size_ =
      checked_size(is_text(dtype) ? offsets.size() - 1 : bytes.size() / element_bytes(dtype));
  tensor.shape_[0] = tensor.size_;
  if (bytes.capacity() > bytes.size() && !bytes.empty()) bytes.set_capacity(bytes.size());
  *tensor.storage_ = {std::move(bytes), std::move(offsets)};
  return tensor;
}

Tensor Tensor::zeros(DType dtype, Shape shape) {
  Tensor tensor(dtype, std::move(shape));
  std::ranges::fill(tensor.mutable_bytes(), 0);
  std::ranges::fill(tensor.mutable_offsets(), 0);
  return tensor;
}

Tensor Tensor::reshaped(Shape shape) const {
  if (element_count(shape) != size_) {
    fail(Code::kInvalidArgument, "cannot reshape {} to {}", to_text(shape_), to_text(shape));
  }
  Tensor view = *this;
  view.shape_ = std::move(shape);
  return view;
}

std::string describe(const Tensor& tensor) {
  return interpolate("{} {}", tensor.dtype(), to_text(tensor.shape()));
}

std::string element_to_text(const Tensor& tensor, size_t index) {
  if (is_text(tensor.dtype())) return quote(tensor.text(index));
  return visit_dtype(tensor.dtype(), [&]<class T>(T) -> std::string {
    const T value = tensor.values<T>()[index];
    if constexpr (std::is_same_v<T, bool>) {
      return value ? "true" : "false";
    } else if constexpr (std::is_integral_v<T>) {
      return to_text(value);
    } else {
      return to_text(static_cast<double>(value));
    }
  });
}

}  // namespace tensornest
