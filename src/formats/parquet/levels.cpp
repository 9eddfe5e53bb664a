#include "formats/parquet/levels.h"

#include <utility>

namespace tensornest::parquet {
namespace {

// Calls `visit(starts a parent, starts an element)` for each entry. Neither it nor the callers
// branch on the levels, which are as good as random.
template <class Visit>
void for_each_entry(Link link, std::span<const uint8_t> definitions,
                    std::span<const uint8_t> repetitions, Visit visit) {
  const auto [from, to] = link;
  if (repetitions.empty()) {
    for (const uint8_t level : definitions)
      visit(uint32_t{level >= from.definition}, uint32_t{level >= to.definition});
    return;
  }
  for (size_t i = 0; i < definitions.size(); ++i) {
    const uint8_t definition = definitions[i];
    const uint8_t repetition = repetitions[i];
    visit(uint32_t{definition >= from.definition} & uint32_t{repetition <= from.repetition},
          uint32_t{definition >= to.definition} & uint32_t{repetition <= to.repetition});
  }
}

}  // namespace

uint32_t count_at_least(std::span<const uint8_t> levels, uint8_t least) noexcept {
  uint32_t count = 0;
  for (const uint8_t level : levels) count += level >= least ? 1 : 0;
  return count;
}

Partition partition_of(Link link, std::span<const uint8_t> definitions,
                       std::span<const uint8_t> repetitions) {
  uint32_t parent_count = 0;
  uint32_t size = 0;
  for_each_entry(link, definitions, repetitions, [&](uint32_t is_parent, uint32_t is_element) {
    parent_count += is_parent;
    size += is_element;
  });
  if (!link.is_list() && size == parent_count) return Partition::identity(size);

  // Each entry writes the next parent's place, and the one that starts that parent writes last.
  if (!link.is_list()) {
    Buffer<char> mask(checked_add(parent_count, 1));
    for_each_entry(link, definitions, repetitions,
                   [out = mask.data()](uint32_t is_parent, uint32_t is_element) mutable {
                     *out = static_cast<char>(is_element);
                     out += is_parent;
                   });
    return Partition::from_mask({mask.data(), parent_count});
  }
  Buffer<uint32_t> offsets(checked_add(parent_count, 1));
  for_each_entry(
      link, definitions, repetitions,
      [out = offsets.data(), before = 0U](uint32_t is_parent, uint32_t is_element) mutable {
        *out = before;
        out += is_parent;
        before += is_element;
      });
  offsets.back() = size;
  if (offsets[0] != 0) fail(Code::kDataLoss, "its levels go on with a list that has not started");
  return Partition::from_offsets(std::move(offsets));
}

}  // namespace tensornest::parquet
