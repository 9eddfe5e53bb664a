#include "tensor/elementwise.h"

#include <algorithm>
#include <array>

#include "base/thread_pool.h"
#include "tensor/convert.h"
#include "tensor/take.h"

namespace tensornest {
namespace {

constexpr size_t kBlockSize = 512;

struct alignas(uint64_t) Scratch {
  std::array<char, kBlockSize * sizeof(uint64_t)> bytes;
};

// Gives blocks of an operand in the kernel's dtype.
class BlockReader {
 public:
  BlockReader(const Tensor& operand, DType dtype, size_t most)
      : operand_(operand), dtype_(dtype), converter_(operand.dtype(), dtype) {
    if (!operand.shape().empty()) return;
    fill_with({scratch_.bytes.data(), most * element_bytes(dtype)}, convert(operand, dtype));
  }

  const void* read(size_t first, size_t count) noexcept {
    if (operand_.shape().empty()) return &scratch_;
    const char* const source = &operand_.bytes()[first * element_bytes(operand_.dtype())];
    if (operand_.dtype() == dtype_) return source;
    converter_(source, &scratch_, count);
    return &scratch_;
  }

 private:
  const Tensor& operand_;
  DType dtype_;
  Converter converter_;
  Scratch scratch_;
};

}  // namespace

Tensor map_blocks(const BlockKernel& kernel, const Tensor& a, const Tensor& b, DType dtype,
                  Misfit misfit) {
  Tensor result(dtype, (a.shape().empty() ? b : a).shape());
  const Converter narrow(kernel.result, dtype);
  const uint64_t bytes = uint64_t{a.bytes().size()} + b.bytes().size() + result.bytes().size();
  parallel_ranges(result.size(), bytes, [&](size_t begin, size_t end) {
    const size_t most = std::min(kBlockSize, end - begin);
    BlockReader x(a, kernel.a, most);
    BlockReader y(b, kernel.b, most);
    Scratch wide;
    const auto fits = [&](size_t first, size_t count) {
      void* const target = &result.mutable_bytes()[first * element_bytes(dtype)];
      void* const results = kernel.result == dtype ? target : &wide;
      return kernel.run(x.read(first, count), y.read(first, count), results, count) &&
             (results == target || narrow(results, target, count) == count);
    };
    for (size_t first = begin; first < end; first += kBlockSize) {
      if (fits(first, std::min(kBlockSize, end - first))) continue;
      size_t index = first;
      while (fits(index, 1)) ++index;
      misfit(index);
    }
  });
  return result;
}

}  // namespace tensornest
