#include "calls.generated.h"
#include "calls/stages.h"
#include "dataset/sources.h"

namespace tensornest::bindings {
namespace {

using dataset::Reading;

dataset::Selection selected(const Selection& selection) {
  if (const auto* const run = std::get_if<RunOfIndices>(&selection)) {
    return dataset::Selection::run(run->epoch, run->first, run->count);
  }
  if (const auto* const indices = std::get_if<Tensor>(&selection))
    return dataset::Selection::of(*indices);
  const Tensor& rows = std::get<ItemRows>(selection).rows;
  const uint32_t count = rows.shape()[0];
  return {{count}, dataset::Items::copy_of(rows.values<dataset::Item>().first(count))};
}

Reading reading_of(std::vector<Stage> stages, Reading::Mode mode, const Selection& selection) {
  auto [dataset, awaits] = build_stages(std::move(stages));
  return {std::move(dataset), mode, selected(selection), awaits};
}

std::vector<uint32_t> numbers_of(const auto& reached) {
  std::vector<uint32_t> numbers;
  numbers.reserve(reached.size());
  for (const auto& [number, awaited] : reached) numbers.push_back(number);
  return numbers;
}

}  // namespace

dataset::Length measure_dataset(std::vector<Stage> stages) {
  return build_stages(std::move(stages)).dataset.length();
}

Owned<BuiltDataset> build_dataset(std::vector<Stage> stages) {
  return make<BuiltDataset>(build_stages(std::move(stages)));
}

dataset::Trace read_dataset(std::vector<Stage> stages, Reading::Mode mode,
                            const Selection& selection) {
  return reading_of(std::move(stages), mode, selection).finish();
}

StartedReading start_reading(std::vector<Stage> stages, Reading::Mode mode,
                             const Selection& selection) {
  Owned<Reading> reading = make<Reading>(reading_of(std::move(stages), mode, selection));
  return {numbers_of(reading->value.maps()), numbers_of(reading->value.fetches()),
          std::move(reading)};
}

WantedItems wanted_items(Reading& reading, uint32_t map) {
  constexpr uint32_t kItemWords = sizeof(dataset::Item) / sizeof(uint64_t);
  const dataset::Computed& results = *reading.maps().at(map);
  Tensor rows(DType::kUint64, {checked_size(results.wanted().size()), kItemWords});
  std::ranges::copy(results.wanted(), rows.mutable_values<dataset::Item>().begin());
  return {{rows}, results.seeds(), results.is_stacked()};
}

void supply_element(Reading& reading, uint32_t map, dataset::Values element) {
  reading.maps().at(map)->supply(std::move(element));
}

Tensor wanted_records(Reading& reading, uint32_t source) {
  return Tensor::vector(DType::kUint32, reading.fetches().at(source)->wanted());
}

void supply_records(Reading& reading, uint32_t source, Prensor& records,
                    std::span<const uint32_t> numbers) {
  reading.fetches().at(source)->supply(records, numbers);
}

Tensor distinct_records(std::span<const uint32_t> records) {
  return Tensor::vector<uint32_t>(DType::kUint32,
                                  dataset::distinct_rising(Buffer<uint32_t>::copy_of(records)));
}

dataset::Trace finish_reading(Reading& reading) { return reading.finish(); }

Owned<HeldDataset> create_held_dataset() { return make<HeldDataset>(); }

void hold_whole(HeldDataset& held, Reading& reading) { held.dataset = reading.whole(); }

void hold_rows(HeldDataset& held, const Nest<dataset::Value>& rows) {
  held.dataset = dataset::from_rows(rows);
}

dataset::ByLength sort_lengths(std::span<const uint32_t> lengths) {
  return dataset::sort_by_length(lengths);
}

Tensor cut_by_cells(std::span<const uint32_t> widths, std::span<const uint32_t> order,
                    uint32_t most_cells) {
  return dataset::cut_by_cells(widths, order, most_cells);
}

void check_packable(const std::vector<Tensor>& counts, const std::vector<std::string>& names,
                    uint32_t first, uint32_t length) {
  dataset::check_packable(counts, names, first, length);
}

dataset::PackedRows plan_rows(std::span<const uint32_t> lengths, uint32_t length) {
  return dataset::plan_rows(lengths, length);
}

}  // namespace tensornest::bindings
