#pragma once

#include <cstddef>

// Stated in docs/runtime.md. Going past one is RESOURCE_EXHAUSTED.
namespace tensornest {

inline constexpr size_t kMaxNesting = 128;
inline constexpr size_t kMaxRank = 32;
inline constexpr size_t kMaxRecordBytes = size_t{1} << 30;
inline constexpr size_t kMaxFields = 100'000;
inline constexpr size_t kMaxMatches = 100'000'000;
inline constexpr size_t kMaxCountedValues = 10'000'000;

}  // namespace tensornest
