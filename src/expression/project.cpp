#include <map>

#include "expression/operations.h"
#include "expression/steps.h"

namespace tensornest::expression {
namespace {

struct Kept {
  bool keeps_all = false;
  std::map<std::string, Kept> children;
};

Field keep_only(Field field, const Kept& kept) {
  if (kept.keeps_all) return field;
  for (const auto& [name, child] : std::exchange(field.children, {})) {
    const auto found = kept.children.find(name);
    if (found != kept.children.end()) field.add(name, keep_only(*child, found->second));
  }
  return field;
}

Field cut_below(Field field, uint32_t depth) {
  if (depth == 0) field.children.clear();
  for (Field::Child& child : field.children) {
    child.field = std::make_shared<Field>(cut_below(*child.field, depth - 1));
  }
  return field;
}

// What is before a last step of *, unless a field has that name.
std::optional<Place> before_wildcard(const Place& parent, Query path) {
  if (path.steps.empty() || path.steps.back() != "*") return std::nullopt;
  PathQuery prefix{.steps = {path.steps.begin(), path.steps.end() - 1}};
  if (path.root_name) {
    if (parent.field().find(*path.root_name) != nullptr) return std::nullopt;
    prefix.root_name = path.root_name->substr(0, path.root_name->rfind('.'));
  }
  Place place = parent.below(prefix);
  return place.field().find("*") == nullptr ? std::optional(std::move(place)) : std::nullopt;
}

}  // namespace

Field projection(const Place& parent, std::span<const PathQuery> paths) {
  Kept root;
  for (Query path : paths) {
    const std::optional<Place> whole = before_wildcard(parent, path);
    const Path steps = (whole ? *whole : parent.below(path)).path;
    Kept* kept = &root;
    for (Name step : std::span(steps).subspan(parent.path.size())) kept = &kept->children[step];
    kept->keeps_all |= whole.has_value();
  }
  return keep_only(parent.as_objects(), root);
}

Expression project(const Expression& in, std::span<const PathQuery> paths) {
  return {in.graph, projection(root_of(in), paths), in.record_numbers};
}

Expression limit_depth(const Expression& in, uint32_t depth) {
  return {in.graph, cut_below(in.root, depth), in.record_numbers};
}

Expression reroot(const Expression& in, Query path) {
  Graph& graph = *in.graph;
  const Place place = root_of(in).below(path);
  if (place.path.empty()) return in;
  Field root = place.as_objects();
  root.levels = {each_element(graph, root.present())};
  const Ref<Picks> records = owners(graph, flatten(graph, root_of(in), place));
  return {&graph, std::move(root), pick(graph, in.record_numbers, records)};
}

}  // namespace tensornest::expression
