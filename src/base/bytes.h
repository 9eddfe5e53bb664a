#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "base/simd.h"

// Moving many short runs of bytes. In wasm, memcpy and memset are calls into the engine, which
// cost as much as moving a few hundred bytes; past that they are the faster way.
namespace tensornest {

inline constexpr size_t kMostInlineBytes = 512;
inline constexpr size_t kCacheLine = 64;

// Covers [0, size) with calls of `move<kBytes>(offset)`, of which the last may overlap.
template <size_t kBytes = simd::kWidth, class Move>
[[gnu::always_inline]] inline void cover_bytes(size_t size, Move move) noexcept {
  if (size >= kBytes) {
    for (size_t at = 0; at + kBytes < size; at += kBytes) {
      move.template operator()<kBytes>(at);
      asm volatile("");  // or the compiler turns the loop back into that call
    }
    move.template operator()<kBytes>(size - kBytes);
  } else if constexpr (kBytes > 1) {
    cover_bytes<kBytes / 4>(size, move);
  }
}

// memcpy of a constant size that is loads and stores, and never a call.
template <size_t kBytes>
[[gnu::always_inline]] inline void copy_fixed(char* target, const char* source) noexcept {
  static_assert(kBytes % simd::kWidth == 0);
  std::memcpy(target, source, simd::kWidth);
  asm volatile("");
  if constexpr (kBytes > simd::kWidth) {
    copy_fixed<kBytes - simd::kWidth>(target + simd::kWidth, source + simd::kWidth);
  }
}

inline void copy_bytes(char* target, const char* source, size_t size) noexcept {
  if (size > kMostInlineBytes) {
    std::memcpy(target, source, size);
    return;
  }
  cover_bytes(size,
              [=]<size_t kBytes>(size_t at) { std::memcpy(target + at, source + at, kBytes); });
}

inline void set_bytes(char* target, char byte, size_t size) noexcept {
  if (size > kMostInlineBytes) {
    std::memset(target, byte, size);
    return;
  }
  cover_bytes(size, [=]<size_t kBytes>(size_t at) { std::memset(target + at, byte, kBytes); });
}

// Brings a byte into the cache. wasm has no prefetch instruction, but loads that nothing waits for
// overlap their misses.
[[gnu::always_inline]] inline void touch(const char* byte) noexcept {
  (void)*static_cast<const volatile char*>(byte);
}

// The same for the start of a run.
inline void touch_bytes(const char* source, size_t size) noexcept {
  for (size_t at = 0; at < std::min(size, kMostInlineBytes); at += kCacheLine) touch(source + at);
}

}  // namespace tensornest
