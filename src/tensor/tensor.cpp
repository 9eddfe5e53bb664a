#include "tensor/tensor.h"

#include <utility>

#include "base/bytes.h"
#include "base/text.h"

namespace tensornest {

Tensor::Tensor(DType dtype, Shape shape, size_t text_bytes)
    : Tensor([&]() -> Body {
        const bool has_text = is_text(dtype);
        const size_t width = has_text ? sizeof(uint32_t) : element_bytes(dtype);
        const uint32_t size = element_count(shape, width);
        return {.dtype = dtype,
                .size = size,
                .shape = std::move(shape),
                .own_bytes = Buffer<char>(has_text ? text_bytes : size * width),
                .own_offsets = has_text ? Buffer<uint32_t>(size + 1) : Buffer<uint32_t>()};
      }) {}

Tensor Tensor::adopt(DType dtype, Buffer<char> bytes, Buffer<uint32_t> offsets) {
  const uint32_t size =
      checked_size(is_text(dtype) ? offsets.size() - 1 : bytes.size() / element_bytes(dtype));
  // An empty buffer gets an address too, which tells it from any other.
  if (bytes.capacity() > bytes.size() || bytes.empty()) bytes.set_capacity(bytes.size());
  return Tensor([&]() -> Body {
    return {.dtype = dtype,
            .size = size,
            .shape = {size},
            .own_bytes = std::move(bytes),
            .own_offsets = std::move(offsets)};
  });
}

Tensor Tensor::zeros(DType dtype, Shape shape) {
  Tensor tensor(dtype, std::move(shape));
  set_bytes(tensor.mutable_bytes().data(), 0, tensor.bytes().size());
  std::ranges::fill(tensor.mutable_offsets(), 0);
  return tensor;
}

Tensor Tensor::view(DType dtype, Shape shape) const {
  return Tensor([&]() -> Body {
    return {.dtype = dtype,
            .size = body_->size,
            .shape = std::move(shape),
            .bytes = body_->bytes,
            .offsets = body_->offsets,
            .owner = body_->owner ? body_->owner : body_};
  });
}

Tensor Tensor::reshaped(Shape shape) const {
  if (shape == body_->shape) return *this;
  if (element_count(shape) != size()) {
    fail(Code::kInvalidArgument, "cannot reshape {} to {}", to_text(body_->shape), to_text(shape));
  }
  return view(dtype(), std::move(shape));
}

Tensor Tensor::reinterpreted(DType dtype) const { return view(dtype, shape()); }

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
