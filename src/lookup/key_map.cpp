#include "lookup/key_map.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/bytes.h"
#include "base/thread_pool.h"
#include "lookup/key_kinds.h"

// A search misses the cache twice, at the group and at the row. wasm cannot prefetch, so keys go
// through in blocks, a stage at a time: the loads of a stage do not depend on each other, and so
// their misses overlap.
namespace tensornest {
namespace {

constexpr size_t kBlock = 128;
using Hashes = std::array<uint64_t, kBlock>;

// Hashes a block of keys, and brings their groups into the cache.
template <class HashAt>
void hash_block(const Index& index, size_t count, Hashes& hashes, HashAt hash_at) noexcept {
  for (size_t i = 0; i < count; ++i) hashes[i] = hash_at(i);
  for (size_t i = 0; i < count; ++i) touch(index.home_of(hashes[i]));
}

// Brings the rows that the keys are likely to have into the cache. `rows` is not empty.
void guess_rows(const Index& index, const Rows& rows, const Hashes& hashes,
                std::span<uint32_t> guesses) noexcept {
  for (size_t i = 0; i < guesses.size(); ++i) guesses[i] = index.likely_row(hashes[i]);
  // A short row may still lie across two lines. Those of a long one are its reader's to bring.
  const size_t last = std::min(rows.row_bytes(), kCacheLine) - 1;
  for (const uint32_t guess : guesses) {
    const char* const row = rows[guess == kNoRow ? 0 : guess];
    touch(row);
    touch(row + last);
  }
}

size_t bytes_of_key(const KeyType& type) {
  type.check();
  return is_text(type.dtype) ? sizeof(TextCell)
                             : element_count(type.shape) * element_bytes(type.dtype);
}

}  // namespace

KeyMap::KeyMap(KeyType type, size_t payload_bytes, uint64_t seed)
    : Payloads(bytes_of_key(type), payload_bytes), type_(std::move(type)), seed_(seed) {}

template <class Visitor>
decltype(auto) KeyMap::visit_kind(Visitor visit) const {
  if (is_text(type_.dtype)) return visit(TextKeys{seed_});
  if (!type_.shape.empty()) return visit(VectorKeys{seed_, key_bytes_});
  if (key_bytes_ == sizeof(uint32_t)) return visit(WordKeys<uint32_t>{seed_});
  return visit(WordKeys<uint64_t>{seed_});
}

template <class Kind, class Key>
uint32_t KeyMap::probe(const Kind& kind, const Key& key, uint64_t hash) const noexcept {
  return index_.find(hash, [&](uint32_t row) { return kind.at(rows_[row]) == key; });
}

uint64_t KeyMap::hash_of_row(uint32_t row) const noexcept {
  return visit_kind([&](const auto& kind) { return kind.hash(kind.at(rows_[row])); });
}

void KeyMap::find(const Keys& keys, size_t first, std::span<uint32_t> rows) const noexcept {
  if (size() == 0) {
    std::ranges::fill(rows, kNoRow);
    return;
  }
  visit_kind([&](const auto& kind) {
    const auto key_at = kind.in(keys.tensor());
    std::array<decltype(key_at(0)), kBlock> wanted;
    Hashes hashes;
    for (size_t done = 0; done < rows.size(); done += kBlock) {
      const std::span<uint32_t> block = rows.subspan(done, std::min(kBlock, rows.size() - done));
      for (size_t i = 0; i < block.size(); ++i) wanted[i] = key_at(first + done + i);
      hash_block(index_, block.size(), hashes, [&](size_t i) { return kind.hash(wanted[i]); });
      guess_rows(index_, rows_, hashes, block);
      for (size_t i = 0; i < block.size(); ++i) {
        if (block[i] == kNoRow || kind.at(rows_[block[i]]) != wanted[i]) {
          block[i] = probe(kind, wanted[i], hashes[i]);
        }
      }
    }
  });
}

Buffer<uint32_t> KeyMap::find(const Keys& keys) const {
  Buffer<uint32_t> rows(keys.size());
  parallel_ranges(rows.size(), rows.size() * kSearchBytes, [&](size_t begin, size_t end) {
    find(keys, begin, std::span(rows).subspan(begin, end - begin));
  });
  return rows;
}

bool KeyMap::has_key_of(const KeyMap& other, uint32_t row) const noexcept {
  return size() > 0 && visit_kind([&](const auto& kind) {
           const auto key = kind.at(other.rows_[row]);
           return probe(kind, key, kind.hash(key)) != kNoRow;
         });
}

Tensor KeyMap::keys_of(std::span<const uint32_t> rows) const {
  Shape shape = type_.shape;
  shape.insert(shape.begin(), rows.size());
  if (is_text(type_.dtype)) {
    return make_text_tensor(type_.dtype, shape,
                            [&](size_t i) { return TextCell::text_at(rows_[rows[i]]); });
  }
  Tensor keys(type_.dtype, shape);
  for (size_t i = 0; i < rows.size(); ++i) {
    copy_bytes(&keys.mutable_bytes()[i * key_bytes_], rows_[rows[i]], key_bytes_);
  }
  return keys;
}

template <class Kind>
void KeyMap::claim_into(const Kind& kind, const Keys& keys, std::span<uint32_t> rows) {
  const auto key_at = kind.in(keys.tensor());
  Hashes hashes;
  for (size_t start = 0; start < rows.size(); start += kBlock) {
    const std::span<uint32_t> block = rows.subspan(start, std::min(kBlock, rows.size() - start));
    hash_block(index_, block.size(), hashes,
               [&](size_t i) { return kind.hash(key_at(start + i)); });
    if (size() > 0) guess_rows(index_, rows_, hashes, block);
    for (size_t i = 0; i < block.size(); ++i) {
      const auto key = key_at(start + i);
      block[i] = probe(kind, key, hashes[i]);
      if (block[i] != kNoRow) continue;
      if (size() == index_.capacity()) reserve(size() + 1);
      kind.store(rows_.reserve_one(), key);
      block[i] = size();
      index_.add(hashes[i], block[i]);
      rows_.advance();
    }
  }
}

Buffer<uint32_t> KeyMap::claim(const Keys& keys) {
  Buffer<uint32_t> rows(keys.size());
  const uint32_t old_size = size();
  reserve(1);
  try {
    visit_kind([&](const auto& kind) { claim_into(kind, keys, rows); });
  } catch (...) {
    while (size() > old_size) erase(size() - 1);
    throw;
  }
  return rows;
}

void KeyMap::erase(uint32_t row) noexcept {
  index_.replace(hash_of_row(row), row, kNoRow);
  if (is_text(type_.dtype)) TextKeys::at(rows_[row]).release();
  if (const uint32_t last = size() - 1; row != last) {
    index_.replace(hash_of_row(last), last, row);
    copy_bytes(rows_[row], rows_[last], rows_.row_bytes());
  }
  rows_.pop();
}

void KeyMap::clear() noexcept {
  if (is_text(type_.dtype)) {
    for (uint32_t row = 0; row < size(); ++row) TextKeys::at(rows_[row]).release();
  }
  rows_.clear();
  index_ = {};
}

void KeyMap::reserve(uint32_t capacity) {
  if (capacity <= index_.capacity()) return;
  index_ = Index(capacity);
  visit_kind([&](const auto& kind) {
    Hashes hashes;
    for (uint32_t start = 0; start < size(); start += kBlock) {
      const size_t count = std::min<size_t>(kBlock, size() - start);
      hash_block(index_, count, hashes,
                 [&](size_t i) { return kind.hash(kind.at(rows_[start + i])); });
      for (size_t i = 0; i < count; ++i) index_.add(hashes[i], start + i);
    }
  });
}

}  // namespace tensornest
