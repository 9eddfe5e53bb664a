#include "tensor/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "tensor/convert.h"
#include "tensor/rearrange.h"

namespace tensornest {
namespace {

Shape broadcast_shape(const Tensor& a, const Tensor& b) {
  const bool is_a_longer = a.shape().size() >= b.shape().size();
  Shape shape = (is_a_longer ? a : b).shape();
  const Shape& shorter = (is_a_longer ? b : a).shape();
  for (size_t back = 1; back <= shorter.size(); ++back) {
    uint32_t& size = shape[shape.size() - back];
    const uint32_t other = shorter[shorter.size() - back];
    if (size == 1) size = other;
    if (size != other && other != 1) {
      fail(Code::kInvalidArgument, "shapes {} and {} do not broadcast", to_text(a.shape()),
           to_text(b.shape()));
    }
  }
  return shape;
}

// False if the result does not fit.
template <Operator kOp, class T>
bool apply(T a, T b, T& result) noexcept {
  if constexpr (std::is_floating_point_v<T>) {
    if constexpr (kOp == Operator::kAdd) result = a + b;
    if constexpr (kOp == Operator::kSubtract) result = a - b;
    if constexpr (kOp == Operator::kMultiply) result = a * b;
    if constexpr (kOp == Operator::kDivide) result = a / b;
    return true;
  } else if constexpr (kOp == Operator::kAdd) {
    return !__builtin_add_overflow(a, b, &result);
  } else if constexpr (kOp == Operator::kSubtract) {
    return !__builtin_sub_overflow(a, b, &result);
  } else {
    return !__builtin_mul_overflow(a, b, &result);
  }
}

// Returns the number of elements, or the index of the first result that does not fit.
template <Operator kOp, class T>
size_t apply_all(const T* a, const T* b, std::span<T> results) noexcept {
  size_t i = 0;
  while (i < results.size() && apply<kOp>(a[i], b[i], results[i])) ++i;
  return i;
}

// For operands of one shape, in a dtype that C++ calculates in.
Tensor calculate_elements(Operator op, const Tensor& a, const Tensor& b) {
  Tensor result(a.dtype(), a.shape());
  const size_t done = visit_dtype(a.dtype(), [&]<class T>(T) -> size_t {
    if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
      auto* kernel = apply_all<Operator::kAdd, T>;
      if (op == Operator::kSubtract) kernel = apply_all<Operator::kSubtract, T>;
      if (op == Operator::kMultiply) kernel = apply_all<Operator::kMultiply, T>;
      if constexpr (std::is_floating_point_v<T>) {
        if (op == Operator::kDivide) kernel = apply_all<Operator::kDivide, T>;
      }
      return kernel(a.values<T>().data(), b.values<T>().data(), result.mutable_values<T>());
    }
    return 0;
  });
  if (done < result.size()) {
    fail(Code::kInvalidArgument, "{} {} {}{} does not fit {}", element_to_text(a, done),
         std::string_view("+-*").substr(static_cast<size_t>(op), 1), element_to_text(b, done),
         place_to_text(done, a.shape()), a.dtype());
  }
  return result;
}

template <class To, class Function>
Tensor map_doubles(const Tensor& tensor, DType dtype, Function function) {
  const Tensor doubles = convert(tensor, DType::kFloat64);
  Tensor result(dtype, tensor.shape());
  std::ranges::transform(doubles.values<double>(), result.mutable_values<To>().begin(), function);
  return result;
}

}  // namespace

Tensor calculate(Operator op, const Tensor& a, const Tensor& b) {
  const DType dtype = a.dtype();
  if (dtype != b.dtype()) {
    fail(Code::kInvalidArgument, "the dtypes {} and {} differ; cast one of them", dtype, b.dtype());
  }
  if (!is_integer(dtype) && !is_float(dtype)) {
    fail(Code::kInvalidArgument, "arithmetic needs integers or floats, not {}", dtype);
  }
  const Shape shape = broadcast_shape(a, b);
  // A double has so many more digits than a float16 that rounding twice does no harm.
  const bool needs_doubles =
      dtype == DType::kFloat16 || (is_integer(dtype) && op == Operator::kDivide);
  const auto operand = [&](const Tensor& tensor) {
    return broadcast_to(needs_doubles ? convert(tensor, DType::kFloat64) : tensor, shape);
  };
  const Tensor result = calculate_elements(op, operand(a), operand(b));
  return dtype == DType::kFloat16 ? convert(result, dtype) : result;
}

Tensor cast(const Tensor& tensor, DType dtype) {
  if (dtype == tensor.dtype()) return tensor;
  if (is_text(dtype) || is_text(tensor.dtype())) {
    fail(Code::kInvalidArgument, "{} does not convert to {}", tensor.dtype(), dtype);
  }
  if (dtype == DType::kBool) {
    return map_doubles<bool>(tensor, dtype, [](double value) { return value != 0; });
  }
  if (!is_float(tensor.dtype()) || is_float(dtype)) return convert(tensor, dtype);
  const auto whole = [](double value) { return std::trunc(value); };
  return convert(map_doubles<double>(tensor, DType::kFloat64, whole), dtype);
}

}  // namespace tensornest
