#include "formats/values.h"

namespace tensornest {

void Values::add_texts(const Tensor& source, std::span<const uint32_t> rows, Expansion expansion) {
  const uint32_t* const starts = source.offsets().data();
  uint32_t* const ends = offsets_.reserve_more(rows.size());
  uint64_t end = bytes_.size();
  for (size_t i = 0; i < rows.size(); ++i) {
    end += starts[rows[i] + 1] - starts[rows[i]];
    ends[i] = static_cast<uint32_t>(end);
  }
  expansion.add(end - bytes_.size());
  const size_t total = checked_size(end) - bytes_.size();
  char* out = bytes_.reserve_more(checked_add(total, simd::kWidth));
  const std::span<const char> texts = source.bytes();
  for (const uint32_t row : rows) {
    const uint32_t start = starts[row];
    const uint32_t length = starts[row + 1] - start;
    // A short text is one move, whose excess the next overwrites.
    if (length <= simd::kWidth && texts.size() - start >= simd::kWidth) {
      std::memcpy(out, texts.data() + start, simd::kWidth);
    } else {
      copy_bytes(out, texts.data() + start, length);
    }
    out += length;
  }
  bytes_.advance(total);
  offsets_.advance(rows.size());
}

}  // namespace tensornest
