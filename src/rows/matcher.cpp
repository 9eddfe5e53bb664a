#include "rows/matcher.h"

#include <algorithm>
#include <numeric>

#include "base/limits.h"
#include "base/thread_pool.h"
#include "prensor/partitioned.h"
#include "rows/groups.h"
#include "rows/sort.h"
#include "tensor/compare.h"

namespace tensornest {

Matcher::Matcher(Columns columns, const Partition& present, uint64_t seed) {
  Buffer<uint32_t> groups(present.size(), 0);
  if (!columns.keys().empty()) index_.emplace(columns.keys(), seed, groups);
  lists_ = group_lists(groups);
  records_ = rows_by_group(groups, lists_);
  if (columns.has_as_of) {
    const SortKey order{{Partition::identity(present.size()), columns.all.back()}};
    sort_rows(records_, lists_, {&order, 1});
    const Tensor sorted = take_rows(order_keys(columns.all.back()), records_);
    as_of_ = Buffer<uint64_t>::copy_of(sorted.values<uint64_t>());
  }
  if (present.size() == present.parent_count()) return;
  const Buffer<uint32_t> owners = present.parents();
  for (uint32_t& record : records_) record = owners[record];
}

Buffer<uint32_t> Matcher::groups_of(Columns columns) const {
  if (index_) return index_->find(columns.keys());
  return {columns.all.back().size(), records_.empty() ? kNoRow : 0};
}

Tensor Matcher::has(std::span<const Tensor> keys) const {
  const Buffer<uint32_t> groups = index_->find(keys);
  Tensor found(DType::kBool, {checked_size(groups.size())});
  std::ranges::transform(groups, found.mutable_values<bool>().begin(),
                         [](uint32_t group) { return group != kNoRow; });
  return found;
}

Partition Matcher::room_for(std::span<const uint32_t> groups, uint32_t most) const {
  Buffer<uint32_t> offsets(checked_add(groups.size(), 1));
  uint64_t total = 0;
  for (size_t i = 0; i < groups.size(); ++i) {
    offsets[i] = static_cast<uint32_t>(total);
    total += std::min(lists_.length(groups[i]), most);
  }
  if (total > kMaxMatches) {
    fail(Code::kResourceExhausted,
         "the keys have {} matches, which is past the limit of {}; see that they are the keys you "
         "mean, or group the other records first",
         total, kMaxMatches);
  }
  offsets.back() = static_cast<uint32_t>(total);
  return Partition::from_offsets(std::move(offsets));
}

Matcher::Matches Matcher::find(Columns columns, uint32_t most) const {
  // First groups and then, where a row has at most one match, places among the records. Keys that
  // all differ are numbered as those places are.
  Buffer<uint32_t> found = groups_of(columns);
  if (columns.has_as_of) {
    const Tensor codes = order_keys(columns.all.back());
    const bool may_be_nan = is_float(columns.all.back().dtype());
    parallel_ranges(found.size(), found.size() * KeyMap::kSearchBytes,
                    [&](size_t begin, size_t end) {
                      for (size_t i = begin; i < end; ++i) {
                        const uint64_t ours = codes.values<uint64_t>()[i];
                        if (may_be_nan && ours == kKeyOfNaN) found[i] = kNoRow;
                        if (found[i] == kNoRow) continue;
                        const uint64_t* const first = as_of_.data() + lists_.start(found[i]);
                        const uint64_t* const next =
                            std::upper_bound(first, first + lists_.length(found[i]), ours);
                        found[i] = next == first ? kNoRow : next - 1 - as_of_.data();
                      }
                    });
  }
  Partition rows = keep_present(found);
  if (!columns.has_as_of && lists_.parent_count() < lists_.size()) {
    const Partition taken = room_for(found, most);
    Buffer<uint32_t> places(taken.size());
    for (uint32_t i = 0; i < found.size(); ++i) {
      std::iota(places.data() + taken.start(i), places.data() + taken.start(i + 1),
                lists_.start(found[i]));
    }
    found = std::move(places);
    rows = rows.then(taken);
  }
  for (uint32_t& place : found) place = records_[place];
  return {std::move(rows), std::move(found)};
}

}  // namespace tensornest
