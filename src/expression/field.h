#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "expression/graph.h"
#include "prensor/schema.h"

namespace tensornest::expression {

// A Column that is yet to be calculated. Its form is known, and its buffers are steps.
struct Field {
  struct Child {
    std::string name;
    std::shared_ptr<const Field> field;
  };

  Column::Kind kind = Column::Kind::kUnknown;
  std::vector<Ref<Partition>> levels;  // the column's lists, then its `present`
  std::optional<Ref<Tensor>> values;
  DType dtype = DType::kFloat32;
  std::optional<Ref<std::string>> json_reason;
  std::string time_unit;
  std::vector<Child> children;

  static Field leaf(std::vector<Ref<Partition>> levels, Ref<Tensor> values, DType dtype) {
    return {Column::Kind::kLeaf, std::move(levels), values, dtype};
  }

  size_t list_depth() const noexcept { return levels.size() - 1; }
  bool repeated() const noexcept { return levels.size() > 1; }
  Ref<Partition> present() const noexcept { return levels.back(); }
  const Field* find(std::string_view name) const noexcept;
  void add(std::string name, Field child);
};

// Records that are yet to be calculated. Operations give a new one, and add to the same graph.
struct Expression {
  Graph* graph;
  Field root;                  // objects, with the identity as their one level
  Ref<Tensor> record_numbers;  // int64: where each record came from in the source
};

// A field of an expression, which it borrows.
struct Place {
  Path path;
  std::vector<const Field*> fields;  // the root, then one for each step

  const Field& field() const noexcept { return *fields.back(); }
  std::string name() const { return path.empty() ? "the root" : path_to_text(path); }
  // The first `depth` steps.
  Place ancestor(size_t depth) const;

  // The rest throw if there is no such place. Text that is exactly a child's name means that child.
  Place below(const PathQuery& query) const;
  Place child(const std::string& name) const { return below({.steps = {name}}); }
  Place parent() const;

  // Each gives the field, if it is of that kind.
  const Field& as_objects() const;
  const Field& as_leaf() const;
  const Field& as_numbers() const;
};

inline Place root_of(const Expression& expression) { return {{}, {&expression.root}}; }
// Throws for the root.
Place find_field(const Expression& expression, const PathQuery& query);

// Throws if `parent` has that name already, or if the result is past a limit.
Expression with_field(const Expression& expression, const Place& parent, const std::string& name,
                      Field field);
void check_limits(const Expression& expression);

Schema schema_of(const Field& objects);

}  // namespace tensornest::expression
