#include "formats/input_window.h"

#include <algorithm>
#include <cstring>

namespace tensornest {

std::span<char> InputWindow::reserve(size_t available, size_t phase) {
  constexpr size_t kPhases = 8;
  const size_t kept = pending();
  const size_t room = std::min(available, size_ - kept);
  const size_t needed = kPhases + kept + room + padding_;
  if (buffer_.capacity() < needed) {
    const size_t full = kPhases + size_ + padding_;
    buffer_.set_capacity(needed > full / 2 ? full : std::max(needed, 2 * buffer_.capacity()));
  }
  // Moving what is kept costs less than a larger copy out of phase, which goes a byte at a time.
  const size_t start = (phase - kept) % kPhases;
  if (start_ >= kPhases || (start != start_ && kept <= room)) {
    std::memmove(buffer_.data() + start, cursor(), kept);
    start_ = start;
    buffer_.truncate(0);
    buffer_.advance(start + kept);
  }
  return {buffer_.end(), room};
}

void InputWindow::append(std::string_view bytes) {
  size_ = std::max<size_t>(size_, checked_add(pending(), bytes.size()));
  commit(bytes.copy(reserve(bytes.size(), 0).data(), bytes.size()));
}

const char* InputWindow::pad() noexcept {
  std::memset(buffer_.end(), 0, padding_);
  return buffer_.end();
}

}  // namespace tensornest
