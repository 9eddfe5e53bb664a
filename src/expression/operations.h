#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "expression/field.h"
#include "expression/formula.h"
#include "lookup/keys.h"

// Each checks its paths and types, adds steps to the graph, and calculates nothing. Those that take
// a `name` add one field and keep the rest. docs/expressions.md says what each gives.
namespace tensornest::expression {

using Name = const std::string&;
using Query = const PathQuery&;

// move.cpp
Expression promote(const Expression& in, Query path, Name name);
Expression broadcast(const Expression& in, Query path, Name sibling, Name name);
Expression promote_and_broadcast(const Expression& in,
                                 std::span<const std::pair<std::string, PathQuery>> sources,
                                 Query parent);

// count.cpp
Expression size(const Expression& in, Query path, Name name);
Expression has(const Expression& in, Query path, Name name);
Expression index(const Expression& in, Query path, Name name, bool is_from_end);
Expression record_index(const Expression& in, Name name);

// filter.cpp
Expression filter(const Expression& in, Query path, const Formula& formula, Name name);
Expression filter_records(const Expression& in, const Formula& formula);
Expression filter_by_child(const Expression& in, Query path, Name child, Name name);
Expression filter_by_sibling(const Expression& in, Query path, Name sibling, Name name);

// slice.cpp
Expression slice(const Expression& in, Query path, Name name, int64_t begin, int64_t end);

// project.cpp
Expression reroot(const Expression& in, Query path);
Expression project(const Expression& in, std::span<const PathQuery> paths);
Expression limit_depth(const Expression& in, uint32_t depth);
// The objects of `parent`, with only the paths below it. One that ends in * keeps all descendants.
Field projection(const Place& parent, std::span<const PathQuery> paths);

// compute.cpp
Expression compute(const Expression& in, Name name, const Formula& formula);
Expression bucketize(const Expression& in, Query path, const Tensor& bounds, Name name);

// reduce.cpp. The order is part of the boundary with TypeScript.
enum class Reduction : uint8_t { kSum, kMean, kMin, kMax };
Expression reduce(const Expression& in, Query path, Reduction reduction, Name name);

// sort.cpp. A key that is a path lies below `path`, or else starts at the root.
Expression sort_by(const Expression& in, Query path, const std::variant<PathQuery, Formula>& key,
                   Name name, bool is_descending);

// group.cpp. The seed changes no result.
Expression group_by(const Expression& in, Query key, Name name, uint64_t hash_seed);

// lookup.cpp. The call gets a vector of keys, and answers with each leaf, the batch first.
struct TableForm {
  struct Leaf {
    Path path;  // in the nest of values
    DType dtype;
    Shape shape;
  };
  KeyType key_type;
  std::vector<Leaf> leaves;
};
Expression lookup(const Expression& in, Query path, const TableForm& table, Call call, Name name);

// map.cpp. The call gets the tensors of each path in turn, and answers in the same form:
//   values  the values
//   sparse  indices, values, dense shape
//   ragged  the number of splits as a scalar, the values, the splits; an answer has no number
struct Mapping {
  PathQuery parent;
  std::vector<PathQuery> paths;
  std::string name;
  DType dtype;
  std::optional<bool> repeated;  // by default, whether the first path goes through a list
  std::optional<Tensor> fill;    // as in to_ragged
  Call call;
  bool checks = true;
};
Expression map_values(const Expression& in, const Mapping& mapping);
Expression map_sparse(const Expression& in, const Mapping& mapping);
Expression map_ragged(const Expression& in, const Mapping& mapping);
// The call gets records and answers with as many.
Expression map_prensor(const Expression& in, Query parent, std::span<const PathQuery> paths,
                       const Schema& schema, Call call);

}  // namespace tensornest::expression
