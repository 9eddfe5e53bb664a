#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "lookup/index.h"
#include "lookup/keys.h"
#include "lookup/payloads.h"

namespace tensornest {

// Gives each key a row: the key itself, and then `payload_bytes` for the owner to use. Rows are
// numbered from 0 without gaps, in an order that does not depend on `seed`, which keeps those who
// choose the keys from choosing their hashes.
class KeyMap : public Payloads {
 public:
  // What one search costs, in bytes copied in as long.
  static constexpr uint64_t kSearchBytes = 256;

  KeyMap(KeyType type, size_t payload_bytes, uint64_t seed);
  KeyMap(const KeyMap&) = delete;
  KeyMap& operator=(const KeyMap&) = delete;
  ~KeyMap() { clear(); }

  const KeyType& type() const noexcept { return type_; }
  size_t index_bytes() const noexcept { return index_.bytes(); }

  // Sets `rows[i]` to the row of key `first + i`, or to kNoRow.
  void find(const Keys& keys, size_t first, std::span<uint32_t> rows) const noexcept;
  // The same for all of them, on the pool.
  Buffer<uint32_t> find(const Keys& keys) const;
  // Whether this has the key in a row of `other`, which has the same type.
  bool has_key_of(const KeyMap& other, uint32_t row) const noexcept;
  Tensor keys_of(std::span<const uint32_t> rows) const;

  // Like find, but appends a row for each new key, with its payload unset. All or nothing.
  Buffer<uint32_t> claim(const Keys& keys);
  // The last row takes the place of `row`.
  void erase(uint32_t row) noexcept;
  void clear() noexcept;
  // Sizes the index for this many rows.
  void reserve(uint32_t capacity);

 private:
  template <class Visitor>
  decltype(auto) visit_kind(Visitor visit) const;
  template <class Kind, class Key>
  uint32_t probe(const Kind& kind, const Key& key, uint64_t hash) const noexcept;
  template <class Kind>
  void claim_into(const Kind& kind, const Keys& keys, std::span<uint32_t> rows);
  uint64_t hash_of_row(uint32_t row) const noexcept;

  KeyType type_;
  uint64_t seed_;
  Index index_;
};

}  // namespace tensornest
