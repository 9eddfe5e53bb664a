#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "base/buffer.h"

namespace tensornest {

// The part of a stream that has arrived and is not parsed yet.
class InputWindow {
 public:
  // A parser may load `padding` bytes past the end.
  explicit InputWindow(size_t padding) : padding_(padding) {}

  // How much is to arrive before the next parse. It is more than pending().
  void set_size(size_t size) noexcept { size_ = size; }
  size_t size() const noexcept { return size_; }
  bool is_full() const noexcept { return pending() >= size_; }

  // Room for the next of `available` bytes: at least one, at most all. Where it can, the room
  // starts at `phase` modulo 8, since JS copies into shared memory 3× faster between like phases.
  std::span<char> reserve(size_t available, size_t phase);
  // Takes what was written to that room.
  void commit(size_t count) noexcept { buffer_.advance(count); }
  // Adds all of `bytes`, even past the size.
  void append(std::string_view bytes);
  // Zeroes the padding, and returns where it starts. There has been a reserve().
  const char* pad() noexcept;

  const char* cursor() const noexcept { return buffer_.data() + start_; }
  size_t pending() const noexcept { return buffer_.size() - start_; }
  void move_to(const char* place) noexcept { start_ = place - buffer_.data(); }
  void skip_all() noexcept { start_ = buffer_.size(); }
  // Frees its memory, and all that is pending.
  void release() noexcept {
    buffer_ = {};
    start_ = 0;
  }

 private:
  Buffer<char> buffer_;
  size_t start_ = 0;
  size_t size_ = 0;
  size_t padding_;
};

}  // namespace tensornest
