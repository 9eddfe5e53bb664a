#include "formats/tfrecord/frame.h"

#include <array>
#include <bit>

#include "base/crc.h"
#include "base/limits.h"
#include "base/simd.h"

namespace tensornest::tfrecord {
namespace {

uint32_t masked_crc(std::string_view bytes) noexcept {
  return std::rotr(crc32(Crc::kCastagnoli, bytes), 15) + 0xa282ead8;
}

void write_checked(Buffer<char>& out, std::string_view bytes) {
  out.append(bytes);
  out.append(std::bit_cast<std::array<char, kFooterBytes>>(masked_crc(bytes)));
}

}  // namespace

bool has_header(std::string_view bytes) noexcept {
  return bytes.size() >= kHeaderBytes && has_footer(bytes.substr(0, sizeof(uint64_t)));
}

bool has_footer(std::string_view record) noexcept {
  return simd::load<uint32_t>(std::to_address(record.end())) == masked_crc(record);
}

void write_frame(Buffer<char>& out, std::string_view record) {
  if (record.size() > kMaxRecordBytes) {
    fail(Code::kResourceExhausted, "a record of {} bytes is past the limit of 1 GiB",
         record.size());
  }
  const auto length = std::bit_cast<std::array<char, sizeof(uint64_t)>>(uint64_t{record.size()});
  write_checked(out, {length.data(), length.size()});
  write_checked(out, record);
}

Tensor write_frames(const Tensor& records) {
  Buffer<char> file;
  file.reserve_more(checked_add(records.bytes().size(),
                                checked_mul(records.size(), kHeaderBytes + kFooterBytes)));
  for (size_t i = 0; i < records.size(); ++i) write_frame(file, records.text(i));
  return Tensor::adopt(DType::kUint8, std::move(file));
}

}  // namespace tensornest::tfrecord
