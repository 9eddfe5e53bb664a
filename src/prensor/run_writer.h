#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <span>

#include "base/bytes.h"
#include "prensor/dense_layout.h"
#include "tensor/take.h"

namespace tensornest::padding {

// Writes runs of cells, from front to back, into a background of one repeated element. A loop over
// a run would mispredict its end. So a run is written in whole steps, which for most is one, and
// the background is then restored behind it.
class RunWriter {
 public:
  static constexpr size_t kLongestStep = 4 * simd::kWidth;

  // No run has more cells than `longest`.
  RunWriter(std::span<char> target, const Tensor& background, size_t longest) noexcept
      : target_(target), width_(background.bytes().size()), longest_bytes_(longest * width_) {
    fill_with(target, background);
    fill_with(background_, background);
  }

  char* at(uint32_t cell) const noexcept { return target_.data() + (cell * width_); }

  // The runs count elements of `source`, which is all that may be read.
  void copy(std::span<const Run> runs, std::span<const char> source) const noexcept {
    if (longest_bytes_ <= simd::kWidth) return copy_by<1>(runs, source);
    if (longest_bytes_ <= 2 * simd::kWidth) return copy_by<2>(runs, source);
    copy_by<4>(runs, source);
  }

  // For bools on a background of false.
  void mark(std::span<const Run> runs) const noexcept {
    if (longest_bytes_ <= simd::kWidth) return mark_by<1>(runs);
    mark_by<4>(runs);
  }

 private:
  using Vector = char __attribute__((vector_size(simd::kWidth)));

  static constexpr size_t kMostMarks = 256;
  static constexpr auto kMarks = [] {
    std::array<char, (2 * kMostMarks) + kLongestStep> marks{};
    std::fill_n(marks.begin(), kMostMarks, 1);
    return marks;
  }();

  // Each run is followed by as much false as makes it the longest, so that all take as long.
  template <size_t kVectors>
  [[gnu::noinline]] void mark_by(std::span<const Run> runs) const noexcept {
    constexpr size_t kStep = kVectors * simd::kWidth;
    const size_t bytes = longest_bytes_;
    const bool is_short = bytes <= kMostMarks && target_.size() >= bytes + kStep;
    const size_t safe_cells = is_short ? target_.size() - bytes - kStep : 0;
    char* const target = target_.data();
    for (const Run run : runs) {
      if (run.cell >= safe_cells) [[unlikely]] {
        set_bytes(target + run.cell, 1, run.size());
        continue;
      }
      const char* const marks = &kMarks[kMostMarks - run.size()];
      size_t done = 0;
      do {
        copy_fixed<kStep>(target + run.cell + done, marks + done);
        done += kStep;
      } while (kVectors > 1 && done < bytes);
    }
  }

  template <size_t kVectors>
  [[gnu::noinline]] void copy_by(std::span<const Run> runs,
                                 std::span<const char> source) const noexcept {
    constexpr size_t kStep = kVectors * simd::kWidth;
    const auto background = simd::load<Vector>(background_.data());
    const std::span<char> target = target_;
    const size_t width = width_;
    for (const Run run : runs) {
      const size_t from = run.begin * width;
      const size_t to = run.cell * width;
      const size_t size = run.size() * width;
      char* const out = target.data() + to;
      const char* const in = source.data() + from;
      if ((kVectors == 4 && size > kMostInlineBytes) ||
          size + kStep > std::min(target.size() - to, source.size() - from)) [[unlikely]] {
        std::memcpy(out, in, size);
        continue;
      }
      size_t done = 0;
      do {
        copy_fixed<kStep>(out + done, in + done);
        done += kStep;
      } while (kVectors == 4 && done < size);
      for (size_t i = 0; i < kStep; i += simd::kWidth)
        std::memcpy(out + size + i, &background, simd::kWidth);
    }
  }

  std::span<char> target_;
  size_t width_;
  size_t longest_bytes_;
  std::array<char, simd::kWidth> background_;
};

}  // namespace tensornest::padding
