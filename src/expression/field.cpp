#include "expression/field.h"

#include <algorithm>
#include <utility>

#include "base/limits.h"

namespace tensornest::expression {
namespace {

void list_paths(const Field& objects, Path& prefix, std::vector<std::string>& paths) {
  for (const auto& [name, field] : objects.children) {
    prefix.push_back(name);
    paths.push_back(path_to_text(prefix));
    list_paths(*field, prefix, paths);
    prefix.pop_back();
  }
}

// `depth` counts the records, and the lists and objects around this field.
void count_fields(const Field& field, size_t depth, size_t& count) {
  depth += field.list_depth() + (field.kind == Column::Kind::kObject ? 1 : 0);
  count += field.children.size();
  if (depth > kMaxNesting) {
    fail(Code::kResourceExhausted, "the result nests past the limit of {} levels", kMaxNesting);
  }
  if (count > kMaxFields) {
    fail(Code::kResourceExhausted, "the result has more than the limit of {} fields", kMaxFields);
  }
  for (const Field::Child& child : field.children) count_fields(*child.field, depth, count);
}

}  // namespace

const Field* Field::find(std::string_view name) const noexcept {
  const auto found = std::ranges::find(children, name, &Child::name);
  return found == children.end() ? nullptr : found->field.get();
}

void Field::add(std::string name, Field child) {
  children.push_back({std::move(name), std::make_shared<Field>(std::move(child))});
}

Place Place::ancestor(size_t depth) const {
  Place place = *this;
  place.path.resize(depth);
  place.fields.resize(depth + 1);
  return place;
}

Place Place::below(const PathQuery& query) const {
  const bool is_name = query.root_name && field().find(*query.root_name) != nullptr;
  const Path steps = is_name ? Path{*query.root_name} : query.steps;
  Place place = *this;
  place.path.insert(place.path.end(), steps.begin(), steps.end());
  for (const std::string& step : steps) {
    place.fields.push_back(place.field().find(step));
    if (place.fields.back() != nullptr) continue;
    Path prefix;
    std::vector<std::string> known;
    list_paths(*fields[0], prefix, known);
    fail_unknown_path(place.path, known);
  }
  return place;
}

Place Place::parent() const {
  if (path.empty()) fail(Code::kInvalidArgument, "the path is empty; it must name a field");
  return ancestor(path.size() - 1);
}

const Field& Place::as_objects() const {
  if (field().kind == Column::Kind::kLeaf) {
    fail(Code::kInvalidArgument, "{} holds {} values, not objects", name(), field().dtype);
  }
  if (field().kind == Column::Kind::kUnknown) as_leaf();
  return field();
}

const Field& Place::as_leaf() const {
  if (field().kind == Column::Kind::kObject) {
    fail(Code::kInvalidArgument, "{} holds objects, not values", name());
  }
  if (field().kind == Column::Kind::kUnknown) {
    fail(Code::kInvalidArgument,
         "{} is always empty, so its type is not known; declare it in schema", name());
  }
  return field();
}

const Field& Place::as_numbers() const {
  if (as_leaf().json_reason) {
    fail(Code::kInvalidArgument, "{} is JSON text, not numbers; the source's warnings say why",
         name());
  }
  if (is_text(field().dtype)) {
    fail(Code::kInvalidArgument, "{} is {}, not numbers", name(), field().dtype);
  }
  return field();
}

Place find_field(const Expression& expression, const PathQuery& query) {
  Place place = root_of(expression).below(query);
  place.parent();
  return place;
}

Expression with_field(const Expression& expression, const Place& parent, const std::string& name,
                      Field field) {
  if (parent.as_objects().find(name) != nullptr) {
    fail(Code::kInvalidArgument, "{} exists already; choose another name, or project it away first",
         parent.child(name).name());
  }
  Field changed = parent.field();
  changed.add(name, std::move(field));
  for (size_t depth = parent.path.size(); depth-- > 0;) {
    Field outer = *parent.fields[depth];
    std::ranges::find(outer.children, parent.path[depth], &Field::Child::name)->field =
        std::make_shared<Field>(std::move(changed));
    changed = std::move(outer);
  }
  Expression result{expression.graph, std::move(changed), expression.record_numbers};
  check_limits(result);
  return result;
}

void check_limits(const Expression& expression) {
  size_t count = 0;
  count_fields(expression.root, 0, count);
}

Schema schema_of(const Field& objects) {
  Schema schema;
  for (const auto& [name, field] : objects.children) {
    schema.push_back({.name = name,
                      .list_depth = checked_size(field->list_depth()),
                      .dtype = field->values ? std::optional(field->dtype) : std::nullopt,
                      .is_json = field->json_reason.has_value(),
                      .has_fields = field->kind == Column::Kind::kObject,
                      .time_unit = field->time_unit,
                      .fields = schema_of(*field)});
  }
  return schema;
}

}  // namespace tensornest::expression
