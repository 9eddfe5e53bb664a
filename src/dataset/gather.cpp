#include "dataset/gather.h"

#include <utility>

#include "dataset/computed.h"
#include "dataset/fetched.h"
#include "dataset/pack.h"

namespace tensornest::dataset {
namespace {

using Parts = std::span<const Route>;

Values gather_kind(const Route::Read& read, Parts /*parts*/, Detail detail) {
  return (*read.source)(read.items, detail);
}

Values gather_kind(const Route::Fetch& fetch, Parts /*parts*/, Detail detail) {
  return fetch.records->gather(fetch.items, detail);
}

Values gather_kind(const Route::Call& call, Parts /*parts*/, Detail detail) {
  return call.map->gather(call.items, detail);
}

Values gather_kind(const Route::Group& group, Parts parts, Detail detail) {
  Values values = gather(parts[0], detail);
  for (Value& value : values) {
    value = detail == Detail::kValues
                ? regroup(std::move(value), {group.count, group.size})
                : Padded{Tensor::vector<uint32_t>(DType::kUint32, Buffer(group.count, group.size))};
  }
  return values;
}

Values gather_kind(const Route::Zip& /*zip*/, Parts parts, Detail detail) {
  Values values;
  for (const Route& part : parts) {
    for (Value& value : gather(part, detail)) values.push_back(std::move(value));
  }
  return values;
}

Values gather_kind(const Route::Pack& pack, Parts parts, Detail detail) {
  std::vector<Values> rows;  // for each leaf, one for each part
  for (const Route& part : parts) {
    Values row = packed_row(*pack.packing, gather(part), gather(part, Detail::kCounts));
    rows.resize(row.size());
    for (size_t leaf = 0; leaf < row.size(); ++leaf) rows[leaf].push_back(std::move(row[leaf]));
  }
  Buffer<Pick> picks(pack.count);
  for (uint32_t row = 0; row < pack.count; ++row) picks[row] = {row, 0};
  Values values;
  for (const Values& leaf : rows) {
    values.push_back((detail == Detail::kValues ? stack_rows : stack_lengths)(leaf, picks));
  }
  return values;
}

Values gather_kind(const Route::Merge& merge, Parts parts, Detail detail) {
  if (parts.size() == 1) return gather(parts[0], detail);
  std::vector<Values> blocks;  // for each leaf, one for each part
  for (const Route& part : parts) {
    Values values = gather(part, detail);
    if (&part == parts.data()) blocks.resize(values.size());
    if (values.size() != blocks.size()) {
      fail(Code::kInvalidArgument, "elements of {} leaves do not stack with elements of {}",
           blocks.size(), values.size());
    }
    for (size_t leaf = 0; leaf < blocks.size(); ++leaf) {
      blocks[leaf].push_back(std::move(values[leaf]));
    }
  }
  Values values;
  for (const Values& leaf : blocks) values.push_back(stack_rows(leaf, merge.picks));
  return values;
}

}  // namespace

Values gather(const Route& route, Detail detail) {
  return std::visit([&](const auto& kind) { return gather_kind(kind, route.parts, detail); },
                    route.kind);
}

void trace_element(const Route& route, Trace& trace) {
  if (std::holds_alternative<Route::Read>(route.kind) ||
      std::holds_alternative<Route::Fetch>(route.kind) ||
      std::holds_alternative<Route::Pack>(route.kind)) {
    Values values = gather(route);
    for (Value& value : values) value = regroup(std::move(value), {});
    trace.emplace_back(std::move(values));
  } else if (std::holds_alternative<Route::Group>(route.kind)) {
    trace.emplace_back(gather(route.parts[0]));
  } else if (const auto* const call = std::get_if<Route::Call>(&route.kind)) {
    trace.emplace_back(call->map->slot_of(call->items[0]));
  } else {
    if (const auto* const merge = std::get_if<Route::Merge>(&route.kind)) {
      trace.emplace_back(merge->first_input);
    }
    for (const Route& part : route.parts) trace_element(part, trace);
  }
}

}  // namespace tensornest::dataset
