#include "formats/json/assemble.h"

#include <algorithm>
#include <cstring>
#include <iterator>
#include <utility>

#include "base/text.h"
#include "base/thread_pool.h"
#include "formats/json/inference.h"
#include "formats/json/render.h"
#include "tensor/convert.h"

namespace tensornest::json {
namespace {

const Rule* rule_for(const Rule* parent, std::string_view name) {
  return parent == nullptr ? nullptr : parent->find(name);
}

bool holds_only_scalars(const MergedSlot& slot) {
  return !slot.has(Trait::kList) && !slot.has(Trait::kObject) && !slot.has(Trait::kBytes);
}

MergedSlot& elements_of(MergedSlot& slot) {
  if (!slot.elements) slot.elements = std::make_unique<MergedSlot>();
  return *slot.elements;
}

// Numbers lie in several lanes where some are integers past 2^53.
void interleave_numbers(MergedSlot& slot, uint32_t position_count, DType dtype, Column& column) {
  Buffer<uint32_t> positions;
  for (const auto& [trait, lane] : slot.lanes) {
    const size_t merged = positions.size();
    positions.append(lane.positions());
    std::ranges::inplace_merge(positions, positions.begin() + merged);
  }
  column.present = Partition::from_present(positions, position_count);
  positions = {};

  Tensor& values = column.values.emplace(dtype, Shape{column.present.size()});
  const size_t width = element_bytes(dtype);
  for (const auto& [trait, lane] : slot.lanes) {
    for (const auto& [first_position, piece] : lane.parts()) {
      const Tensor converted = convert(*piece.values, dtype);
      const char* source = converted.bytes().data();
      for (const uint32_t position : piece.positions.parents()) {
        const size_t index = column.present.start(first_position + position);
        std::memcpy(values.mutable_bytes().data() + (index * width), source, width);
        source += width;
      }
    }
  }
  slot.lanes.clear();
}

Column leaf_of(MergedSlot& slot, uint32_t position_count, DType dtype) {
  Column column{.kind = Column::Kind::kLeaf};
  if (slot.lanes.size() > 1) {
    interleave_numbers(slot, position_count, dtype, column);
    return column;
  }
  MergedLane none;
  MergedLane& lane = slot.lanes.empty() ? none : slot.lanes.begin()->second;
  column.present = lane.presence(position_count);
  column.values = lane.take_values(dtype);
  return column;
}

// Whether `dotted`, split at its dots, leads to a field below `slot`.
bool has_dotted_path(const MergedSlot& slot, std::string_view dotted) {
  if (slot.elements && has_dotted_path(*slot.elements, dotted)) return true;
  const size_t dot = dotted.find('.');
  const auto field = slot.fields.find(dotted.substr(0, dot));
  return field != slot.fields.end() &&
         (dot == std::string_view::npos || has_dotted_path(field->second, dotted.substr(dot + 1)));
}

// A path used as a schema's key would declare an empty field, which then hides the real one.
void check_not_a_path(const MergedSlot& slot, const Rule& rule, const std::string& name) {
  const size_t dot = name.find('.');
  if (dot == std::string::npos || slot.fields.contains(name)) return;
  const Rule* const outer = rule.find(name.substr(0, dot));
  if ((outer != nullptr && outer->declared != nullptr) || !has_dotted_path(slot, name)) return;
  fail(Code::kInvalidArgument,
       "schema has the key {}, but its keys are names and not paths; write { {}: { fields: { … } } "
       "}",
       quote(name), quote(name.substr(0, dot)));
}

class Assembler {
 public:
  Assembler(const Options& options, std::span<const std::string> input_names,
            std::vector<std::string>& warnings)
      : options_(options), input_names_(input_names), warnings_(warnings) {}

