#pragma once

#include <cstdint>

// This program's operator new, malloc and realloc count their blocks, and fail on demand.
namespace tensornest::test {

// While it lives, the allocation after the next `successes` fails, on whichever thread it comes.
class HeapFault {
 public:
  enum class Span : uint8_t {
    kOnce,     // finds a failure that is swallowed
    kLasting,  // finds clean-up that needs memory
  };

  HeapFault(int64_t successes, Span span) noexcept;
  HeapFault(const HeapFault&) = delete;
  HeapFault& operator=(const HeapFault&) = delete;
  ~HeapFault();

  static bool has_struck() noexcept;
};

int64_t live_blocks() noexcept;

}  // namespace tensornest::test
