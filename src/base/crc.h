#pragma once

#include <cstdint>
#include <string_view>

namespace tensornest {

// The polynomials, reflected.
enum class Crc : uint32_t {
  kGzip = 0xedb88320,
  kCastagnoli = 0x82f63b78,
};

uint32_t crc32(Crc polynomial, std::string_view bytes) noexcept;

}  // namespace tensornest
