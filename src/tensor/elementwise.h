#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "base/function_ref.h"
#include "tensor/tensor.h"

// Loops over pairs of elements. A kernel is written for a few wide types. Other dtypes are
// converted on the way in and out, a block at a time, so that the copies stay in the cache.
namespace tensornest {

// Throws for the element at an index, whose result does not fit.
using Misfit = FunctionRef<void(size_t index)>;

struct BlockKernel {
  DType a;
  DType b;
  DType result;
  // False if a result did not fit.
  FunctionRef<bool(const void* a, const void* b, void* results, size_t count)> run;
};

// The operands have one shape, or are scalars. `misfit` gets the first index that fails.
Tensor map_blocks(const BlockKernel& kernel, const Tensor& a, const Tensor& b, DType dtype,
                  Misfit misfit);

// For kernels that cannot fail.
inline constexpr auto kAlwaysFits = [](size_t) {};

// A bool is worked on as a byte, which vectorises.
template <class T>
constexpr DType work_dtype() {
  if (std::is_same_v<T, uint8_t>) return DType::kBool;
  if (std::is_same_v<T, int64_t>) return DType::kInt64;
  if (std::is_same_v<T, uint64_t>) return DType::kUint64;
  return std::is_same_v<T, float> ? DType::kFloat32 : DType::kFloat64;
}

// Calls `visit(T{})` with whichever of int64, uint64 and double holds every value of a dtype.
template <class Visitor>
decltype(auto) visit_wide(DType dtype, Visitor visit) {
  if (is_float(dtype)) return visit(double{});
  if (dtype == DType::kUint64) return visit(uint64_t{});
  return visit(int64_t{});
}

// `function(A, B, Result&)` says whether the result fits. The loop has no early exit, so that it
// vectorises.
template <class A, class B, class Result, class Function>
Tensor map_pairs(const Tensor& a, const Tensor& b, DType dtype, Misfit misfit, Function function) {
  const auto run = [=](const void* a_block, const void* b_block, void* results, size_t count) {
    const auto* const __restrict x = static_cast<const A*>(a_block);
    const auto* const __restrict y = static_cast<const B*>(b_block);
    auto* const __restrict out = static_cast<Result*>(results);
    bool fits = true;
    for (size_t i = 0; i < count; ++i) fits &= function(x[i], y[i], out[i]);
    return fits;
  };
  return map_blocks({work_dtype<A>(), work_dtype<B>(), work_dtype<Result>(), run}, a, b, dtype,
                    misfit);
}

// The same for `Result function(T)`, which fails only where `dtype` cannot hold its result.
template <class T, class Function>
Tensor map_each(const Tensor& tensor, DType dtype, Misfit misfit, Function function) {
  using Result = std::invoke_result_t<Function, T>;
  return map_pairs<T, uint8_t, Result>(tensor, Tensor::zeros(DType::kBool, {}), dtype, misfit,
                                       [=](T value, uint8_t, Result& result) {
                                         result = function(value);
                                         return true;
                                       });
}

// The element of an operand of map_blocks, for messages.
inline std::string operand_to_text(const Tensor& operand, size_t index) {
  return element_to_text(operand, operand.shape().empty() ? 0 : index);
}

}  // namespace tensornest
