#pragma once

#include <cstddef>

#include "tensor/dtype.h"
#include "tensor/tensor.h"

namespace tensornest {

// Copies runs of elements from one numeric dtype to another. A float target rounds; any other
// target must hold each value exactly.
class Converter {
 public:
  Converter(DType from, DType to);

  // Returns `count`, or the index of the first value that the target cannot hold.
  size_t operator()(const void* source, void* target, size_t count) const noexcept;

 private:
  // False if a value did not fit.
  using Kernel = bool (*)(const void* source, void* target, size_t count) noexcept;

  bool convert_block(const void* source, void* target, size_t count) const noexcept;

  // Going through int64, uint64 or float64 takes 45 kernels, where every pair would take 144.
  // Either step is null when it would change nothing.
  Kernel widen_ = nullptr;
  Kernel narrow_ = nullptr;
  size_t source_bytes_;
  size_t target_bytes_;
};

// Throws if a value does not fit.
Tensor convert(const Tensor& tensor, DType dtype);

// A tensor of any integer dtype as int64. `what` names it in errors.
Tensor as_integers(const Tensor& tensor, std::string_view what);

}  // namespace tensornest
