#include "base/crc.h"

#include <array>

#include "base/simd.h"

namespace tensornest {
namespace {

// wasm has no CRC instruction, so this takes 16 bytes a turn through as many tables. They are
// filled on first use, which keeps 32 KB out of the download.
class CrcTables {
 public:
  explicit CrcTables(Crc polynomial) noexcept {
    for (uint32_t byte = 0; byte < 256; ++byte) {
      uint32_t crc = byte;
      for (auto& table : tables_) {
        for (int bit = 0; bit < 8; ++bit) {
          crc = (crc >> 1) ^ ((crc & 1) * static_cast<uint32_t>(polynomial));
        }
        table[byte] = crc;
      }
    }
  }

  uint32_t of(std::string_view bytes) const noexcept {
    uint32_t crc = UINT32_MAX;
    take_turns<kTurn>(crc, bytes);
    take_turns<sizeof(crc)>(crc, bytes);
    for (const char byte : bytes) crc = (crc >> 8) ^ tables_[0][static_cast<uint8_t>(crc ^ byte)];
    return ~crc;
  }

 private:
  static constexpr size_t kTurn = 16;

  template <size_t kBytes>
  void take_turns(uint32_t& crc, std::string_view& bytes) const noexcept {
    for (; bytes.size() >= kBytes; bytes.remove_prefix(kBytes)) {
      const uint32_t head = simd::load<uint32_t>(bytes.data()) ^ crc;
      crc = 0;
      for (size_t i = kBytes; i-- > 0;) {
        crc ^= tables_[kBytes - 1 - i][static_cast<uint8_t>(i < 4 ? head >> (8 * i) : bytes[i])];
      }
    }
  }

  std::array<std::array<uint32_t, 256>, kTurn> tables_{};
};

}  // namespace

uint32_t crc32(Crc polynomial, std::string_view bytes) noexcept {
  if (polynomial == Crc::kGzip) {
    static const CrcTables kGzipTables(Crc::kGzip);
    return kGzipTables.of(bytes);
  }
  static const CrcTables kCastagnoliTables(Crc::kCastagnoli);
  return kCastagnoliTables.of(bytes);
}

}  // namespace tensornest
