#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/buffer.h"
#include "tensor/pieces.h"
#include "tensor/tensor.h"
#include "tensor_array/tensor_array.h"

// Arguments and results cross as one run of 32-bit words each, since walking JS objects through
// Embind costs a crossing for every property. npm/src/runtime/request.ts and reply.ts are the
// other ends. Only this project's TypeScript writes requests, so their structure is trusted.
//
//   string    its length in bytes, then UTF-8 padded to whole words
//   optional  0, or 1 and the value
//   object    its address; JS has just checked that it lives
//   list      its length, then the items
//   tensor    its shape as a list; a request's elements were staged, in the same order, and a
//             reply adds the dtype, the address of any offsets, and a list of the address and the
//             length of each stretch of its bytes
namespace tensornest::bindings {

class Request {
 public:
  // Starts a call. Returns where JS writes the words.
  uint32_t* begin(size_t word_count);
  // Adds a vector whose elements JS writes.
  Tensor& stage(DType dtype, uint32_t size, size_t text_bytes);
  // For where JS writes the elements of a tensor that is not staged.
  Room& room() noexcept { return room_; }
  void clear() noexcept;

  uint32_t word() noexcept { return words_[next_word_++]; }
  bool flag() noexcept { return word() != 0; }
  uint64_t uint64() noexcept;
  template <class Enum>
  Enum choice() noexcept {
    return static_cast<Enum>(word());
  }
  std::string string();
  Shape shape();
  Tensor tensor();
  template <class T>
  const T& object() noexcept {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is from object_address
    return *reinterpret_cast<const T*>(uintptr_t{word()});
  }

  // `read` is a member function, or a function of the request.
  template <class Read>
  auto optional(Read read) {
    using Value = std::invoke_result_t<Read, Request&>;
    return flag() ? std::optional<Value>(std::invoke(read, *this)) : std::nullopt;
  }
  template <class Read>
  auto list(Read read) {
    std::vector<std::invoke_result_t<Read, Request&>> items;
    for (uint32_t left = word(); left > 0; --left) items.push_back(std::invoke(read, *this));
    return items;
  }

 private:
  Buffer<uint32_t> words_;
  size_t next_word_ = 0;
  std::vector<Tensor> staged_;
  size_t next_staged_ = 0;
  Room room_;
};

template <class T>
uintptr_t object_address(const T& object) noexcept {
  return reinterpret_cast<uintptr_t>(&object);
}

// Its first word is 0, or for an error its code plus 1, followed by the message.
class Reply {
 public:
  Reply() { clear(); }
  const uint32_t* data() const noexcept { return words_.data(); }
  // Frees the tensors, which JS has copied by now.
  void clear();
  // Allocates nothing, since the error may be that memory has run out.
  // It is the code plus 1, a text, and optionally a record's number and the text after that.
  void set_error(Code code, std::string_view message,
                 std::optional<RecordMention> record = std::nullopt) noexcept;

  void put(uint32_t word) { words_.push_back(word); }
  void put(std::string_view text);
  void put(const Shape& shape);
  void put(const Tensor& tensor);
  void put(const Pieces& pieces);
  void put_uint64(uint64_t value);
  void put_address(const void* address) { put(reinterpret_cast<uintptr_t>(address)); }

  template <class T>
  void put(const std::optional<T>& value) {
    put(value.has_value());
    if (value) put(*value);
  }
  template <class T>
  void put(const std::vector<T>& items) {
    put(items.size());
    for (const T& item : items) put(item);
  }

 private:
  void put_header(const Shape& shape, DType dtype, const void* offsets, size_t stretch_count);
  void put_stretch(const Tensor& source, size_t begin_byte, size_t byte_count);

  Buffer<uint32_t> words_;
  std::vector<Tensor> tensors_;
};

}  // namespace tensornest::bindings
