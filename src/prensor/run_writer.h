#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <span>

#include "base/bytes.h"
#include "tensor/take.h"

namespace tensornest {

// Writes runs of bytes, from front to back, into a background of one repeated element. A loop over
// a run would mispredict its end. So a run is written in whole steps, which for most is one, and
// the background is then restored behind it.
template <size_t kStep>
class RunWriter {
 public:
  RunWriter(std::span<char> target, const Tensor& background) noexcept : target_(target) {
    fill_with(target, background);
    fill_with(background_, background);
  }

  char* at(size_t offset) const noexcept { return target_.data() + offset; }

  // `source` starts with the run, and is all that may be read.
  [[gnu::always_inline]] void write(size_t offset, size_t size,
                                    std::span<const char> source) const noexcept {
    char* const target = at(offset);
    if (size > kMostInlineBytes || size + kStep > std::min(target_.size() - offset, source.size()))
        [[unlikely]] {
      std::memcpy(target, source.data(), size);
      return;
    }
    size_t done = 0;
    do {
      copy_fixed<kStep>(target + done, source.data() + done);
      done += kStep;
    } while (done < size);
    copy_fixed<kStep>(target + size, background_.data());
  }

 private:
  std::span<char> target_;
  std::array<char, kStep> background_;
};

}  // namespace tensornest
