#include "dataset/fetched.h"

#include <algorithm>
#include <utility>

#include "dataset/sources.h"

namespace tensornest::dataset {

void Fetched::want(std::span<const Item> items) {
  std::ranges::transform(items, wanted_.reserve_more(items.size()), &Item::index);
  wanted_.advance(items.size());
}

void Fetched::settle() {
  std::ranges::sort(wanted_);
  wanted_.truncate(std::ranges::unique(wanted_).begin() - wanted_.begin());
}

uint32_t Fetched::slot_of(uint64_t record) const noexcept {
  return std::ranges::lower_bound(wanted_, record) - wanted_.begin();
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
  const auto source =
      std::make_shared<const Source>([records](std::span<const Item> items, Detail detail) {
        return records->gather(items, detail);
      });
  return {{count}, [source, records = std::move(records)](Items items) {
            return Route{Route::Read{source, std::move(items), records}};
          }};
}

}  // namespace tensornest::dataset
