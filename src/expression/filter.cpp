#include <algorithm>

#include "expression/operations.h"
#include "expression/steps.h"

namespace tensornest::expression {
namespace {

void expect_bools(DType dtype, const std::string& name) {
  if (dtype != DType::kBool) {
    fail(Code::kInvalidArgument, "a filter needs bools, but {} is {}", name, dtype);
  }
}

// Each parent of `present` owns one element if it has a value that is true.
Ref<Partition> where_true(Graph& graph, Ref<Partition> present, Ref<Tensor> values) {
  const auto from_mask = [](const Tensor& mask) { return Partition::from_mask(mask.bytes()); };
  return then(graph, present, graph.add("true", from_mask, values));
}

// The verdict of `formula` on each innermost element of a place.
Ref<Partition> kept_by(const Formula& formula, const Place& place, const Expression& in) {
  const Operand verdict = evaluate(formula, in);
  expect_bools(verdict.dtype, verdict.name);
  const Field verdicts = for_each_element(*in.graph, verdict, place);
  return where_true(*in.graph, verdicts.present(), *verdicts.values);
}

Expression with_kept(const Expression& in, const Place& place, size_t level, Ref<Partition> kept,
                     Name name) {
  Graph& graph = *in.graph;
  Field field = pick(graph, place.field(), level + 1, owners(graph, kept));
  field.levels[level] = then(graph, field.levels[level], kept);
  return with_field(in, place.parent(), name, std::move(field));
}

// The level whose elements are those of the innermost lists, or else the values that are present.
size_t innermost_level(const Field& field) { return std::max<size_t>(field.list_depth(), 1) - 1; }

}  // namespace

Expression filter(const Expression& in, Query path, const Formula& formula, Name name) {
  const Place place = root_of(in).below(path);
  if (place.path.empty()) {
    fail(Code::kInvalidArgument, "the path is empty; filterRecords filters the records themselves");
  }
  return with_kept(in, place, innermost_level(place.field()), kept_by(formula, place, in), name);
}

Expression filter_records(const Expression& in, const Formula& formula) {
  const Ref<Partition> kept = kept_by(formula, root_of(in), in);
  return pick(in, owners(*in.graph, kept), kept);
}

Expression filter_by_child(const Expression& in, Query path, Name child, Name name) {
  const Place mask = find_field(in, path).child(child);
  if (mask.as_leaf().repeated()) {
    fail(Code::kInvalidArgument, "{} is a list, but a filter needs one bool for each element",
         mask.name());
  }
  return filter(in, path, {{.kind = Term::Kind::kField, .path = {mask.path}}}, name);
}

Expression filter_by_sibling(const Expression& in, Query path, Name sibling, Name name) {
  Graph& graph = *in.graph;
  const Place place = find_field(in, path);
  const Place mask = place.parent().child(sibling);
  const Field& bools = mask.as_leaf();
  expect_bools(bools.dtype, mask.name());
  const size_t level = innermost_level(bools);
  if (level > innermost_level(place.field())) {
    fail(Code::kInvalidArgument, "{} has lists {} deep, but {} only {}", mask.name(),
         bools.list_depth(), place.name(), place.field().list_depth());
  }
  const Ref<Partition> present =
      bools.repeated() ? bools.present() : each_element(graph, bools.present());
  const Ref<Partition> kept = where_true(graph, present, *bools.values);
  return with_kept(in, place, level, after(graph, paired(graph, place, mask, level + 1), kept),
                   name);
}

}  // namespace tensornest::expression