  // Declared fields come first, so that inputs read with one schema agree in order too.
  Fields fields_of(MergedSlot& slot, const Rule* rule, const Schema& declared) {
    for (const FieldSchema& field : declared) check_not_a_path(slot, *rule, field.name);
    std::vector<Member> members;
    members.reserve(std::max(declared.size(), slot.fields_with_values.size()));
    const auto add = [&](const std::string& name, MergedSlot& field, const Rule* field_rule) {
      members.push_back({&name, &field, field_rule});
      field.is_assembled = true;
    };
    if (rule != nullptr) {
      for (const Rule* field : rule->declared_fields) {
        add(field->declared->name, slot.fields[field->declared->name], field);
      }
    }
    for (auto* field : slot.fields_with_values) {
      if (!field->second.is_assembled)
        add(field->first, field->second, rule_for(rule, field->first));
    }
    if (options_.keeps_null_fields) {
      for (auto& [name, field] : slot.fields) {
        if (!field.is_assembled && field.has(Trait::kNull)) add(name, field, rule_for(rule, name));
      }
    }

    const uint32_t object_count = slot.object_count();
    std::vector<Fields::Entry> fields(members.size());
    // A few long columns each use the threads by themselves.
    constexpr size_t kManyFields = 16;
    if (members.size() < kManyFields ||
        worthwhile_tasks(uint64_t{object_count} * members.size() * sizeof(double)) == 1) {
      for (size_t i = 0; i < members.size(); ++i) fields[i] = entry_of(members[i], object_count);
      return Fields(std::move(fields));
    }
    std::vector<std::vector<std::string>> warnings(members.size());
    parallel_for(members.size(), [&](size_t i, size_t /*thread*/) {
      Assembler own(options_, input_names_, warnings[i]);
      own.names_.append(names_);
      fields[i] = own.entry_of(members[i], object_count);
    });
    for (std::vector<std::string>& some : warnings)
      std::ranges::move(some, std::back_inserter(warnings_));
    return Fields(std::move(fields));
  }

 private:
  struct Member {
    const std::string* name;
    MergedSlot* slot;
    const Rule* rule;
  };

  Fields::Entry entry_of(Member member, uint32_t object_count) {
    names_.push_back(member.name);
    auto column = std::make_shared<Column>(column_of(*member.slot, object_count, member.rule));
    names_.truncate(names_.size() - 1);
    return {*member.name, std::move(column)};
  }

  Column column_of(MergedSlot& field, uint32_t position_count, const Rule* rule) {
    const FieldSchema* const declared = rule == nullptr ? nullptr : rule->declared;
    uint32_t list_depth = 0;
    MergedSlot* innermost = &field;
    for (;; ++list_depth, innermost = &elements_of(*innermost)) {
      drop_missing(*innermost);
      if (declared != nullptr ? list_depth == declared->list_depth
                              : !innermost->has_only(Trait::kList)) {
        break;
      }
    }
    const bool is_typed = declared != nullptr && declared->dtype;
    const std::optional<Conflict> conflict = is_typed ? std::nullopt : find_conflict(*innermost);
    const Mixed form = conflict && holds_only_scalars(*innermost) ? options_.mixed : Mixed::kJson;
    const std::string reason = conflict ? warn(*conflict, list_depth, form) : std::string();
    const bool is_json = conflict && form == Mixed::kJson;
    if (is_json && declared == nullptr) list_depth = 0;  // the whole value becomes text

    std::vector<Partition> lists;
    MergedSlot* slot = &field;
    for (; lists.size() < list_depth; slot = &elements_of(*slot)) {
      MergedLane& lane = slot->lane(Trait::kList);
      const Partition presence = lane.presence(position_count);
      lists.push_back(presence.then(lane.take_lists()));
      position_count = slot->element_count;
    }

    Column column = conflict ? render_as_text(*slot, position_count, form)
                             : contents_of(*slot, position_count, rule);
    column.lists = std::move(lists);
    if (is_json) column.json_reason = reason;
    if (declared == nullptr) return column;
    if (declared->is_json) column.json_reason = path_text() + " is declared as JSON text";
    if (declared->time) column.time = declared->time;
    return column;
  }

