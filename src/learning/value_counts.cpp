#include "learning/value_counts.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/limits.h"
#include "tensor/convert.h"
#include "tensor/elementwise.h"
#include "tensor/rearrange.h"
#include "tensor/take.h"

namespace tensornest {
namespace {

// With one spelling of 0.
Tensor without_nans(const Tensor& doubles) {
  Buffer<double> kept;
  for (const double value : doubles.values<double>()) {
    if (!std::isnan(value)) kept.push_back(value + 0.0);
  }
  return Tensor::vector<double>(DType::kFloat64, kept);
}

bool is_value_before(const Tensor& wide, uint32_t a, uint32_t b) noexcept {
  if (is_text(wide.dtype())) return wide.text(a) < wide.text(b);
  return visit_wide(wide.dtype(),
                    [&]<class T>(T) { return wide.values<T>()[a] < wide.values<T>()[b]; });
}

}  // namespace

ValueCounts::ValueCounts(DType dtype, uint64_t seed)
    : dtype_(dtype),
      wide_(wide_dtype(dtype)),
      map_({is_text(dtype) ? DType::kString : DType::kUint64}, 0, seed) {}

void ValueCounts::add(const Tensor& values) {
  // In parts, so that the limit is met before its memory is far exceeded.
  constexpr uint32_t kPartSize = 1U << 20;
  for (uint32_t done = 0; done < values.size();) {
    const uint32_t count = std::min<size_t>(kPartSize, values.size() - done);
    add_part(slice(values, {&done, 1}, {count}));
    done += count;
    if (size() > kMaxCountedValues) {
      fail(Code::kResourceExhausted,
           "it has more than the limit of {} distinct values; for so many, use hashBucket",
           kMaxCountedValues);
    }
  }
}

void ValueCounts::add_part(const Tensor& values) {
  Tensor wide = is_text(dtype_) ? values : convert(values, wide_);
  if (is_float(dtype_)) wide = without_nans(wide);
  const Buffer<uint32_t> rows =
      map_.claim(Keys(map_.type(), wide.reinterpreted(map_.type().dtype)));
  while (counts_.size() < map_.size()) counts_.push_back(0);
  for (const uint32_t row : rows) ++counts_[row];
}

Tensor ValueCounts::commonest(uint64_t most, uint64_t least_count) const {
  Buffer<uint32_t> rows(size());
  std::iota(rows.begin(), rows.end(), 0);
  const Tensor values = map_.keys_of(rows).reinterpreted(wide_);
  const auto is_rare = [&](uint32_t row) { return counts_[row] < least_count; };
  rows.truncate(std::ranges::remove_if(rows, is_rare).begin() - rows.begin());
  const auto is_before = [&](uint32_t a, uint32_t b) {
    return counts_[a] != counts_[b] ? counts_[a] > counts_[b] : is_value_before(values, a, b);
  };
  const size_t count = std::min<uint64_t>(most, rows.size());
  std::partial_sort(rows.begin(), rows.begin() + count, rows.end(), is_before);
  rows.truncate(count);
  const Tensor chosen = take_rows(values, rows);
  return is_text(dtype_) ? chosen : convert(chosen, dtype_);
}

}  // namespace tensornest
