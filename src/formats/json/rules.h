#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "formats/json/options.h"

namespace tensornest::json {

// What the `schema` and `paths` options say about one field, or about the records themselves.
// A field with no rule is inferred if its parent keeps all fields, and is otherwise not read.
struct Rule {
  const FieldSchema* declared = nullptr;
  bool keeps_all_fields = false;
  bool keeps_null_fields = false;  // set for the records, and holds at any depth
  std::map<std::string, Rule, NameOrder> fields;
  std::vector<const Rule*> declared_fields;  // of `fields`, in the schema's order

  // Borrows the schema in `options`.
  static Rule for_records(const Options& options);

  const Rule* find(std::string_view name) const {
    const auto found = fields.find(name);
    return found == fields.end() ? nullptr : &found->second;
  }
};

}  // namespace tensornest::json
