#include <emscripten/bind.h>

#include <memory>

#include "codec.h"
#include "dataset/sources.h"
#include "dataset/transforms.h"
#include "dataset_plan.h"
#include "endpoint.h"

// A value crosses as its form and a list of its tensors. One from JS adds any padding.
namespace tensornest::bindings::dataset_calls {
namespace {

using dataset::Item;
using dataset::Reading;
using dataset::Selection;
using dataset::Value;

Value read_value(Request& in) {
  const auto form = in.choice<Feature::Form>();
  const std::vector<Tensor> parts = in.list(&Request::tensor);
  if (in.flag()) return dataset::Padded{parts[0], in.optional(&Request::tensor), in.choice<Side>()};
  if (form == Feature::Form::kDense) return dataset::Padded{parts[0]};
  if (form == Feature::Form::kRagged) return Ragged{parts[0], {parts.begin() + 1, parts.end()}};
  return Sparse{.indices = parts[1], .values = parts[0], .dense_shape = parts[2]};
}

void write_value(const Value& value) {
  Reply& out = reply();
  out.put(value.index());
  if (const auto* const dense = std::get_if<dataset::Padded>(&value)) {
    out.put(1U);
    out.put(dense->values);
  } else if (const auto* const ragged = std::get_if<Ragged>(&value)) {
    out.put(1 + ragged->row_splits.size());
    out.put(ragged->values);
    for (const Tensor& splits : ragged->row_splits) out.put(splits);
  } else {
    const auto& [indices, values, dense_shape] = std::get<Sparse>(value);
    out.put(std::vector{values, indices, dense_shape});
  }
}

// Items cross as the rows of a uint64 matrix.
constexpr uint32_t kItemWords = sizeof(Item) / sizeof(uint64_t);

enum class SelectionKind : uint8_t { kRun, kIndices, kItems };

Selection read_selection(Request& in) {
  const auto kind = in.choice<SelectionKind>();
  if (kind == SelectionKind::kIndices) return Selection::of(in.tensor());
  if (kind == SelectionKind::kItems) {
    const Tensor rows = in.tensor();
    const uint32_t count = rows.shape()[0];
    return {{count}, dataset::Items::copy_of(rows.values<Item>().first(count))};
  }
  const uint64_t epoch = in.uint64();
  const uint64_t first = in.uint64();
  return Selection::run(epoch, first, in.word());
}

Reading read_reading(Request& in, const emscripten::val& look_up) {
  auto [dataset, maps, fetches] = read_dataset_plan(in, look_up);
  const auto mode = in.choice<Reading::Mode>();
  return {std::move(dataset), std::move(maps), mode, read_selection(in), std::move(fetches)};
}

void measure() {
  const dataset::Length length = read_dataset_plan(request(), {}).dataset.length();
  reply().put_uint64(length.count);
  reply().put(length.is_endless);
}

void finish(const Reading& self) {
  for (const auto& entry : self.finish()) {
    if (const auto* const number = std::get_if<uint32_t>(&entry)) {
      reply().put(*number);
      continue;
    }
    reply().put(std::get<dataset::Values>(entry).size());
    for (const Value& value : std::get<dataset::Values>(entry)) write_value(value);
  }
}

// For a dataset with no maps and no files.
void read_at_once(const emscripten::val& look_up) { finish(read_reading(request(), look_up)); }

std::unique_ptr<Reading> start_reading(const emscripten::val& look_up) {
  return std::make_unique<Reading>(read_reading(request(), look_up));
}

void wanted(const Reading& self, uint32_t map) {
  const dataset::Computed& results = *self.maps()[map];
  Tensor rows(DType::kUint64, {checked_size(results.wanted().size()), kItemWords});
  std::ranges::copy(results.wanted(), rows.mutable_values<Item>().begin());
  reply().put(rows);
  reply().put(results.seeds());
  reply().put(results.is_stacked());
}

void supply(const Reading& self, uint32_t map) {
  self.maps()[map]->supply(request().list(read_value));
}

void wanted_records(const Reading& self, uint32_t source) {
  reply().put(Tensor::vector(DType::kUint32, self.fetches()[source]->wanted()));
}

void supply_records(const Reading& self, uint32_t source, const Prensor& records) {
  self.fetches()[source]->supply(records, request().tensor().values<uint32_t>());
}

std::unique_ptr<HeldDataset> create_held() { return std::make_unique<HeldDataset>(); }

void hold_whole(HeldDataset& self, const Reading& reading) { self.dataset = reading.whole(); }

void hold_rows(HeldDataset& self) {
  Request& in = request();
  self.dataset = dataset::from_rows({in.list(&Request::string), in.list(read_value)});
}

void sort_lengths() {
  const auto [order, walls] = dataset::sort_by_length(request().tensor().values<uint32_t>());
  reply().put(order);
  reply().put(walls);
}

}  // namespace

EMSCRIPTEN_BINDINGS(dataset) {
  emscripten::class_<Reading>("Reading")
      .function("wanted", endpoint<wanted>)
      .function("supply", endpoint<supply>)
      .function("wantedRecords", endpoint<wanted_records>)
      .function("supplyRecords", endpoint<supply_records>)
      .function("finish", endpoint<finish>);
  emscripten::class_<HeldDataset>("HeldDataset")
      .function("address", &object_address<HeldDataset>)
      .function("holdWhole", endpoint<hold_whole>)
      .function("holdRows", endpoint<hold_rows>);
  emscripten::function("measureDataset", endpoint<measure>);
  emscripten::function("readDataset", endpoint<read_at_once>);
  emscripten::function("startReading", endpoint<start_reading>);
  emscripten::function("createHeldDataset", endpoint<create_held>);
  emscripten::function("sortByLength", endpoint<sort_lengths>);
}

}  // namespace tensornest::bindings::dataset_calls
