#include "expression/fields/steps.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tensornest::expression {
namespace {

std::vector<Ref<Partition>> levels_between(size_t outer_depth, const Place& inner) {
  std::vector<Ref<Partition>> levels;
  for (const FieldPtr& field : std::span(inner.fields).subspan(outer_depth)) {
    levels.insert(levels.end(), field->levels.begin(), field->levels.end());
  }
  return levels;
}

Partition joined_levels(const Partition& outer, const Partition& inner) {
  return outer.then(inner);
}

Tensor stored_tensor(DType dtype, std::string_view sizes, std::string_view offsets,
                     std::string_view bytes) {
  Shape shape(sizes.size() / sizeof(uint32_t));
  std::ranges::copy(sizes, reinterpret_cast<char*>(shape.begin()));
  Tensor tensor(dtype, std::move(shape), is_text(dtype) ? bytes.size() : 0);
  std::ranges::copy(offsets, reinterpret_cast<char*>(tensor.mutable_offsets().data()));
  std::ranges::copy(bytes, tensor.mutable_bytes().data());
  return tensor;
}

template <class T>
std::string_view bytes_in(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

Picks picked_elements(const Partition& level, const Picks& picks, const Partition& taken) {
  if (picks.is_all() || level.is_identity()) return picks;
  return Picks(level.elements_of(picks.rows(), taken));
}

}  // namespace

Ref<Partition> then(Graph& graph, Ref<Partition> outer, Ref<Partition> inner) {
  const auto join = [&](Ref<Partition> first, Ref<Partition> second) {
    return graph.following(RowRule::kThen, graph.add(joined_levels, first, second));
  };
  // A step costs as much as its outer level has parents, so chains are joined from the outside.
  if (const std::vector<StepId> parts = graph.inputs_if_from(joined_levels, inner.id);
      !parts.empty()) {
    outer = join(outer, {parts[0]});
    inner = {parts[1]};
  }
  return join(outer, inner);
}

Ref<Partition> flatten(Graph& graph, Levels levels) {
  Ref<Partition> flat = levels[0];
  for (const Ref<Partition> level : levels.subspan(1)) flat = then(graph, flat, level);
  return flat;
}

Ref<Partition> flatten(Graph& graph, const Place& outer, const Place& inner) {
  return flatten(graph, levels_between(outer.fields.size(), inner));
}

Ref<Partition> each_parent(Graph& graph, Ref<Partition> level) {
  const auto identity = [](const Partition& inner) {
    return Partition::identity(inner.parent_count());
  };
  return graph.following(RowRule::kEachParent, graph.add_free(identity, level));
}

Ref<Partition> each_element(Graph& graph, Ref<Partition> level) {
  const auto identity = [](const Partition& outer) { return Partition::identity(outer.size()); };
  return graph.following(RowRule::kEachElement, graph.add_free(identity, level));
}

Ref<Picks> owners(Graph& graph, Ref<Partition> level) {
  return graph.following(RowRule::kOwners, graph.add(Picks::owners_of, level));
}

Ref<Partition> pick(Graph& graph, Ref<Partition> level, Ref<Picks> picks) {
  const auto take = [](const Partition& partition, const Picks& parents) {
    return parents.take(partition);
  };
  return graph.following(RowRule::kPickedLevel, graph.add(take, level, picks));
}

Ref<Tensor> pick(Graph& graph, Ref<Tensor> values, Ref<Picks> picks) {
  const auto take = [](const Tensor& tensor, const Picks& rows) { return rows.take(tensor); };
  return graph.following(RowRule::kValuesOfLast, graph.add(take, values, picks));
}

Field pick(Graph& graph, Field field, size_t level, Ref<Picks> picks) {
  for (Ref<Partition>& partition : std::span(field.levels).subspan(level)) {
    const Ref<Partition> taken = pick(graph, partition, picks);
    picks = graph.following(RowRule::kOwners, graph.add(picked_elements, partition, picks, taken));
    partition = taken;
  }
  if (field.values) field.values = pick(graph, *field.values, picks);
  field.children.pick(graph, picks);
  return field;
}

Field keep_elements(Graph& graph, const Field& field, size_t level, Ref<Partition> kept) {
  Field fewer = pick(graph, field, level + 1, owners(graph, kept));
  fewer.levels[level] = then(graph, field.levels[level], kept);
  return fewer;
}

Expression pick(const Expression& expression, Ref<Picks> picks, Ref<Partition> records) {
  Graph& graph = *expression.graph;
  Field root = pick(graph, expression.root, 1, picks);
  root.levels = {each_element(graph, records)};
  return {&graph, std::move(root), pick(graph, expression.record_numbers, picks)};
}

void narrow_stream(Graph& graph, Ref<Partition> kept) {
  std::optional<Ref<Partition>>& earlier = graph.stream().kept;
  earlier = earlier ? then(graph, *earlier, pick(graph, kept, owners(graph, *earlier))) : kept;
}

Ref<Trail> trail_of(Graph& graph, Levels levels) {
  Ref<Trail> trail = graph.add_free([] { return Trail(); });
  const auto extend = [](Trail longer, const Partition& level) {
    longer.levels.push_back(level);
    return longer;
  };
  for (const Ref<Partition> level : levels) {
    trail = graph.following(RowRule::kTrail, graph.add_free(extend, trail, level));
  }
  return trail;
}

Ref<Trail> trail_of(Graph& graph, const Place& place, Levels below) {
  std::vector<Ref<Partition>> levels = levels_between(0, place);
  levels.insert(levels.end(), below.begin(), below.end());
  return trail_of(graph, levels);
}

Ref<Partition> matched(Graph& graph, Ref<Partition> level, Ref<Partition> other, Ref<Trail> trail,
                       const std::string& name, const std::string& other_name) {
  if (level == other) return level;
  const auto check = [](const Partition& a, const Partition& b, const Trail& way,
                        std::string_view a_name, std::string_view b_name) {
    if (const std::optional<uint32_t> parent = a.first_difference(b)) {
      way.refuse(*parent,
                 interpolate("{} has {} and {} has {}", a_name, a.length(*parent), b_name,
                             b.length(*parent)),
                 ", so their elements do not pair up");
    }
    return a;
  };
  return graph.add(check, level, other, trail, Note{name}, Note{other_name});
}

Ref<Partition> paired(Graph& graph, const Place& a, const Place& b, size_t count) {
  std::vector<Ref<Partition>> checked;
  checked.reserve(count);
  for (size_t i = 0; i < count; ++i) {
    // A level is compared only once those before it have passed, which the trail ensures.
    checked.push_back(matched(graph, a.field().levels[i], b.field().levels[i],
                              trail_of(graph, a.parent(), checked), a.name(), b.name()));
  }
  Ref<Partition> all = checked[0];
  for (const Ref<Partition> level : Levels(checked).subspan(1)) all = after(graph, all, level);
  return all;
}

Ref<Partition> after(Graph& graph, Ref<Partition> check, Ref<Partition> value) {
  return graph.add_free([](const Partition&, const Partition& result) { return result; }, check,
                        value);
}

Ref<Partition> rows_of(Graph& graph, Ref<Partitioned> column) {
  const auto rows = [](const Partitioned& both) { return both.rows; };
  return graph.following(RowRule::kPart, graph.add_free(rows, column));
}

Ref<Tensor> values_of(Graph& graph, Ref<Partitioned> column) {
  const auto values = [](const Partitioned& both) { return both.values; };
  return graph.following(RowRule::kPart, graph.add_free(values, column));
}

Ref<Partitioned> column_of(Graph& graph, const Field& leaf) {
  const auto join = [](const Partition& rows, const Tensor& values) {
    return Partitioned{rows, values};
  };
  return graph.add_free(join, leaf.present(), *leaf.values);
}

Ref<Partition> where_true(Graph& graph, Ref<Partition> present, Ref<Tensor> bools) {
  const auto from_mask = [](const Tensor& mask) { return Partition::from_mask(mask.bytes()); };
  return then(graph, present, graph.add(from_mask, bools));
}

Ref<Partition> where_filled(Graph& graph, Ref<Partition> level, bool is_wanted) {
  const auto find = [](const Partition& lists, bool wanted) {
    return Partition::from_mask(filled_mask(lists, wanted).bytes());
  };
  return graph.add(find, level, is_wanted);
}

Ref<Tensor> constant(Graph& graph, const Tensor& tensor) {
  return graph.add_free(stored_tensor, tensor.dtype(), bytes_in<uint32_t>(tensor.shape()),
                        bytes_in(tensor.offsets()), bytes_in(tensor.bytes()));
}

Ref<Tensor> tensor_at(Graph& graph, Ref<Tensors> tensors, size_t index) {
  return graph.add_free([](const Tensors& all, size_t at) { return all.at(at); }, tensors, index);
}

Ref<Tensor> numbering(Graph& graph, Ref<Partition> level) {
  const auto count_up = [](const Partition& partition) {
    Tensor numbers(DType::kInt64, {partition.size()});
    const std::span<int64_t> values = numbers.mutable_values<int64_t>();
    std::iota(values.begin(), values.end(), 0);
    return numbers;
  };
  return graph.add(count_up, level);
}

}  // namespace tensornest::expression
