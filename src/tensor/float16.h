#pragma once

#include <cstdint>

namespace tensornest {

// An IEEE 754 binary16 number.
struct Float16 {
  uint16_t bits = 0;

  Float16() = default;
  // Rounds once, to nearest even.
  explicit Float16(double value) noexcept;
  explicit operator double() const noexcept;
};

}  // namespace tensornest
