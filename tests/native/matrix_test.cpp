#include "prensor/feature.h"
#include "prensor/from_tensors.h"
#include "support.h"

namespace tensornest::test::matrices {
namespace {

PathQuery path_to(const char* name) { return {.steps = {name}}; }

std::string dense_of(const Prensor& records, const Feature& feature) {
  const auto [values, mask] = std::get<Dense>(read_feature(records, feature));
  return show(values) + " " + show(mask.value());
}

TEST_CASE("a matrix has a column for each leaf, also along lists") {
  const Prensor records = from_json(R"({"a":1,"b":0.5,"v":[1,2],"w":[3,4],"z":[0]} {"a":2})");
  const auto matrix = [&](const char* first, const char* second) {
    return dense_of(records, {.options = {.dtype = DType::kFloat32},
                              .columns = {path_to(first), path_to(second)}});
  };
  CHECK(matrix("a", "b") == "float32 [[1,0.5],[2,0]] bool [[true,true],[true,false]]");
  CHECK(matrix("v", "w").starts_with("float32 [[[1,3],[2,4]],[[0,0],[0,0]]] "));
  CHECK(error_of([&] { matrix("v", "z"); }).starts_with("INVALID_ARGUMENT"));
}

TEST_CASE("a one-hot vector is all zeros for an absent id, and refuses one out of range") {
  const Prensor records = from_json(R"({"id":2} {} {"id":0})");
  CHECK(dense_of(records, {.path = path_to("id"), .one_hot = 3}) ==
        "float32 [[0,0,1],[0,0,0],[1,0,0]] bool [true,false,true]");
  check_refusal("record 0", [&] { dense_of(records, {.path = path_to("id"), .one_hot = 2}); });
}

TEST_CASE("the rows of tensors become records, and their further axes lists") {
  const std::vector<TensorAtPath> tensors{{{"o", "m"}, {.values = counting({2, 2})}},
                                          {{"s"}, {.values = texts({"x", "y"})}}};
  const Prensor records = records_from_tensors(tensors);
  const Schema schema{{.name = "o",
                       .has_fields = true,
                       .fields = {{.name = "m", .list_depth = 1, .dtype = DType::kInt32}}}};
  CHECK(show(with_tensor(records, "n", {.values = int64s({7, 8})})) ==
        show(from_json(R"({"o":{"m":[0,1]},"s":"x","n":7} {"o":{"m":[2,3]},"s":"y","n":8})",
                       schema)));
  CHECK(error_of([&] {
          with_tensor(records, "s", {.values = int64s({7, 8})});
        }).starts_with("INVALID_ARGUMENT"));
  CHECK(error_of([&] {
          with_tensor(records, "n", {.values = int64s({7})});
        }).starts_with("INVALID_ARGUMENT"));
}

}  // namespace
}  // namespace tensornest::test::matrices
