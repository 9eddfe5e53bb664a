#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "base/buffer.h"
#include "formats/cursor.h"

// Parquet's encodings of integers. Each appends to its output as it finds the data, so that a
// forged count allocates nothing.
namespace tensornest::parquet {

// Value `index` of those packed `width` bits each, lowest first. The plain twin of the unpacking
// in the functions below.
uint64_t packed_value(std::string_view bytes, size_t index, uint32_t width) noexcept;

// Runs of one value, mixed with bit-packed ones. T is uint8_t or uint32_t, and holds `width` bits.
template <class T>
void read_hybrid(std::string_view bytes, uint32_t width, uint32_t count, Buffer<T>& out);

// DELTA_BINARY_PACKED. Sums wrap, so the low bits serve for narrower integers.
Buffer<uint64_t> read_deltas(ByteCursor& in, uint32_t count);

}  // namespace tensornest::parquet
