#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "base/bytes.h"
#include "formats/expansion.h"
#include "tensor/tensor.h"

namespace tensornest {

// A vector of one dtype that grows at its end.
class Values {
 public:
  explicit Values(DType dtype) : dtype_(dtype) {
    if (is_text(dtype)) offsets_.push_back(0);
  }

  DType dtype() const noexcept { return dtype_; }
  uint32_t size() const noexcept {
    return is_text(dtype_) ? offsets_.size() - 1 : bytes_.size() / element_bytes(dtype_);
  }

  template <class T>
  [[gnu::always_inline]] void add(T value) {
    std::memcpy(bytes_.reserve_more(sizeof(T)), &value, sizeof(T));
    bytes_.advance(sizeof(T));
  }
  [[gnu::always_inline]] void add_text(std::string_view text) {
    add_bytes(text);
    offsets_.push_back(static_cast<uint32_t>(bytes_.size()));
  }
  // Whole numeric elements, or the start of the next text.
  [[gnu::always_inline]] void add_bytes(std::string_view bytes) {
    copy_bytes(bytes_.reserve_more(bytes.size()), bytes.data(), bytes.size());
    bytes_.advance(bytes.size());
  }
  // Adds numeric elements for the caller to write.
  template <class T>
  T* extend(size_t count) {
    const size_t size = checked_mul(count, sizeof(T));
    char* const room = bytes_.reserve_more(size);
    bytes_.advance(size);
    return reinterpret_cast<T*>(room);
  }
  // Adds the given elements of a text vector. Each is in range.
  void add_texts(const Tensor& source, std::span<const uint32_t> rows, Expansion expansion);

  void truncate(uint32_t size) noexcept {
    offsets_.truncate(size + 1);
    bytes_.truncate(is_text(dtype_) ? offsets_.back() : size * element_bytes(dtype_));
  }

  // Leaves no values. A copy keeps the room for the next ones, but one of the longest record would
  // not fit the heap.
  Tensor take() {
    constexpr size_t kMostCopiedBytes = size_t{16} << 20;
    if (bytes_.size() > kMostCopiedBytes) return std::exchange(*this, Values(dtype_)).finish();
    Tensor copy =
        Tensor::adopt(dtype_, Buffer<char>::copy_of(bytes_), Buffer<uint32_t>::copy_of(offsets_));
    truncate(0);
    return copy;
  }
  Tensor finish() && { return Tensor::adopt(dtype_, std::move(bytes_), std::move(offsets_)); }

 private:
  DType dtype_;
  Buffer<char> bytes_;
  Buffer<uint32_t> offsets_;
};

}  // namespace tensornest
