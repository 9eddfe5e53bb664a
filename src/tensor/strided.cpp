#include "tensor/strided.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/bytes.h"
#include "tensor/take.h"

namespace tensornest {
namespace {

// Joins loops that walk as one. At least two remain.
std::vector<Loop> simplified(const std::vector<Loop>& loops) {
  std::vector<Loop> joined;
  for (const Loop loop : loops) {
    if (loop.count == 1) continue;
    if (!joined.empty() && joined.back().stride == uint64_t{loop.count} * loop.stride) {
      joined.back() = {joined.back().count * loop.count, loop.stride};
    } else {
      joined.push_back(loop);
    }
  }
  while (joined.size() < 2) joined.insert(joined.begin(), {1, 1});
  return joined;
}

template <class T>
void copy_matrix(const T* source, Loop rows, Loop columns, T* target) noexcept {
  if (columns.stride <= 1) {
    for (size_t row = 0; row < rows.count; ++row, source += rows.stride, target += columns.count) {
      if (columns.stride == 0) {
        std::fill_n(target, columns.count, *source);
      } else {
        copy_bytes(reinterpret_cast<char*>(target), reinterpret_cast<const char*>(source),
                   columns.count * sizeof(T));
      }
    }
    return;
  }
  // A band of columns at a time, so that a transposition uses each cache line that it loads.
  constexpr size_t kBand = 16;
  for (size_t first = 0; first < columns.count; first += kBand) {
    const size_t end = std::min<size_t>(first + kBand, columns.count);
    for (size_t row = 0; row < rows.count; ++row) {
      for (size_t column = first; column < end; ++column) {
        target[(row * columns.count) + column] =
            source[(row * rows.stride) + (column * columns.stride)];
      }
    }
  }
}

// Returns the end of what it wrote.
template <class T>
T* copy_loops(const T* source, std::span<const Loop> loops, T* target) noexcept {
  if (loops.size() == 2) {
    copy_matrix(source, loops[0], loops[1], target);
    return target + (size_t{loops[0].count} * loops[1].count);
  }
  for (size_t i = 0; i < loops[0].count; ++i) {
    target = copy_loops(source + (i * loops[0].stride), loops.subspan(1), target);
  }
  return target;
}

}  // namespace

std::vector<Loop> loops_of(const Shape& shape) {
  std::vector<Loop> loops(shape.size());
  uint32_t stride = 1;
  for (size_t axis = shape.size(); axis-- > 0; stride *= shape[axis]) {
    loops[axis] = {shape[axis], stride};
  }
  return loops;
}

Tensor copy_strided(const Tensor& source, uint32_t first, const std::vector<Loop>& loops,
                    Shape shape) {
  if (element_count(shape) == 0) return Tensor::zeros(source.dtype(), std::move(shape));
  const std::vector<Loop> walk = simplified(loops);
  const bool is_whole = walk.size() == 2 && walk[0].count == 1 && walk[1].stride == 1;
  if (is_whole && walk[1].count == source.size()) return source.reshaped(std::move(shape));

  if (is_text(source.dtype())) {
    // Text moves as its positions would.
    Tensor positions(DType::kUint32, {checked_size(source.size())});
    const std::span<uint32_t> numbers = positions.mutable_values<uint32_t>();
    std::iota(numbers.begin(), numbers.end(), 0U);
    const Tensor moved = copy_strided(positions, first, walk, shape);
    return take_rows(source.reshaped(positions.shape()), moved.values<uint32_t>())
        .reshaped(std::move(shape));
  }
  Tensor result(source.dtype(), std::move(shape));
  visit_width(source.dtype(), [&]<class T>(T) {
    copy_loops(source.values<T>().data() + first, walk, result.mutable_values<T>().data());
  });
  return result;
}

}  // namespace tensornest
