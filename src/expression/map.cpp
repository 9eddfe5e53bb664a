#include <algorithm>

#include "expression/columns.h"
#include "expression/operations.h"
#include "expression/steps.h"
#include "prensor/index_tensors.h"
#include "prensor/ragged.h"
#include "prensor/sparse.h"
#include "tensor/take.h"

namespace tensornest::expression {
namespace {

// A Mapping's paths, found.
struct MappedFields {
  Place parent;
  std::vector<Place> leaves;
  bool repeated;

  MappedFields(const Expression& in, const Mapping& mapping)
      : parent(root_of(in).below(mapping.parent)) {
    parent.as_objects();
    if (mapping.paths.empty()) fail(Code::kInvalidArgument, "paths is empty; name at least one");
    for (Query path : mapping.paths) leaves.emplace_back(parent.below(path)).as_leaf();
    repeated = mapping.repeated.value_or(std::ranges::any_of(
        std::span(leaves[0].fields).subspan(parent.fields.size()), &Field::repeated));
  }
};

// The tensors that `convert` makes of each leaf, with the parent's objects as the records.
template <class Convert>
Ref<Tensors> converted(Graph& graph, const MappedFields& fields, const std::string& key,
                       const Convert& convert) {
  Ref<Tensors> all = graph.add_free("no tensors", [] { return Tensors(); });
  for (const Place& leaf : fields.leaves) {
    const Path path(leaf.path.begin() + std::ssize(fields.parent.path), leaf.path.end());
    const auto append = [=, name = leaf.name()](Tensors tensors, const ColumnPtr& records) {
      Leaf column = leaf_at(as_prensor(*records), path, std::nullopt);
      column.name = name;
      convert(column, tensors);
      return tensors;
    };
    const PathQuery query{path};
    all =
        graph.add(key, append, all, export_objects(graph, projection(fields.parent, {&query, 1})));
  }
  return all;
}

void check_values(const Tensor& values, DType dtype, size_t count) {
  if (values.dtype() != dtype) {
    fail(Code::kInvalidArgument, "the result is {}, but dtype says {}", values.dtype(), dtype);
  }
  expect_vector(values, count, "the result");
}

void check_rows(int64_t count, uint32_t expected) {
  if (count != expected) {
    fail(Code::kInvalidArgument, "the result has {} rows, but the arguments have {}", count,
         expected);
  }
}

ColumnPtr leaf_column(Partition owners, Tensor values) {
  return std::make_shared<Column>(Column{
      .kind = Column::Kind::kLeaf, .present = std::move(owners), .values = std::move(values)});
}

// What is wrong with an entry of a sparse result, given the last good one before it.
std::string flaw_of(std::span<const int64_t> entry, std::span<const int64_t> before,
                    uint32_t row_count, bool repeated) {
  if (entry.empty() || entry[0] < 0 || entry[0] >= row_count) {
    return interpolate("is outside the {} rows", row_count);
  }
  if (before.empty() || entry[0] > before[0]) return "";
  if (entry[0] == before[0] && !repeated)
    return "is a second value in its row, but repeated is false";
  return std::ranges::lexicographical_compare(before, entry) ? "" : "is out of order";
}

// Without checks, the entries that would break the column are left out.
ColumnPtr from_sparse(const Tensors& parts, uint32_t row_count, DType dtype, bool repeated,
                      bool checks) {
  const Tensor& indices = parts[0];
  if (indices.shape().size() != 2) {
    fail(Code::kInvalidArgument, "the result's indices have shape {}", to_text(indices.shape()));
  }
  const size_t count = indices.shape()[0];
  const size_t rank = indices.shape()[1];
  check_values(parts[1], dtype, count);
  if (checks) {
    if (rank != (repeated ? 2 : 1)) {
      fail(Code::kInvalidArgument, "the result has rank {}, but repeated is {}, which needs {}",
           rank, repeated ? "true" : "false", repeated ? 2 : 1);
    }
    expect_vector(parts[2], rank, "the result's denseShape");
    check_rows(parts[2].values<int64_t>()[0], row_count);
  }
  Buffer<uint32_t> rows;
  Buffer<uint32_t> kept;
  std::span<const int64_t> before;
  for (size_t i = 0; i < count; ++i) {
    const std::span<const int64_t> entry = indices.values<int64_t>().subspan(i * rank, rank);
    if (const std::string flaw = flaw_of(entry, before, row_count, repeated); !flaw.empty()) {
      if (!checks) continue;
      fail(Code::kInvalidArgument, "the result's indices[{}], in row {}, {}", i, entry[0], flaw);
    }
    rows.push_back(entry[0]);
    kept.push_back(i);
    before = entry;
  }
  return leaf_column(Partition::from_parents(rows, row_count),
                     kept.size() == count ? parts[1] : take_rows(parts[1], kept));
}

// Without checks, an optional field takes the first value of a longer row.
ColumnPtr from_ragged(const Tensors& parts, uint32_t row_count, DType dtype, bool repeated,
                      bool checks) {
  if (parts.size() > 2) {
    fail(Code::kInvalidArgument, "the result has {} ragged levels, expected 1", parts.size() - 1);
  }
  Partition lists = Partition::identity(row_count);
  if (parts.size() == 2) {
    check_rows(std::ssize(parts[1].values<int64_t>()) - 1, row_count);
    lists = partition_from_splits(parts[1], row_count, "the result's rowSplits");
  }
  check_values(parts[0], dtype, lists.size());
  if (repeated) return leaf_column(lists, parts[0]);

  Buffer<uint32_t> rows;
  Buffer<uint32_t> firsts;
  for (uint32_t row = 0; row < row_count; ++row) {
    if (lists.length(row) == 0) continue;
    if (checks && lists.length(row) > 1) {
      fail(Code::kInvalidArgument, "the result has {} values in row {}, but repeated is false",
           lists.length(row), row);
    }
    rows.push_back(row);
    firsts.push_back(lists.start(row));
  }
  return leaf_column(Partition::from_present(rows, row_count), take_rows(parts[0], firsts));
}

Expression with_answer(const Expression& in, const Mapping& mapping, const MappedFields& fields,
                       Ref<Tensors> argument, decltype(&from_sparse) read) {
  Graph& graph = *in.graph;
  const auto read_column = [read, dtype = mapping.dtype, repeated = fields.repeated,
                            checks = mapping.checks](const Tensors& parts,
                                                     const Partition& parent) {
    return read(parts, parent.size(), dtype, repeated, checks);
  };
  const Ref<ColumnPtr> column =
      graph.add(interpolate("answer {} {}", mapping.dtype, int{fields.repeated}), read_column,
                graph.add_call<Tensors>(mapping.call, argument), fields.parent.field().present());
  Field field =
      Field::leaf({graph.add_free(
                      "owners of", [](const ColumnPtr& leaf) { return leaf->present; }, column)},
                  graph.add_free(
                      "values", [](const ColumnPtr& leaf) { return *leaf->values; }, column),
                  mapping.dtype);
  if (fields.repeated) field.levels.push_back(each_element(graph, field.levels[0]));
  return with_field(in, fields.parent, mapping.name, std::move(field));
}

}  // namespace

Expression map_values(const Expression& in, const Mapping& mapping) {
  Graph& graph = *in.graph;
  const MappedFields fields(in, mapping);
  const Place& first = fields.leaves[0];
  if (fields.repeated != first.field().repeated() && mapping.repeated) {
    fail(Code::kInvalidArgument, "repeated is {}, but the result has the form of {}, which is {}",
         fields.repeated ? "true" : "false", first.name(), fields.repeated ? "no list" : "a list");
  }
  Ref<Tensors> argument = graph.add_free("no tensors", [] { return Tensors(); });
  const auto append = [](Tensors tensors, const Tensor& values, const Partition& /*check*/) {
    tensors.push_back(values);
    return tensors;
  };
  for (const Place& leaf : fields.leaves) {
    if (leaf.parent().path != fields.parent.path) {
      fail(Code::kInvalidArgument, "{} is not a field of {}; give {} as parent", leaf.name(),
           fields.parent.name(), leaf.parent().name());
    }
    if (leaf.field().list_depth() != first.field().list_depth()) {
      fail(Code::kInvalidArgument, "{} has lists {} deep and {} has them {} deep", first.name(),
           first.field().list_depth(), leaf.name(), leaf.field().list_depth());
    }
    const Ref<Partition> check = mapping.checks
                                     ? paired(graph, first, leaf, first.field().levels.size())
                                     : first.field().present();
    argument = graph.add_free("append values", append, argument, *leaf.field().values, check);
  }
  const auto read = [dtype = mapping.dtype](const Tensors& parts, const Partition& present) {
    check_values(parts[0], dtype, present.size());
    return parts[0];
  };
  const Ref<Tensor> values =
      graph.add(interpolate("answer values {}", mapping.dtype), read,
                graph.add_call<Tensors>(mapping.call, argument), first.field().present());
  return with_field(in, fields.parent, mapping.name,
                    Field::leaf(first.field().levels, values, mapping.dtype));
}

Expression map_sparse(const Expression& in, const Mapping& mapping) {
  const MappedFields fields(in, mapping);
  const auto convert = [](const Leaf& leaf, Tensors& tensors) {
    const Sparse sparse = to_sparse(leaf, std::nullopt);
    tensors.insert(tensors.end(), {sparse.indices, sparse.values, sparse.dense_shape});
  };
  return with_answer(in, mapping, fields, converted(*in.graph, fields, "sparse", convert),
                     from_sparse);
}

Expression map_ragged(const Expression& in, const Mapping& mapping) {
  const MappedFields fields(in, mapping);
  for (const Place& leaf : fields.leaves) {
    in_place(leaf.name(), [&] { fill_as(mapping.fill, leaf.field().dtype); });
  }
  const auto convert = [fill = mapping.fill](const Leaf& leaf, Tensors& tensors) {
    const Ragged ragged = to_ragged(leaf, std::nullopt, fill);
    tensors.push_back(Tensor::scalar(DType::kUint32, checked_size(ragged.row_splits.size())));
    tensors.push_back(ragged.values);
    tensors.insert(tensors.end(), ragged.row_splits.begin(), ragged.row_splits.end());
  };
  const std::string key = "ragged " + (mapping.fill ? key_of(*mapping.fill) : "");
  return with_answer(in, mapping, fields, converted(*in.graph, fields, key, convert), from_ragged);
}

Expression map_prensor(const Expression& in, Query parent, std::span<const PathQuery> paths,
                       const Schema& schema, Call call) {
  Graph& graph = *in.graph;
  const Place place = root_of(in).below(parent);
  const auto check_size = [](const ColumnPtr& records, const Partition& objects) {
    if (records->present.size() != objects.size()) {
      fail(Code::kInvalidArgument, "the result has {} records, but the argument has {}",
           records->present.size(), objects.size());
    }
    return records;
  };
  const Ref<ColumnPtr> answer =
      graph.add_call<ColumnPtr>(call, export_objects(graph, projection(place, paths)));
  const Field added =
      import_objects(graph, graph.add("as many", check_size, answer, place.field().present()),
                     schema, call.handler, "the result");
  Expression out = in;
  for (const auto& [name, field] : added.children) {
    out = with_field(out, root_of(out).below({place.path}), name, *field);
  }
  return out;
}

}  // namespace tensornest::expression
