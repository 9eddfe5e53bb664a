#include "tensor/pieces.h"

#include "base/bytes.h"

namespace tensornest {
namespace {

Tensor join_text(const Pieces& pieces) {
  uint64_t total = 0;
  for (const auto& [source, begin, size] : pieces.stretches) {
    total += source.offsets()[begin + size] - source.offsets()[begin];
  }
  Tensor text(pieces.dtype, pieces.shape, checked_size(total));
  uint32_t* end = text.mutable_offsets().data();
  *end = 0;
  for (const auto& [source, begin, size] : pieces.stretches) {
    const std::span<const uint32_t> offsets = source.offsets().subspan(begin, size + 1);
    copy_bytes(text.mutable_bytes().data() + *end, source.bytes().data() + offsets.front(),
               offsets.back() - offsets.front());
    const uint32_t shift = *end - offsets.front();
    for (const uint32_t offset : offsets.subspan(1)) *++end = offset + shift;
  }
  return text;
}

}  // namespace

void Pieces::append(const Tensor& source, uint32_t begin, uint32_t size) {
  if (size == 0) return;
  Stretch* const last = stretches.empty() ? nullptr : &stretches.back();
  if (last != nullptr && last->source.shares_buffer(source) && last->begin + last->size == begin) {
    last->size += size;
  } else {
    stretches.push_back({source, begin, size});
  }
}

Tensor Pieces::join() const {
  if (is_text(dtype)) return join_text(*this);
  Tensor joined(dtype, shape);
  const size_t width = element_bytes(dtype);
  char* target = joined.mutable_bytes().data();
  for (const auto& [source, begin, size] : stretches) {
    copy_bytes(target, source.bytes().data() + (begin * width), size * width);
    target += size * width;
  }
  return joined;
}

}  // namespace tensornest
