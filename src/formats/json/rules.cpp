#include "formats/json/rules.h"

namespace tensornest::json {
namespace {

Rule& select(Rule& records, const Path& path) {
  if (path.size() > kMaxNesting) {
    fail(Code::kResourceExhausted, "a path of {} steps is past the nesting limit of {} levels",
         path.size(), kMaxNesting);
  }
  Rule* rule = &records;
  for (const std::string& step : path) rule = &rule->fields[step];
  return *rule;
}

void keep_descendants(Rule& rule) {
  for (auto& [name, field] : rule.fields) {
    field.keeps_all_fields |= rule.keeps_all_fields;
    keep_descendants(field);
  }
}

void declare(Rule& parent, const Schema& schema) {
  for (const FieldSchema& field : schema) {
    if (!parent.keeps_all_fields && parent.find(field.name) == nullptr) continue;
    Rule& rule = parent.fields[field.name];
    rule.declared = &field;
    parent.declared_fields.push_back(&rule);
    rule.keeps_all_fields |= parent.keeps_all_fields;
    declare(rule, field.fields);
  }
}

}  // namespace

Rule Rule::for_records(const Options& options) {
  Rule records{.keeps_all_fields = !options.paths, .keeps_null_fields = options.keeps_null_fields};
  if (options.paths) {
    for (const PathQuery& path : *options.paths) {
      select(records, path.steps).keeps_all_fields = true;
      if (path.root_name) select(records, {*path.root_name}).keeps_all_fields = true;
    }
    if (options.outlines) {
      for (const Path& path : *options.outlines) select(records, path);
    }
    keep_descendants(records);
  }
  declare(records, options.schema);
  return records;
}

}  // namespace tensornest::json
