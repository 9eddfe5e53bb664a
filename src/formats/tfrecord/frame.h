#pragma once

#include <cstddef>
#include <string_view>

#include "base/buffer.h"
#include "tensor/tensor.h"

// A record's frame is its length in 8 bytes, their checksum, the record, and its checksum.
namespace tensornest::tfrecord {

inline constexpr size_t kHeaderBytes = 12;
inline constexpr size_t kFooterBytes = 4;

// Whether `bytes` start with a length and its checksum.
bool has_header(std::string_view bytes) noexcept;
// Whether the bytes that follow `record` in memory are its checksum.
bool has_footer(std::string_view record) noexcept;

void write_frame(Buffer<char>& out, std::string_view record);
// A file of the elements of a text tensor, as uint8.
Tensor write_frames(const Tensor& records);

}  // namespace tensornest::tfrecord
