#include <algorithm>

#include "expression/operations.h"
#include "expression/steps.h"
#include "lookup/key_map.h"
#include "tensor/compare.h"

namespace tensornest::expression {
namespace {

// The group of each record, numbered in order of first appearance. Those without a key are a group.
Picks number_groups(const Partition& present, const Tensor& values, uint64_t hash_seed) {
  const Tensor keys =
      is_text(values.dtype()) ? values.reinterpreted(DType::kString) : order_keys(values);
  KeyMap map({keys.dtype()}, 0, hash_seed);
  Buffer<uint32_t> rows = map.claim({map.type(), keys});
  if (present.size() == present.parent_count()) return Picks(std::move(rows));

  uint32_t keyless = 0;  // its number is that of the groups before it
  for (uint32_t i = 0; present.length(i) > 0; ++i) keyless = std::max(keyless, rows[i] + 1);
  Buffer<uint32_t> groups(present.parent_count(), keyless);
  const uint32_t* row = rows.data();
  for (const uint32_t record : present.parents()) {
    groups[record] = *row + (*row >= keyless ? 1 : 0);
    ++row;
  }
  return Picks(std::move(groups));
}

Partition group_sizes(const Picks& groups) {
  const std::span<const uint32_t> rows = groups.rows();
  Buffer<uint32_t> offsets(rows.empty() ? 1 : size_t{2} + std::ranges::max(rows), 0);
  for (const uint32_t group : rows) ++offsets[group + 1];
  for (size_t i = 1; i < offsets.size(); ++i) offsets[i] += offsets[i - 1];
  return Partition::from_offsets(std::move(offsets));
}

Picks grouped_records(const Picks& groups, const Partition& lists) {
  Buffer<uint32_t> next(lists.parent_count());
  for (uint32_t group = 0; group < next.size(); ++group) next[group] = lists.start(group);
  Buffer<uint32_t> records(lists.size());
  uint32_t record = 0;
  for (const uint32_t group : groups.rows()) records[next[group]++] = record++;
  return Picks(std::move(records));
}

Picks first_records(const Picks& records, const Partition& lists) {
  Buffer<uint32_t> firsts(lists.parent_count());
  for (uint32_t i = 0; i < firsts.size(); ++i) firsts[i] = records.rows()[lists.start(i)];
  return Picks(std::move(firsts));
}

}  // namespace

Expression group_by(const Expression& in, Query key, Name name, uint64_t hash_seed) {
  Graph& graph = *in.graph;
  const Place place = find_field(in, key);
  Field keys = for_each_object(graph, operand_at(graph, place), root_of(in));
  keys.json_reason = place.field().json_reason;
  keys.time_unit = place.field().time_unit;

  const auto number = [=](const Partition& present, const Tensor& values) {
    return number_groups(present, values, hash_seed);
  };
  const Ref<Picks> groups = graph.add("groups", number, keys.present(), *keys.values);
  const Ref<Partition> lists = graph.add("group sizes", group_sizes, groups);
  const Ref<Picks> records = graph.add("grouped", grouped_records, groups, lists);

  Field root{.kind = Column::Kind::kObject, .levels = {each_parent(graph, lists)}};
  root.add(place.path.back(),
           pick(graph, keys, 0, graph.add("firsts", first_records, records, lists)));
  Field rows = pick(graph, in.root, 1, records);
  rows.levels = {lists, each_element(graph, lists)};
  const Expression grouped{&graph, root, numbering(graph, root.present())};
  return with_field(grouped, root_of(grouped), name, std::move(rows));
}

}  // namespace tensornest::expression
