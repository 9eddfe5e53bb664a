#pragma once

#include <cstdint>
#include <string>

#include "tensor/tensor.h"

namespace tensornest {

// What one key is: a scalar of int32, int64, uint64 or string, or a vector of those integers.
struct KeyType {
  DType dtype;
  Shape shape;

  void check() const;
};

// The keys of one call, in row-major order.
class Keys {
 public:
  // Throws unless `tensor` has the type's dtype, and a shape that ends in the type's.
  Keys(const KeyType& type, Tensor tensor);

  const Tensor& tensor() const noexcept { return tensor_; }
  // Without the axis of a vector key.
  const Shape& shape() const noexcept { return shape_; }
  uint32_t size() const noexcept { return size_; }

  Keys take(std::span<const uint32_t> positions) const;
  // "the key 7 at [1][0]", for messages.
  std::string describe(uint32_t position) const;

 private:
  KeyType type_;
  Tensor tensor_;
  Shape shape_;
  uint32_t size_;
};

}  // namespace tensornest
