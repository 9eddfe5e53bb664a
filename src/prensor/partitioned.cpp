#include "prensor/partitioned.h"

#include <bit>
#include <cstring>
#include <numeric>

#include "base/thread_pool.h"
#include "tensor/compare.h"
#include "tensor/convert.h"
#include "tensor/take.h"

namespace tensornest {

Partitioned keep_where(const Tensor& values, std::span<const char> mask) {
  const Partition rows = Partition::from_mask(mask);
  return {rows, rows.is_identity() ? values : take_rows(values, rows.parents())};
}

Partition keep_present(Buffer<uint32_t>& sources) {
  Buffer<char> mask(sources.size());
  size_t count = 0;
  for (size_t i = 0; i < mask.size(); ++i) {
    const uint32_t source = sources[i];
    mask[i] = static_cast<char>(source != kNoRow);
    sources[count] = source;
    count += source != kNoRow ? 1 : 0;
  }
  sources.truncate(count);
  return Partition::from_mask(mask);
}

Partitioned take_present(const Tensor& values, Buffer<uint32_t> sources) {
  Partition rows = keep_present(sources);
  return {std::move(rows), take_rows(values, sources)};
}

Buffer<uint32_t> element_of_each(const Partition& present) {
  Buffer<uint32_t> elements(present.parent_count(), kNoRow);
  if (present.size() == present.parent_count()) {
    std::iota(elements.begin(), elements.end(), 0);
    return elements;
  }
  uint32_t element = 0;
  for (const uint32_t parent : present.parents()) elements[parent] = element++;
  return elements;
}

Tensor filled_mask(const Partition& partition, bool is_wanted) {
  Tensor mask(DType::kBool, {partition.parent_count()});
  bool* const out = mask.mutable_values<bool>().data();
  partition.with_start([=, count = partition.parent_count()](auto start) {
    for (uint32_t i = 0; i < count; ++i) out[i] = (start(i + 1) > start(i)) == is_wanted;
  });
  return mask;
}

Partitioned exactly_as(const Tensor& numbers, DType dtype) {
  if (numbers.dtype() == dtype) return {Partition::identity(numbers.size()), numbers};
  Tensor converted = Tensor::zeros(dtype, numbers.shape());
  const char* const source = numbers.bytes().data();
  char* const target = converted.mutable_bytes().data();
  const Converter converter(numbers.dtype(), dtype);
  // What a misfit leaves in its place cannot equal it.
  for (size_t i = converter(source, target, numbers.size()); i < numbers.size(); ++i) {
    converter(source + (i * element_bytes(numbers.dtype())), target + (i * element_bytes(dtype)),
              1);
  }
  return keep_where(converted, compare(Relation::kEqual, converted, numbers).bytes());
}

std::optional<Tensor> take_kept(const Tensor& values, const Partition& kept) {
  const size_t width = element_bytes(values.dtype());
  if (!kept.is_bitmap() || values.shape().size() != 1 || (width != 4 && width != 8))
    return std::nullopt;
  constexpr uint32_t kBits = Partition::kBitsPerWord;
  Tensor taken(values.dtype(), {kept.size()});
  const auto take = [&]<size_t kWidth>(uint32_t begin, uint32_t end) {
    char* out = taken.mutable_bytes().data() + (kept.start(begin * kBits) * kWidth);
    const char* in = values.bytes().data() + (begin * kBits * kWidth);
    for (uint32_t word = begin; word < end; ++word, in += kBits * kWidth) {
      for (uint32_t bits = kept.bits_from(word * kBits); bits != 0;
           bits &= bits - 1, out += kWidth) {
        std::memcpy(out, in + (std::countr_zero(bits) * kWidth), kWidth);
      }
    }
  };
  parallel_ranges(ceil_div(kept.parent_count(), kBits), values.bytes().size(),
                  [&](size_t begin, size_t end) {
                    width == 4 ? take.template operator()<4>(begin, end)
                               : take.template operator()<8>(begin, end);
                  });
  return taken;
}

}  // namespace tensornest
