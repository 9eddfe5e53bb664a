#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lookup/key_map.h"
#include "lookup/recency.h"
#include "lookup/reserved_keys.h"
#include "lookup/updates.h"
#include "lookup/values.h"

namespace tensornest {

// A map from keys to nests of tensors. Keys come in a tensor of any shape, and that shape stands
// at each leaf's batch axis in the values. A call that throws changes nothing.
class LookupTable {
 public:
  using Values = std::vector<Tensor>;
  using Ticket = Updates::Ticket;

  struct Options {
    KeyType key_type;
    Nest<Tensor> defaults;
    std::vector<uint32_t> batch_axes;  // one for each leaf
    // Every call refuses these two keys.
    std::optional<Tensor> empty_key;
    std::optional<Tensor> deleted_key;
    uint32_t capacity = 0;
    // Past this, the least recently used keys that no update holds are removed.
    std::optional<uint32_t> max_entries;
    uint64_t hash_seed = 0;
  };

  struct Entries {
    Tensor keys;
    Values values;
    uint32_t next;  // where to go on
  };

  explicit LookupTable(const Options& options);
  ~LookupTable();

  uint32_t size() const noexcept { return map_.size(); }
  const ValueLayout& layout() const noexcept { return layout_; }

  Values lookup(const Tensor& keys, Batching batching = Batching::kAtBatchAxis);
  // Unlike lookup, this does not count as a use.
  Tensor has(const Tensor& keys) const;
  // The last of a repeated key wins.
  void insert(const Tensor& keys, std::span<const Tensor> values,
              Batching batching = Batching::kAtBatchAxis);
  void remove(const Tensor& keys);
  void clear();

  // `count` entries, from the first or from an earlier call's `next`; there are that many left.
  // With `max_entries`, the least recently used comes first.
  Entries entries(std::optional<uint32_t> from, uint32_t count, Batching batching) const;

  // An update is begun, read once those it awaits have ended, perhaps written, and ended.
  Updates::Begun begin_update(const Tensor& keys);
  Values read_update(Ticket ticket);
  // Skips the keys that something else has written since the beginning, and gives their positions.
  Tensor write_update(Ticket ticket, std::span<const Tensor> values);
  void end_update(Ticket ticket) noexcept;

 private:
  Keys accept(const Tensor& given) const { return reserved_.accept(given); }
  Values read(const Keys& keys, Batching batching = Batching::kAtBatchAxis);
  // Like KeyMap's, and counts as a use.
  Buffer<uint32_t> claim(const Keys& keys);
  void erase(uint32_t row) noexcept;
  // Keeps the `spared` newest, or held keys could push out what a call has just stored.
  void evict(uint32_t spared) noexcept;
  void release_text() const noexcept;

  ValueLayout layout_;
  KeyMap map_;
  ReservedKeys reserved_;
  Updates updates_;
  uint32_t max_entries_;
  std::optional<Recency> recency_;
};

}  // namespace tensornest
