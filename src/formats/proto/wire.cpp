#include "formats/proto/wire.h"

#include "base/limits.h"

namespace tensornest::proto {

void malformed(const char* at, const char* cause) { throw Malformed{at, cause}; }

const char* read_varint_plainly(const char* p, uint64_t& value) {
  constexpr int kMostBytes = 10;
  value = 0;
  for (int i = 0; i < kMostBytes; ++i) {
    value |= static_cast<uint64_t>(p[i] & 0x7f) << (7 * i);
    if ((p[i] & 0x80) == 0) return p + i + 1;
  }
  malformed(p, "a varint is longer than 10 bytes");
}

const char* Wire::find_group_end(const char* p, const char* end, uint64_t tag, size_t depth) {
  if (depth >= kMaxNesting) {
    fail(Code::kResourceExhausted, "groups nest past the limit of {} levels", kMaxNesting);
  }
  for (Wire in(p, end); in.has_more();) {
    const char* const start = in.p_;
    const uint64_t inner = in.tag();
    if (inner == tag + 1) return start;
    in.p_ = skip_value(in.p_, end, inner, depth + 1);
  }
  malformed(p, "a group does not end");
}

const char* Wire::skip_value(const char* p, const char* end, uint64_t tag, size_t depth) {
  if (tag >> 3 == 0 || tag > UINT32_MAX) malformed(p - 1, "a field's number is out of range");
  Wire in(p, end);
  switch (static_cast<WireType>(tag & 7)) {
    case WireType::kGroup:
      in.p_ = find_group_end(p, end, tag, depth);
      [[fallthrough]];
    case WireType::kVarint:
      in.varint();
      return in.p_;
    case WireType::kFixed64:
      return p + sizeof(uint64_t);
    case WireType::kDelimited:
      in.delimited();
      return in.p_;
    case WireType::kFixed32:
      return p + sizeof(uint32_t);
    case WireType::kGroupEnd:
      malformed(p - 1, "a group ends that did not start");
    default:
      malformed(p - 1, "a field has a wire type that does not exist");
  }
}

void write_varints(Buffer<char>& out, std::span<const uint64_t> values) {
  for (const uint64_t value : values) {
    const size_t size = varint_size(value);
    if (size > sizeof(uint64_t)) {
      write_varint(out, value);
      continue;
    }
    uint64_t bits = (value & 0x0fffffff) | ((value >> 28) << 32);
    bits = (bits & 0x00003fff00003fff) | ((bits & 0x0fffc0000fffc000) << 2);
    bits = (bits & 0x007f007f007f007f) | ((bits & 0x3f803f803f803f80) << 1);
    bits |= uint64_t{0x0080808080808080} >> (8 * (sizeof(uint64_t) - size));
    std::memcpy(out.reserve_more(sizeof(bits)), &bits, sizeof(bits));
    out.advance(size);
  }
}

}  // namespace tensornest::proto
