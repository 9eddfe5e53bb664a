#include <algorithm>

#include "expression/operations.h"
#include "expression/steps.h"

namespace tensornest::expression {
namespace {

// One leaf of a table's values, as a field with `levels`. Each of its axes adds a level of lists,
// and a key that is absent or null owns an empty one.
Field table_leaf(Graph& graph, std::vector<Ref<Partition>> levels, const TableForm::Leaf& form,
                 Ref<Tensor> batch) {
  for (const uint32_t length : form.shape) {
    const auto equal_lists = [=](const Partition& outer) {
      return Partition::equal_lists(outer.size(), length);
    };
    const Ref<Partition> lists =
        graph.add(interpolate("lists of {}", length), equal_lists, levels.back());
    levels.back() = then(graph, levels.back(), lists);
    levels.push_back(each_element(graph, lists));
  }
  const auto flat = [](const Tensor& values) {
    return values.reshaped({checked_size(values.size())});
  };
  return Field::leaf(std::move(levels), graph.add_free("flat", flat, batch), form.dtype);
}

// The leaves in [begin, end), whose paths share their first `depth` steps and are in order.
Field table_field(Graph& graph, const std::vector<Ref<Partition>>& levels, const TableForm& table,
                  Ref<Tensors> found, size_t begin, size_t end, size_t depth) {
  if (begin < end && table.leaves[begin].path.size() == depth) {
    return table_leaf(graph, levels, table.leaves[begin], tensor_at(graph, found, begin));
  }
  Field objects{.kind = Column::Kind::kObject, .levels = levels};
  while (begin < end) {
    Name name = table.leaves[begin].path[depth];
    size_t next = begin;
    while (next < end && table.leaves[next].path[depth] == name) ++next;
    objects.add(name, table_field(graph, {each_element(graph, levels.back())}, table, found, begin,
                                  next, depth + 1));
    begin = next;
  }
  return objects;
}

}  // namespace

Expression lookup(const Expression& in, Query path, const TableForm& table, Call call, Name name) {
  Graph& graph = *in.graph;
  const Place place = find_field(in, path);
  const Operand column = operand_at(graph, place);
  const KeyType& type = table.key_type;
  if (!type.shape.empty()) {
    fail(Code::kInvalidArgument,
         "the table's keys are vectors of shape {}, but a column has scalars", to_text(type.shape));
  }
  if (column.dtype != type.dtype && !(is_integer(column.dtype) && is_integer(type.dtype))) {
    fail(Code::kInvalidArgument, "{} is {}, but the table's keys are {}", column.name, column.dtype,
         type.dtype);
  }
  const Ref<Tensors> keys = graph.add_free(
      "keys", [](const Tensor& values) { return Tensors{values}; },
      cast(graph, column, type.dtype).values);
  return with_field(in, place.parent(), name,
                    table_field(graph, place.field().levels, table,
                                graph.add_call<Tensors>(call, keys), 0, table.leaves.size(), 0));
}

}  // namespace tensornest::expression
