#include "dataset/fetched.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "dataset/sources.h"

namespace tensornest::dataset {
namespace {

// A radix sort, since no comparison within a shuffled batch can be predicted.
void sort_by_bytes(Buffer<uint32_t>& records) {
  const auto [least, greatest] = std::ranges::minmax(records);
  Buffer<uint32_t> dealt(records.size());
  for (uint32_t shift = 0; shift < 32 && (greatest - least) >> shift > 0; shift += 8) {
    const auto byte_of = [=](uint32_t record) { return ((record - least) >> shift) & 0xff; };
    std::array<uint32_t, 256> places{};
    for (const uint32_t record : records) ++places[byte_of(record)];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), uint32_t{0});
    for (const uint32_t record : records) dealt[places[byte_of(record)]++] = record;
    std::swap(records, dealt);
  }
}

}  // namespace

void Fetched::want(std::span<const Item> items) {
  std::ranges::transform(items, wanted_.reserve_more(items.size()), &Item::index);
  wanted_.advance(items.size());
}

Buffer<uint32_t> distinct_rising(Buffer<uint32_t> records) {
  if (!std::ranges::is_sorted(records)) sort_by_bytes(records);
  records.truncate(std::ranges::unique(records).begin() - records.begin());
  return records;
}

void Fetched::settle() { wanted_ = distinct_rising(std::move(wanted_)); }

uint32_t Fetched::slot_of(uint64_t record) const noexcept {
  const uint32_t* slot = wanted_.data();
  size_t count = wanted_.size();
  if (slot[count - 1] - slot[0] == count - 1) return record - slot[0];
  // With no branch, since that of a shuffled batch cannot be predicted.
  for (; count > 1; count -= count / 2) slot += slot[count / 2] <= record ? count / 2 : 0;
  return slot - wanted_.data();
}

void Fetched::supply(const Prensor& records, std::span<const uint32_t> numbers) {
  if (records.size() != wanted_.size()) {
    fail(Code::kFailedPrecondition,
         "the expression gave {} records where it once gave {}; its filters must always decide "
         "alike",
         records.size(), wanted_.size());
  }
  rows_ = Buffer<uint32_t>(wanted_.size());
  for (uint32_t row = 0; row < numbers.size(); ++row) rows_[slot_of(numbers[row])] = row;
  supplied_ = source_of_records(records, features_, leaf_order_, numbers);
}

Values Fetched::gather(std::span<const Item> items, Detail detail) const {
  Items rows = Items::copy_of(items);
  for (Item& item : rows) item.index = rows_[slot_of(item.index)];
  return supplied_(rows, detail);
}

Dataset from_fetched(uint32_t count, std::shared_ptr<Fetched> records) {
  return {{count}, [records = std::move(records)](Items items) {
            return Route{Route::Fetch{records, std::move(items)}};
          }};
}

}  // namespace tensornest::dataset
