#pragma once

#include "message.h"
#include "nest/nest.h"
#include "prensor/feature.h"
#include "prensor/path.h"
#include "prensor/schema.h"

// The wire forms that several components share. Braced lists evaluate in order, which the readers
// rely on.
namespace tensornest::bindings {

PartialShape read_partial_shape(Request& in);
Nest<Tensor> read_nest(Request& in);
Path read_path(Request& in);
PathQuery read_path_query(Request& in);
Schema read_schema(Request& in);
DenseOptions read_dense_options(Request& in);
Feature read_feature_spec(Request& in);

void write(Reply& out, const Schema& schema);
void write(Reply& out, const Dense& dense);
void write(Reply& out, const Ragged& ragged);
void write(Reply& out, const Sparse& sparse);
void write(Reply& out, const FeatureValue& value);

}  // namespace tensornest::bindings
