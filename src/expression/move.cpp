#include <algorithm>

#include "expression/operations.h"
#include "expression/steps.h"

namespace tensornest::expression {
namespace {

// The field at `source`, as a child of one of its ancestors. Only its first level changes.
Field promoted(Graph& graph, const Place& source, const Place& ancestor) {
  Field field = source.field();
  const Place parent = source.parent();
  if (parent.path == ancestor.path) return field;
  const bool crosses_list = std::ranges::any_of(
      std::span(parent.fields).subspan(ancestor.fields.size()), &Field::repeated);
  field.levels[0] = then(graph, flatten(graph, ancestor, parent), field.levels[0]);
  if (crosses_list && !field.repeated()) {
    field.levels.push_back(each_element(graph, field.levels[0]));
  }
  return field;
}

// A child of `ancestor`, as a child of `target`.
Field spread(Graph& graph, const Field& field, const Place& ancestor, const Place& target) {
  if (target.path == ancestor.path) return field;
  return pick(graph, field, 0, owners(graph, flatten(graph, ancestor, target)));
}

}  // namespace

Expression promote(const Expression& in, Query path, Name name) {
  const Place source = find_field(in, path);
  if (source.path.size() < 2) {
    fail(Code::kInvalidArgument, "{} is a field of the records, so it can go no higher",
         source.name());
  }
  const Place grandparent = source.parent().parent();
  return with_field(in, grandparent, name, promoted(*in.graph, source, grandparent));
}

Expression broadcast(const Expression& in, Query path, Name sibling, Name name) {
  const Place source = find_field(in, path);
  const Place target = source.parent().child(sibling);
  return with_field(in, target, name, spread(*in.graph, source.field(), source.parent(), target));
}

Expression promote_and_broadcast(const Expression& in,
                                 std::span<const std::pair<std::string, PathQuery>> sources,
                                 Query parent) {
  const Place target = root_of(in).below(parent);
  target.as_objects();
  Expression out = in;
  for (const auto& [name, path] : sources) {
    const Place source = find_field(in, path);
    const Place shared = source.ancestor(shared_steps(source.path, target.path));
    if (shared.path == source.path) {
      fail(Code::kInvalidArgument, "{} cannot be copied into {}, which is part of it",
           source.name(), target.name());
    }
    out = with_field(out, root_of(out).below({target.path}), name,
                     spread(*in.graph, promoted(*in.graph, source, shared), shared, target));
  }
  return out;
}

}  // namespace tensornest::expression
