#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <span>

#include "base/bytes.h"
#include "tensor/take.h"

namespace tensornest {

// Writes runs of bytes, from front to back, into a background of one repeated element. A loop over
// a short run would mispredict its end. So a run of up to kShort bytes is written as kShort, and
// the background is then restored behind it.
template <size_t kShort>
class RunWriter {
 public:
  RunWriter(std::span<char> target, const Tensor& background) noexcept : target_(target) {
    fill_with(target, background);
    fill_with(background_, background);
  }

  char* at(size_t offset) const noexcept { return target_.data() + offset; }

  // kShort bytes of `source` may be read, however short the run.
  void write(size_t offset, const char* source, size_t size) const noexcept {
    if (size > kShort || target_.size() - offset < 2 * kShort) {
      copy_bytes(at(offset), source, size);
      return;
    }
    copy_bytes(at(offset), source, kShort);
    copy_bytes(at(offset + size), background_.data(), kShort);
  }

 private:
  std::span<char> target_;
  std::array<char, kShort> background_;
};

}  // namespace tensornest
