#include "codec.h"

namespace tensornest::bindings {
namespace {

FieldSchema read_field_schema(Request& in) {
  return {.name = in.string(),
          .list_depth = in.word(),
          .dtype = in.optional(&Request::choice<DType>),
          .is_json = in.flag(),
          .has_fields = in.flag(),
          .time_unit = in.string(),
          .fields = read_schema(in)};
}

}  // namespace

PartialShape read_partial_shape(Request& in) {
  return in.list([](Request& size) { return size.optional(&Request::word); });
}

Nest<Tensor> read_nest(Request& in) {
  return {.paths = in.list(&Request::string), .leaves = in.list(&Request::tensor)};
}

Path read_path(Request& in) { return in.list(&Request::string); }

PathQuery read_path_query(Request& in) {
  return {.steps = read_path(in), .root_name = in.optional(&Request::string)};
}

Schema read_schema(Request& in) { return in.list(read_field_schema); }

DenseOptions read_dense_options(Request& in) {
  return {.dtype = in.optional(&Request::choice<DType>),
          .fill = in.optional(&Request::tensor),
          .shape = in.optional(read_partial_shape),
          .max_length = in.optional(&Request::word),
          .pad_to_multiple_of = in.optional(&Request::word),
          .pad_side = in.choice<Side>(),
          .truncate_side = in.optional(&Request::choice<Side>),
          .mask_dtype = in.optional(&Request::choice<DType>)};
}

Feature read_feature_spec(Request& in) {
  return {.path = read_path_query(in),
          .form = in.choice<Feature::Form>(),
          .options = read_dense_options(in)};
}

void write(Reply& out, const Schema& schema) {
  out.put(schema.size());
  for (const FieldSchema& field : schema) {
    out.put(field.name);
    out.put(field.list_depth);
    out.put(field.dtype.has_value());
    if (field.dtype) out.put(static_cast<uint32_t>(*field.dtype));
    out.put(field.is_json);
    out.put(field.has_fields);
    out.put(field.time_unit);
    write(out, field.fields);
  }
}

void write(Reply& out, const Dense& dense) {
  out.put(dense.values);
  out.put(dense.mask);
}

void write(Reply& out, const Ragged& ragged) {
  out.put(ragged.values);
  out.put(ragged.row_splits);
}

void write(Reply& out, const Sparse& sparse) {
  out.put(sparse.indices);
  out.put(sparse.values);
  out.put(sparse.dense_shape);
}

void write(Reply& out, const FeatureValue& value) {
  std::visit([&](const auto& form) { write(out, form); }, value);
}

}  // namespace tensornest::bindings
