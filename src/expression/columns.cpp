#include "expression/columns.h"

#include <utility>

#include "expression/steps.h"

namespace tensornest::expression {
namespace {

// All of a FieldSchema but its name and its fields.
struct Form {
  Column::Kind kind;
  size_t list_depth;
  std::optional<DType> dtype;

  static Form of(const FieldSchema& field) {
    const auto kind = field.has_fields ? Column::Kind::kObject : Column::Kind::kUnknown;
    return {field.dtype ? Column::Kind::kLeaf : kind, field.list_depth, field.dtype};
  }
  static Form of(const Column& column) {
    return {column.kind, column.lists.size(),
            column.values ? std::optional(column.values->dtype()) : std::nullopt};
  }

  std::string text() const {
    std::string text = kind == Column::Kind::kObject ? "object" : "unknown";
    if (dtype) text = to_text(*dtype);
    for (size_t i = 0; i < list_depth; ++i) text += "[]";
    return text;
  }
  bool operator==(const Form&) const = default;
};

// A column that never held anything fits any form that has its lists. Objects made this way stay
// kUnknown, which tells their fields that they are empty too.
Column empty_as(Column empty, const Form& form) {
  while (empty.lists.size() < form.list_depth) {
    empty.lists.push_back(std::exchange(empty.present, Partition()));
  }
  if (form.dtype) empty.values = Tensor::zeros(*form.dtype, {0});
  return empty;
}

ColumnPtr conforming_child(const ColumnPtr& objects, const Path& path, const Form& form,
                           const std::string& what) {
  if (objects->kind == Column::Kind::kUnknown) return std::make_shared<Column>(empty_as({}, form));
  ColumnPtr column = objects->fields.share(path.back());
  if (column == nullptr) {
    fail(Code::kInvalidArgument, "{} has no field {}; read it with the schema, which adds it", what,
         path_to_text(path));
  }
  const Form found = Form::of(*column);
  if (found == form) return column;
  if (found.kind == Column::Kind::kUnknown && found.list_depth <= form.list_depth) {
    return std::make_shared<Column>(empty_as(*column, form));
  }
  fail(Code::kInvalidArgument, "{} is {} in {}, but {} in the schema", path_to_text(path),
       found.text(), what, form.text());
}

struct Importer {
  Graph& graph;
  uint32_t handler;
  const std::string& what;
  Path path;

  Field field_of(Ref<ColumnPtr> column, const FieldSchema& schema) {
    const Form form = Form::of(schema);
    Field field{.kind = form.kind, .time_unit = schema.time_unit};
    for (size_t level = 0; level <= form.list_depth; ++level) {
      const auto partition = [level](const ColumnPtr& from) {
        return level < from->lists.size() ? from->lists[level] : from->present;
      };
      field.levels.push_back(graph.add_free(interpolate("level {}", level), partition, column));
    }
    if (form.dtype) {
      field.dtype = *form.dtype;
      field.values =
          graph.add_free("values", [](const ColumnPtr& from) { return *from->values; }, column);
    }
    if (schema.is_json) {
      field.json_reason =
          graph.add_free("reason", [](const ColumnPtr& from) { return from->json_reason; }, column);
    }
    add_children(field, column, schema.fields);
    return field;
  }

  void add_children(Field& field, Ref<ColumnPtr> objects, const Schema& schema) {
    for (const FieldSchema& child : schema) {
      path.push_back(child.name);
      const Form form = Form::of(child);
      const auto conform = [way = path, form, name = what](const ColumnPtr& from) {
        return conforming_child(from, way, form, name);
      };
      const Ref<ColumnPtr> column =
          graph.add_free(interpolate("child {} {}", form.text(), child.name), conform, objects);
      graph.note_import({column.id, handler, path, child.has_fields});
      field.add(child.name, field_of(column, child));
      path.pop_back();
    }
  }
};

Ref<ColumnPtr> export_field(Graph& graph, const Field& field) {
  std::vector<StepId> inputs;
  inputs.reserve(field.levels.size());
  for (const Ref<Partition> level : field.levels) inputs.push_back(level.id);
  if (field.values) inputs.push_back(field.values->id);
  if (field.json_reason) inputs.push_back(field.json_reason->id);
  std::string key = interpolate("column {} {}", static_cast<int>(field.kind), field.time_unit);
  std::vector<std::string> names;
  for (const auto& [name, child] : field.children) {
    inputs.push_back(export_field(graph, *child).id);
    key += interpolate(" {}:{}", name.size(), name);
    names.push_back(name);
  }
  const auto assemble = [kind = field.kind, time_unit = field.time_unit,
                         names = std::move(names)](Graph::Inputs parts) {
    Column column{.kind = kind, .time_unit = time_unit};
    std::vector<Fields::Entry> entries;
    entries.reserve(names.size());
    for (size_t level_count = 0; const Value* part : parts) {
      if (const auto* level = std::get_if<Partition>(part)) {
        if (level_count++ > 0) column.lists.push_back(std::move(column.present));
        column.present = *level;
      }
      if (const auto* values = std::get_if<Tensor>(part)) column.values = *values;
      if (const auto* reason = std::get_if<std::string>(part)) column.json_reason = *reason;
      if (const auto* child = std::get_if<ColumnPtr>(part)) {
        entries.push_back({names[entries.size()], *child});
      }
    }
    column.fields = Fields(std::move(entries));
    return ColumnPtr(std::make_shared<Column>(std::move(column)));
  };
  return graph.add_many<ColumnPtr>(key, std::move(inputs), assemble);
}

}  // namespace

Expression source(Graph& graph, const Schema& schema, Call call) {
  Field root =
      import_objects(graph, graph.add_call<ColumnPtr>(call), schema, call.handler, "the source");
  const Ref<Tensor> record_numbers = numbering(graph, root.present());
  return {&graph, std::move(root), record_numbers};
}

Field import_objects(Graph& graph, Ref<ColumnPtr> objects, const Schema& schema, uint32_t handler,
                     const std::string& what) {
  Importer importer{graph, handler, what};
  Field field = importer.field_of(objects, {.has_fields = true});
  importer.add_children(field, objects, schema);
  return field;
}

Ref<ColumnPtr> export_objects(Graph& graph, const Field& objects) {
  Field records = objects;
  records.levels = {each_element(graph, objects.present())};
  return export_field(graph, records);
}

}  // namespace tensornest::expression
