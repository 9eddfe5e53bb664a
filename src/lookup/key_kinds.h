#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/hash.h"
#include "lookup/text_cell.h"
#include "tensor/tensor.h"

// How KeyMap reads, hashes and stores each kind of key. A kind has:
//   in(tensor)       a function from a position to the key there
//   at(row)          the key that a row starts with
//   store(row, key)
//   hash(key)
namespace tensornest {

template <class Word>
struct WordKeys {
  uint64_t seed;

  static auto in(const Tensor& keys) noexcept {
    return [words = keys.values<Word>().data()](size_t i) { return words[i]; };
  }
  static Word at(const char* row) noexcept { return simd::load<Word>(row); }
  static void store(char* row, Word key) noexcept { std::memcpy(row, &key, sizeof(key)); }
  uint64_t hash(Word key) const noexcept { return mix_bits(key ^ seed); }
};

struct VectorKeys {
  uint64_t seed;
  size_t width;

  auto in(const Tensor& keys) const noexcept {
    return [*this, bytes = keys.bytes().data()](size_t i) { return at(bytes + (i * width)); };
  }
  std::string_view at(const char* row) const noexcept { return {row, width}; }
  static void store(char* row, std::string_view key) noexcept {
    std::memcpy(row, key.data(), key.size());
  }
  uint64_t hash(std::string_view key) const noexcept { return hash_bytes(key, seed); }
};

struct TextKeys {
  uint64_t seed;

  static auto in(const Tensor& keys) noexcept {
    return [bytes = keys.bytes(), offsets = keys.offsets().data()](size_t i) {
      return TextCell::of({bytes.data() + offsets[i], offsets[i + 1] - offsets[i]},
                          bytes.data() + bytes.size());
    };
  }
  static TextCell at(const char* row) noexcept { return simd::load<TextCell>(row); }
  static void store(char* row, TextCell key) {
    key = key.owned();
    std::memcpy(row, &key, sizeof(key));
  }
  uint64_t hash(TextCell key) const noexcept {
    return key.is_long() ? hash_bytes(key.long_text(), seed)
                         : mix_bits(mix_bits(key.low ^ seed) ^ key.high);
  }
};

}  // namespace tensornest
