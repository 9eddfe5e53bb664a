#include <cmath>
#include <limits>
#include <vector>

#include "support.h"
#include "tensor/arithmetic.h"
#include "tensor/compare.h"
#include "tensor/convert.h"

namespace tensornest::test::kernels {
namespace {

// It holds every int64, uint64 and double exactly on x86-64 and on 64-bit ARM under Linux.
using Exact = long double;

// Numbers near the edges of each dtype, and between.
template <class T>
Tensor edgy(Random& random, DType dtype, uint32_t count) {
  Tensor tensor(dtype, {count});
  for (T& value : tensor.mutable_values<T>()) {
    const uint64_t bits = (uint64_t{1} << random.below(64)) + random.below(3) - 1;
    value = static_cast<T>(bits);
    if (random.one_in(3)) value = static_cast<T>(static_cast<int64_t>(0 - bits));
    if (random.one_in(20)) value = std::numeric_limits<T>::quiet_NaN();
  }
  return tensor;
}

template <class Visit>
void for_each_type(Visit visit) {
  visit(int8_t(), DType::kInt8);
  visit(uint32_t(), DType::kUint32);
  visit(int64_t(), DType::kInt64);
  visit(uint64_t(), DType::kUint64);
  visit(float(), DType::kFloat32);
  visit(double(), DType::kFloat64);
}

std::vector<Exact> exactly(const Tensor& tensor) {
  std::vector<Exact> values;
  for_each_type([&]<class T>(T, DType dtype) {
    if (dtype == tensor.dtype())
      values.assign(tensor.values<T>().begin(), tensor.values<T>().end());
  });
  return values;
}

std::vector<Tensor> edgy_tensors(uint32_t count) {
  Random random(count);
  std::vector<Tensor> tensors;
  for_each_type([&]<class T>(T, DType dtype) { tensors.push_back(edgy<T>(random, dtype, count)); });
  return tensors;
}

}  // namespace

TEST_CASE("comparisons of any two dtypes agree with a plain exact loop") {
  if (std::numeric_limits<Exact>::digits < 64) return;
  const uint32_t count = GENERATE(0, 1, 15, 17, 1025, scaled(70'000) + 1);
  const Threads threads(2);
  const std::vector<Tensor> tensors = edgy_tensors(count);
  for (const Tensor& a : tensors) {
    for (const Tensor& b : tensors) {
      const std::vector<Exact> x = exactly(a);
      const std::vector<Exact> y = exactly(b);
      std::string less;
      std::string unequal;
      for (size_t i = 0; i < count; ++i) {
        less += static_cast<char>(x[i] < y[i]);
        unequal += static_cast<char>(x[i] != y[i]);
      }
      CAPTURE(count, to_text(a.dtype()), to_text(b.dtype()));
      CHECK(std::ranges::equal(compare(Relation::kLess, a, b).bytes(), less));
      CHECK(std::ranges::equal(compare(Relation::kNotEqual, a, b).bytes(), unequal));
    }
  }
}

TEST_CASE("a comparison with a scalar, and bucketize, agree with a plain exact loop") {
  if (std::numeric_limits<Exact>::digits < 64) return;
  const Tensor bounds = vector_of(DType::kFloat64, {-0x1p63, -1.5, 0.0, 1.0, 1.0, 0x1p53, 0x1p64});
  for (const Tensor& numbers : edgy_tensors(3000)) {
    const std::vector<Exact> x = exactly(numbers);
    std::vector<int64_t> buckets(x.size());
    for (const double bound : bounds.values<double>()) {
      std::string at_most;
      for (size_t i = 0; i < x.size(); ++i) {
        at_most += static_cast<char>(x[i] <= bound);
        buckets[i] += x[i] < bound ? 0 : 1;
      }
      const Tensor scalar = Tensor::scalar(DType::kFloat64, bound);
      CHECK(std::ranges::equal(compare(Relation::kLessOrEqual, numbers, scalar).bytes(), at_most));
    }
    CHECK(std::ranges::equal(bucketize(numbers, bounds).values<int64_t>(), buckets));
  }
}

TEST_CASE("integer arithmetic reports the first result that does not fit") {
  const uint32_t place = GENERATE(0, 1, 1023, 1024, 299'999);
  const Threads threads(2);
  Tensor numbers = convert(counting({300'000}), DType::kInt64);
  numbers.mutable_values<int64_t>()[place] = numbers.mutable_values<int64_t>().back() = INT64_MAX;
  for (const Operator op : {Operator::kAdd, Operator::kMultiply}) {
    const auto misfit = [](size_t i) { fail(Code::kInvalidArgument, "at {}", i); };
    CHECK(error_of([&] { combine(op, numbers, numbers, DType::kInt64, misfit); }) ==
          interpolate("INVALID_ARGUMENT: at {}", place));
  }
}

}  // namespace tensornest::test::kernels
