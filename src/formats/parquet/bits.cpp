#include "formats/parquet/bits.h"

#include <algorithm>

namespace tensornest::parquet {
namespace {

constexpr size_t kGroup = 8;  // values, which fill whole bytes

// Spreads each group, which fits a word, over the bytes of that word: halves, quarters, eighths.
void unpack(std::string_view bytes, uint32_t width, size_t& done, size_t count,
            uint8_t* out) noexcept {
  const uint64_t half = (uint64_t{1} << (4 * width)) - 1;
  const uint64_t quarters = ((uint64_t{1} << (2 * width)) - 1) * 0x0000000100000001;
  const uint64_t eighths = ((uint64_t{1} << width) - 1) * 0x0001000100010001;
  for (size_t at = 0; done < count && at + sizeof(uint64_t) <= bytes.size();
       at += width, done += kGroup) {
    auto bits = simd::load<uint64_t>(&bytes[at]);
    bits = (bits & half) | (((bits >> (4 * width)) & half) << 32);
    bits = (bits & quarters) | (((bits >> (2 * width)) & quarters) << 16);
    bits = (bits & eighths) | (((bits >> width) & eighths) << 8);
    std::memcpy(out + done, &bits, kGroup);
  }
}

void unpack(std::string_view bytes, uint32_t width, size_t& done, size_t count,
            uint32_t* out) noexcept {
  const uint64_t mask = (uint64_t{1} << width) - 1;
  for (size_t at = 0; done < count && at + width + sizeof(uint64_t) <= bytes.size();
       at += width, done += kGroup) {
    for (uint32_t i = 0, bit = 0; i < kGroup; ++i, bit += width) {
      out[done + i] =
          static_cast<uint32_t>((simd::load<uint64_t>(&bytes[at + (bit / 8)]) >> (bit % 8)) & mask);
    }
  }
}

}  // namespace

uint64_t packed_value(std::string_view bytes, size_t index, uint32_t width) noexcept {
  uint64_t value = 0;
  uint64_t bit = uint64_t{index} * width;
  for (uint32_t done = 0; done < width;) {
    const auto skipped = static_cast<uint32_t>(bit % 8);
    value |= (uint64_t{static_cast<uint8_t>(bytes[bit / 8])} >> skipped) << done;
    done += 8 - skipped;
    bit += 8 - skipped;
  }
  return width == 64 ? value : value & ((uint64_t{1} << width) - 1);
}

template <class T>
void read_hybrid(std::string_view bytes, uint32_t width, uint32_t count, Buffer<T>& out) {
  if (width > 8 * sizeof(T)) fail(Code::kDataLoss, "values are packed in {} bits", width);
  for (ByteCursor in(bytes); count > 0;) {
    const uint64_t header = in.varint();
    const bool is_packed = (header & 1) != 0;
    const uint64_t stated = std::min<uint64_t>(header >> 1, count) * (is_packed ? kGroup : 1);
    const auto run = static_cast<uint32_t>(std::min<uint64_t>(stated, count));
    if (is_packed) {
      // Some writers leave out the unused end of the last group.
      const std::string_view onward = in.rest();
      in.take(ceil_div<uint64_t>(uint64_t{run} * width, 8));
      T* const values = out.reserve_more(checked_add(run, kGroup));
      size_t done = 0;
      unpack(onward, width, done, run, values);
      for (; done < run; ++done) values[done] = static_cast<T>(packed_value(onward, done, width));
    } else {
      const uint32_t value_bits = 8 * ceil_div(width, 8U);
      const auto value = static_cast<T>(packed_value(in.take(value_bits / 8), 0, value_bits));
      std::fill_n(out.reserve_more(run), run, value);
    }
    out.advance(run);
    count -= run;
  }
}

template void read_hybrid(std::string_view, uint32_t, uint32_t, Buffer<uint8_t>&);
template void read_hybrid(std::string_view, uint32_t, uint32_t, Buffer<uint32_t>&);

Buffer<uint64_t> read_deltas(ByteCursor& in, uint32_t count) {
  const uint64_t block_size = in.varint();
  const uint64_t miniblock_count = in.varint();
  const uint64_t stated = in.varint();
  uint64_t value = unzigzag(in.varint());
  if (stated != count)
    fail(Code::kDataLoss, "it holds {} values, but should hold {}", stated, count);
  if (miniblock_count == 0 || block_size > kMaxSize || block_size < miniblock_count ||
      block_size / miniblock_count % kGroup != 0) {
    fail(Code::kDataLoss, "blocks of {} values cannot have {} miniblocks", block_size,
         miniblock_count);
  }
  const uint64_t miniblock_size = block_size / miniblock_count;

  Buffer<uint64_t> values;
  if (count > 0) values.push_back(value);
  while (values.size() < count) {
    const uint64_t least = unzigzag(in.varint());
    for (const uint8_t width : in.take(miniblock_count)) {
      const auto run =
          static_cast<size_t>(std::min<uint64_t>(miniblock_size, count - values.size()));
      if (run == 0) break;
      if (width > 64) fail(Code::kDataLoss, "values are packed in {} bits", width);
      const std::string_view onward = in.rest();
      in.take(miniblock_size * width / 8);
      uint64_t* const out = values.reserve_more(run);
      const bool fits_word =
          width <= 56 && (uint64_t{run} * width / 8) + sizeof(uint64_t) <= onward.size();
      for (size_t i = 0; i < run; ++i) {
        const uint64_t bit = uint64_t{i} * width;
        value += least + (fits_word ? (simd::load<uint64_t>(&onward[bit / 8]) >> (bit % 8)) &
                                          ((uint64_t{1} << width) - 1)
                                    : packed_value(onward, i, width));
        out[i] = value;
      }
      values.advance(run);
    }
  }
  return values;
}

}  // namespace tensornest::parquet
