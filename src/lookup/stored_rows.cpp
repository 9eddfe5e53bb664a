#include "lookup/stored_rows.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numeric>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "base/utf8.h"

namespace tensornest {
namespace {

static_assert(std::endian::native == std::endian::little, "rows are stored as they lie in memory");

// It follows the stamp, and so also tells a row with no leaves from a placeholder.
constexpr char kRowVersion = 1;

// The payloads of one batch, between a server's form and tensors.
class BatchPayloads : public Payloads {
 public:
  explicit BatchPayloads(const ValueLayout& layout) : Payloads(0, layout.bytes()) {}

  char* append() {
    char* const unset = rows_.reserve_one();
    rows_.advance();
    return unset;
  }
};

// Payloads that hold a batch of values, and own its text.
class WrittenPayloads : public BatchPayloads {
 public:
  WrittenPayloads(const ValueLayout& layout, std::span<const Tensor> values, const Shape& shape)
      : BatchPayloads(layout), layout_(layout) {
    ValueWriter writer(layout, values, shape, Batching::kAtBatchAxis);
    Buffer<uint32_t> rows(element_count(shape));
    std::iota(rows.begin(), rows.end(), 0);
    while (size() < rows.size()) append();
    writer.write(*this, rows, 0);
  }
  WrittenPayloads(const WrittenPayloads&) = delete;
  WrittenPayloads& operator=(const WrittenPayloads&) = delete;
  ~WrittenPayloads() {
    for (uint32_t row = 0; layout_.has_text() && row < size(); ++row) layout_.release(payload(row));
  }

 private:
  const ValueLayout& layout_;
};

template <class T>
void append_plain(Buffer<char>& out, T value) {
  std::memcpy(out.reserve_more(sizeof(value)), &value, sizeof(value));
  out.advance(sizeof(value));
}

void append_leaves(Buffer<char>& out, const ValueLayout& layout, const char* payload) {
  for (const auto& leaf : layout.leaves()) {
    if (!is_text(leaf.fallback.dtype())) {
      out.append({payload + leaf.offset, leaf.bytes});
      continue;
    }
    for (size_t at = 0; at < leaf.bytes; at += sizeof(TextCell)) {
      const std::string_view text = TextCell::text_at(payload + leaf.offset + at);
      append_plain<uint32_t>(out, text.size());
      out.append(text);
    }
  }
}

// Long text in `payload` borrows from `row`.
void parse_row(std::string_view row, const ValueLayout& layout, char* payload) {
  std::string_view rest = row;
  const auto take = [&](size_t count, std::string_view part) {
    if (count > rest.size()) fail(Code::kDataLoss, "its {} bytes end inside {}", row.size(), part);
    rest.remove_prefix(count);
    return rest.data() - count;
  };
  take(sizeof(Stamp), "the stamp");
  if (const char version = *take(1, "the version"); version != kRowVersion) {
    fail(Code::kDataLoss, "its version is {}, expected {}", static_cast<uint8_t>(version),
         int{kRowVersion});
  }
  for (const auto& leaf : layout.leaves()) {
    const DType dtype = leaf.fallback.dtype();
    if (!is_text(dtype)) {
      const std::string_view bytes(take(leaf.bytes, leaf.path), leaf.bytes);
      if (dtype == DType::kBool && std::ranges::any_of(bytes, [](uint8_t b) { return b > 1; })) {
        fail(Code::kDataLoss, "{} has a bool that is neither 0 nor 1", leaf.path);
      }
      if (leaf.bytes > 0) copy_bytes(payload + leaf.offset, bytes.data(), leaf.bytes);
      continue;
    }
    for (size_t at = 0; at < leaf.bytes; at += sizeof(TextCell)) {
      const auto length = simd::load<uint32_t>(take(sizeof(uint32_t), leaf.path));
      const std::string_view text(take(length, leaf.path), length);
      if (dtype == DType::kString && utf8_prefix(text) < length) {
        fail(Code::kDataLoss, "{} is not UTF-8", leaf.path);
      }
      const TextCell cell = TextCell::of(text, row.data() + row.size());
      std::memcpy(payload + leaf.offset + at, &cell, sizeof(cell));
    }
  }
  if (!rest.empty()) {
    fail(Code::kDataLoss, "it has {} bytes, expected {}", row.size(), row.size() - rest.size());
  }
}

// Calls `use(row, position)` for each key, and names the key in an error.
template <class Use>
void for_each_row(const KeyRoute& route, const Tensor& rows, Use use) {
  const auto order = route.order.values<uint32_t>();
  if (rows.size() != order.size()) {
    fail(Code::kDataLoss, "got {} rows for {} keys", rows.size(), order.size());
  }
  for (size_t i = 0; i < order.size(); ++i) {
    try {
      use(rows.text(i), order[i]);
    } catch (const Error& error) {
      if (error.code() != Code::kDataLoss) throw;
      fail(Code::kDataLoss, "the stored row of the key{} is damaged: {}",
           place_to_text(order[i], route.keys_shape), error.what());
    }
  }
}

}  // namespace

Tensor pack_rows(const ValueLayout& layout, const KeyRoute& route, std::span<const Tensor> values,
                 Stamp stamp, std::span<const Stamp> expected) {
  const WrittenPayloads payloads(layout, values, route.keys_shape);
  Buffer<char> packed;
  Buffer<uint32_t> offsets(1, 0);
  uint32_t next = 0;
  for (const uint32_t end : route.ends.values<uint32_t>()) {
    for (; next < end; ++next) {
      const uint32_t position = route.order.values<uint32_t>()[next];
      if (!expected.empty()) append_plain(packed, expected[position]);
      append_plain<uint32_t>(packed, 0);
      const size_t start = packed.size();
      append_plain(packed, stamp);
      packed.push_back(kRowVersion);
      append_leaves(packed, layout, payloads.payload(position));
      const uint32_t length = packed.size() - start;
      std::memcpy(&packed[start - sizeof(length)], &length, sizeof(length));
    }
    offsets.push_back(packed.size());
  }
  return make_text_tensor(DType::kBytes, route.ends.shape(), [&](size_t command) {
    return std::string_view(&packed[offsets[command]], offsets[command + 1] - offsets[command]);
  });
}

std::vector<Tensor> unpack_rows(const ValueLayout& layout, const KeyRoute& route,
                                const Tensor& rows) {
  BatchPayloads payloads(layout);
  Buffer<uint32_t> row_of(route.order.size(), kNoRow);
  for_each_row(route, rows, [&](std::string_view row, uint32_t position) {
    if (row.empty() || row.size() == sizeof(Stamp)) return;
    row_of[position] = payloads.size();
    parse_row(row, layout, payloads.append());
  });
  ValueReader reader(layout, payloads, route.keys_shape, Batching::kAtBatchAxis);
  reader.read(0, row_of);
  return std::move(reader).finish(row_of);
}

Tensor stamps_of_rows(const KeyRoute& route, const Tensor& rows) {
  Tensor stamps(DType::kUint64, route.order.shape());
  for_each_row(route, rows, [&](std::string_view row, uint32_t position) {
    if (row.size() < sizeof(Stamp)) fail(Code::kDataLoss, "it has no stamp");
    stamps.mutable_values<Stamp>()[position] = simd::load<Stamp>(row.data());
  });
  return stamps;
}

}  // namespace tensornest