  Column contents_of(MergedSlot& slot, uint32_t position_count, const Rule* rule) {
    static const FieldSchema kUndeclared;
    const FieldSchema& declared =
        rule != nullptr && rule->declared != nullptr ? *rule->declared : kUndeclared;
    if (declared.has_fields || slot.has(Trait::kObject)) {
      return {.kind = Column::Kind::kObject,
              .present = slot.lane(Trait::kObject).presence(position_count),
              .fields = fields_of(slot, rule, declared.fields)};
    }
    if (declared.dtype) return leaf_of(slot, position_count, *declared.dtype);
    if (!slot.lanes.empty()) return leaf_of(slot, position_count, infer_dtype(slot));
    return {.present = Partition::from_present({}, position_count)};
  }

  const std::string& warn(const Conflict& conflict, uint32_t list_depth, Mixed form) {
    const uint64_t input = conflict.line >> kLineBits;
    return warnings_.emplace_back(in_input(
        input < input_names_.size() ? std::string_view(input_names_[input]) : "",
        interpolate("{} has {}{}, first at {}, so it is kept as {}; declare it in schema to "
                    "choose a type",
                    path_text(), conflict.what, list_depth > 0 ? " inside its lists" : "",
                    describe_line(conflict.line - (input << kLineBits), options_),
                    form == Mixed::kJson ? "JSON text" : "strings")));
  }

  std::string path_text() const {
    Path path;
    for (const std::string* name : names_) path.push_back(*name);
    return path_to_text(path);
  }

  const Options& options_;
  std::span<const std::string> input_names_;
  std::vector<std::string>& warnings_;
  Buffer<const std::string*> names_;  // from the records to the field in hand
};

// Whether the records showed `path` to be wrong. Below a field that never held anything, or for a
// declared field, they cannot.
bool is_refuted(const MergedSlot& records, const Rule& rules, const Path& path) {
  const MergedSlot* slot = &records;
  const Rule* rule = &rules;
  for (const std::string& step : path) {
    while (slot != nullptr && slot->has(Trait::kList) && !slot->has(Trait::kObject)) {
      slot = slot->elements.get();
    }
    if (slot == nullptr || (slot->seen & kLaneTraits) == 0) return false;
    rule = rule->find(step);
    const auto field = slot->fields.find(step);
    if (field == slot->fields.end()) return rule->declared == nullptr;
    slot = &field->second;
  }
  return false;
}

void collect_paths(const MergedSlot& slot, Path& prefix, std::vector<std::string>& paths) {
  if (slot.elements) collect_paths(*slot.elements, prefix, paths);
  for (const auto& [name, field] : slot.fields) {
    prefix.push_back(name);
    paths.push_back(path_to_text(prefix));
    collect_paths(field, prefix, paths);
    prefix.pop_back();
  }
}

void check_paths(const MergedSlot& records, const Rule& rules, std::span<const PathQuery> paths) {
  for (const auto& [steps, root_name] : paths) {
    if (!is_refuted(records, rules, steps)) continue;
    if (root_name && !is_refuted(records, rules, {*root_name})) continue;
    Path prefix;
    std::vector<std::string> known;
    collect_paths(records, prefix, known);
    fail_unknown_path(steps, known, ". If it may be missing, declare it in schema");
  }
}

}  // namespace

Prensor assemble(MergedTree& tree, const Rule& rules, const Options& options,
                 std::span<const std::string> input_names, std::vector<std::string>& warnings) {
  if (options.paths && !options.outlines) check_paths(tree.records(), rules, *options.paths);
  return {
      tree.record_count(),
      Assembler(options, input_names, warnings).fields_of(tree.records(), &rules, options.schema)};
}

std::string in_input(std::string_view name, const std::string& message) {
  return name.empty() ? message : interpolate("{}: {}", name, message);
}

std::string describe_line(uint64_t line, const Options& options) {
  return options.counts_records() ? interpolate("record {}", line)
                                  : interpolate("line {}", line + 1);
}

}  // namespace tensornest::json
