#include <algorithm>

#include "expression/operations.h"
#include "expression/steps.h"
#include "tensor/compare.h"

namespace tensornest::expression {
namespace {

size_t axis_count(const Place& place) {
  size_t count = 0;
  for (const Field* field : place.fields) count += field->list_depth();
  return count;
}

// The fields of a formula that lie in the most lists.
std::vector<Place> deepest_fields(const Formula& formula, const Expression& in, size_t axes) {
  std::vector<Place> places;
  for (const Term& term : formula) {
    if (term.kind != Term::Kind::kField) continue;
    Place place = find_field(in, term.path);
    if (axis_count(place) == axes) places.push_back(std::move(place));
  }
  return places;
}

// The deepest of their parents or, where those lie on different branches, the fork.
Place home_of(std::span<const Place> leaves) {
  const auto steps = [](const Place& place) { return place.path.size(); };
  const Place deepest = std::ranges::max_element(leaves, {}, steps)->parent();
  size_t depth = deepest.path.size();
  for (const Place& leaf : leaves) {
    const size_t shared = shared_steps(leaf.path, deepest.path);
    if (shared + 1 < leaf.path.size()) depth = std::min(depth, shared);
  }
  return deepest.ancestor(depth);
}

}  // namespace

Expression compute(const Expression& in, Name name, const Formula& formula) {
  Graph& graph = *in.graph;
  const Operand result = evaluate(formula, in);
  std::vector<Place> leaves = deepest_fields(formula, in, result.axes.size());
  if (!result.axes.empty() && result.axes.back().is_of_leaf) {
    const Place& first = leaves.front();
    Field field = for_each_element(graph, result, first);
    field.levels.insert(field.levels.begin(), first.field().levels.begin(),
                        first.field().levels.end() - 1);
    return with_field(in, first.parent(), name, std::move(field));
  }
  std::erase_if(leaves, [](const Place& leaf) { return leaf.field().repeated(); });
  const Place home = leaves.empty() ? root_of(in) : home_of(leaves);
  return with_field(in, home, name, for_each_object(graph, result, home));
}

Expression bucketize(const Expression& in, Query path, const Tensor& bounds, Name name) {
  const Place place = find_field(in, path);
  const Field& numbers = place.as_numbers();
  check_bounds(bounds);
  const Ref<Tensor> buckets = in.graph->add("bucketize", tensornest::bucketize, *numbers.values,
                                            constant(*in.graph, bounds));
  return with_field(in, place.parent(), name, Field::leaf(numbers.levels, buckets, DType::kInt64));
}

}  // namespace tensornest::expression
