#include "message.h"

#include <algorithm>
#include <cstring>

namespace tensornest::bindings {
namespace {

// What a message keeps between calls: enough for an error, and for most calls.
constexpr size_t kKeptWords = 4096;
constexpr size_t kKeptTensors = 256;

}  // namespace

uint32_t* Request::begin(size_t word_count) {
  clear();
  uint32_t* const words = words_.reserve_more(word_count);
  words_.advance(word_count);
  return words;
}

Tensor& Request::stage(DType dtype, uint32_t size, size_t text_bytes) {
  return staged_.emplace_back(dtype, Shape{size}, text_bytes);
}

void Request::clear() noexcept {
  if (words_.capacity() > kKeptWords) words_ = {};
  words_.truncate(0);
  if (staged_.capacity() > kKeptTensors) std::vector<Tensor>().swap(staged_);
  staged_.clear();
  if (room_.capacity() > kKeptWords) Room().swap(room_);
  room_.clear();
  next_word_ = next_staged_ = 0;
}

uint64_t Request::uint64() noexcept {
  const uint64_t low = word();
  return low | (uint64_t{word()} << 32);
}

std::string Request::string() {
  const size_t length = word();
  const auto* const text = reinterpret_cast<const char*>(words_.data() + next_word_);
  next_word_ += ceil_div(length, sizeof(uint32_t));
  return {text, length};
}

Shape Request::shape() {
  const size_t rank = word();
  const uint32_t* const sizes = words_.data() + next_word_;
  next_word_ += rank;
  return {sizes, sizes + rank};
}

Tensor Request::tensor() {
  Tensor staged = std::move(staged_[next_staged_++]);
  // A user's Uint8Array may hold any byte, and a C++ bool may not.
  if (staged.dtype() == DType::kBool) {
    for (uint8_t& byte : staged.mutable_values<uint8_t>()) byte = byte != 0 ? 1 : 0;
  }
  return staged.reshaped(shape());
}

void Reply::clear() {
  if (tensors_.capacity() > kKeptTensors) std::vector<Tensor>().swap(tensors_);
  tensors_.clear();
  words_.truncate(0);
  if (words_.capacity() != kKeptWords) words_.set_capacity(kKeptWords);
  put(0U);
}

// NOLINTNEXTLINE(bugprone-exception-escape): the words fit the capacity that is always kept
void Reply::set_error(Code code, std::string_view message,
                      std::optional<RecordMention> record) noexcept {
  constexpr size_t kMostTextBytes = (kKeptWords / 2 - 4) * sizeof(uint32_t);
  words_.truncate(0);
  put(static_cast<uint32_t>(code) + 1);
  put(message.substr(0, std::min(record ? record->offset : message.size(), kMostTextBytes)));
  put(record.has_value());
  if (!record) return;
  put(record->number);
  const size_t end = message.find_first_not_of("0123456789", record->offset);
  put(message.substr(std::min(end, message.size()), kMostTextBytes));
}

void Reply::put(std::string_view text) {
  put(text.size());
  const size_t count = ceil_div(text.size(), sizeof(uint32_t));
  std::ranges::copy(text, reinterpret_cast<char*>(words_.reserve_more(count)));
  words_.advance(count);
}

void Reply::put(const Shape& shape) {
  put(shape.size());
  for (const uint32_t size : shape) put(size);
}

void Reply::put(const Tensor& tensor) {
  put_header(tensor.shape(), tensor.dtype(), tensor.offsets().data(), 1);
  put_stretch(tensor, 0, tensor.bytes().size());
}

void Reply::put(const Pieces& pieces) {
  // Starting a copy costs JS as much as copying about this many bytes twice.
  constexpr size_t kLeastStretchBytes = 2048;
  const size_t width = element_bytes(pieces.dtype);
  const size_t count = pieces.stretches.size();
  if (width == 0 ||
      (count > 1 && element_count(pieces.shape) * width / count < kLeastStretchBytes)) {
    put(pieces.join());
    return;
  }
  put_header(pieces.shape, pieces.dtype, nullptr, count);
  for (const auto& [source, begin, size] : pieces.stretches) {
    put_stretch(source, begin * width, size * width);
  }
}

void Reply::put_header(const Shape& shape, DType dtype, const void* offsets, size_t stretch_count) {
  put(shape);
  put(static_cast<uint32_t>(dtype));
  put_address(offsets);
  put(stretch_count);
}

void Reply::put_stretch(const Tensor& source, size_t begin_byte, size_t byte_count) {
  tensors_.push_back(source);
  put_address(source.bytes().data() + begin_byte);
  put(byte_count);
}

void Reply::put_uint64(uint64_t value) {
  put(static_cast<uint32_t>(value));
  put(static_cast<uint32_t>(value >> 32));
}

}  // namespace tensornest::bindings
