#include "dataset/reading.h"

#include <utility>

#include "dataset/sources.h"
#include "dataset/transforms.h"

namespace tensornest::dataset {

namespace {

Detail detail_for(Reading::Mode mode) noexcept {
  if (mode == Reading::Mode::kLengths) return Detail::kLengths;
  if (mode == Reading::Mode::kCounts) return Detail::kCounts;
  return mode == Reading::Mode::kWidths ? Detail::kWidths : Detail::kValues;
}

}  // namespace

Selection Selection::run(uint64_t epoch, uint64_t first, uint32_t count) {
  Items items(count);
  for (Item& item : items) item = {{epoch, epoch}, first++};
  return {{count}, std::move(items)};
}

Selection Selection::of(const Tensor& indices) {
  Items items(indices.size());
  std::ranges::transform(indices.values<uint64_t>(), items.begin(),
                         [](uint64_t index) { return Item{.index = index}; });
  return {indices.shape(), std::move(items)};
}

Reading::Reading(Dataset dataset, Mode mode, Selection selection, Awaits awaits)
    : dataset_(std::move(dataset)), mode_(mode), shape_(std::move(selection.shape)) {
  for (const Item& item : selection.items) {
    if (item.index >= dataset_.length().count) {
      fail(Code::kOutOfRange, "index {} is past the end of a dataset of length {}", item.index,
           dataset_.length().count);
    }
  }
  if (mode == Mode::kEverything) {
    want_everything(awaits);
  } else if (mode == Mode::kEach) {
    for (const Item& item : selection.items) routes_.push_back(dataset_.route(Items(1, item)));
  } else {
    routes_.push_back(dataset_.route(std::move(selection.items)));
  }
  for (Route& route : routes_) announce(route, mode != Mode::kEach);
  for (const auto& [number, map] : maps_) map->settle();
  for (const auto& [number, fetch] : fetches_) fetch->settle();
}

template <class Awaited>
void Reading::reach(std::shared_ptr<Awaited>& awaited, Reached<Awaited>& reached) const {
  std::shared_ptr<Awaited>& own = reached[awaited->number()];
  if (!own) {
    own = mode_ == Mode::kEverything ? awaited : std::make_shared<Awaited>(awaited->unused_copy());
  }
  awaited = own;
}

void Reading::announce(Route& route, bool is_stacked) {
  if (auto* const call = std::get_if<Route::Call>(&route.kind)) {
    reach(call->map, maps_);
    call->map->want(call->items, is_stacked);
  } else if (auto* const fetch = std::get_if<Route::Fetch>(&route.kind)) {
    reach(fetch->records, fetches_);
    fetch->records->want(fetch->items);
  }
  is_stacked |= std::holds_alternative<Route::Group>(route.kind) ||
                std::holds_alternative<Route::Pack>(route.kind);
  for (Route& part : route.parts) announce(part, is_stacked);
}

void Reading::want_everything(Awaits awaits) {
  if (!awaits.maps && !awaits.files) return;
  const auto [count, is_endless] = dataset_.length();
  if (is_endless) {
    fail(Code::kInvalidArgument,
         "the dataset is endless, so its {} cannot be kept; materialize before you repeat",
         awaits.maps ? "map's results" : "files' records");
  }
  checked_mul(count, sizeof(Item) + sizeof(Value));
  // One at a time, since batches of unequal sizes share no route.
  for (uint64_t index = 0; index < count; ++index) {
    Route route = dataset_.route(Items(1, {.index = index}));
    announce(route, true);
  }
}

Trace Reading::finish() const {
  Trace trace;
  for (const Route& route : routes_) {
    if (mode_ == Mode::kEach) {
      trace_element(route, trace);
      continue;
    }
    Values values = gather(route, detail_for(mode_));
    for (Value& value : values) value = regroup(std::move(value), shape_);
    trace.emplace_back(std::move(values));
  }
  return trace;
}

Dataset Reading::whole() const { return sealed(pin(dataset_, true)); }

}  // namespace tensornest::dataset
