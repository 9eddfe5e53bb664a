#pragma once

#include "expression/field.h"

// Between real columns and the fields of an expression.
namespace tensornest::expression {

// Records of this schema, which the caller gives as the answer to `call`.
Expression source(Graph& graph, const Schema& schema, Call call);

// The fields of `schema`, from a column of objects. Each that an output needs is checked against
// the schema when it is calculated. `what` names the column in errors.
Field import_objects(Graph& graph, Ref<ColumnPtr> objects, const Schema& schema, uint32_t handler,
                     const std::string& what);

// A field's objects as records, in a column that as_prensor takes.
Ref<ColumnPtr> export_objects(Graph& graph, const Field& objects);

}  // namespace tensornest::expression
