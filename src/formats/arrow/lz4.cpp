#include "formats/arrow/lz4.h"

#include <utility>

#include "base/bytes.h"
#include "formats/cursor.h"

namespace tensornest::arrow {
namespace {

class Lz4Output {
 public:
  explicit Lz4Output(uint32_t size) : bytes_(size) {}

  void add(std::string_view literals) {
    copy_bytes(extend(literals.size()), literals.data(), literals.size());
  }

  void add_block(std::string_view block) {
    for (ByteCursor in(block);;) {
      const auto token = in.read<uint8_t>();
      add(in.take(read_length(in, token >> 4)));
      if (in.empty()) return;
      const size_t distance = in.read<uint16_t>();
      if (distance == 0 || distance > done_)
        fail(Code::kDataLoss, "an LZ4 match lies before the start");
      const uint64_t length = read_length(in, token & 15) + 4;
      char* const out = extend(length);
      // A match may overlap itself; each turn doubles what there is to copy from.
      for (size_t copied = 0; copied < length;) {
        const auto more =
            static_cast<size_t>(std::min<uint64_t>(length - copied, distance + copied));
        copy_bytes(out + copied, out - distance, more);
        copied += more;
      }
    }
  }

  Tensor finish() && {
    if (done_ < bytes_.size())
      fail(Code::kDataLoss, "LZ4 data gives {} bytes of {}", done_, bytes_.size());
    return Tensor::adopt(DType::kUint8, std::move(bytes_));
  }

 private:
  static uint64_t read_length(ByteCursor& in, uint64_t length) {
    for (uint8_t more = length == 15 ? 255 : 0; more == 255; length += more)
      more = in.read<uint8_t>();
    return length;
  }

  char* extend(uint64_t count) {
    if (count > bytes_.size() - done_)
      fail(Code::kDataLoss, "LZ4 data gives more than {} bytes", bytes_.size());
    return bytes_.data() + std::exchange(done_, done_ + count);
  }

  Buffer<char> bytes_;
  size_t done_ = 0;
};

}  // namespace

Tensor decompress_lz4_frame(std::string_view frame, uint32_t size) {
  constexpr uint32_t kMagic = 0x184d2204;
  constexpr uint32_t kStoredBlock = 1U << 31;
  constexpr uint32_t kMostExpansion = 255;
  constexpr uint8_t kHasBlockSums = 0x10;
  constexpr uint8_t kHasSize = 0x08;
  constexpr uint8_t kHasDictionary = 0x01;

  ByteCursor in(frame);
  if (in.read<uint32_t>() != kMagic || size / kMostExpansion > frame.size()) {
    fail(Code::kDataLoss, "{} bytes are not an LZ4 frame of {}", frame.size(), size);
  }
  const auto flags = in.read<uint8_t>();
  in.take(2 + ((flags & kHasSize) != 0 ? 8 : 0) + ((flags & kHasDictionary) != 0 ? 4 : 0));
  Lz4Output out(size);
  while (const auto header = in.read<uint32_t>()) {
    const std::string_view block = in.take(header & ~kStoredBlock);
    if ((header & kStoredBlock) != 0) {
      out.add(block);
    } else {
      out.add_block(block);
    }
    if ((flags & kHasBlockSums) != 0) in.take(4);
  }
  return std::move(out).finish();
}

}  // namespace tensornest::arrow
