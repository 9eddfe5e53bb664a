#include "expression_support.h"

namespace tensornest::test::expressions {

TEST_CASE("map_sparse doubles a field, and checks its declaration on request") {
  const bool checks = GENERATE(true, false);
  const auto doubled = [=](std::string_view text, const char* name, bool repeated) {
    Session session(text, {{.name = "foo", .dtype = DType::kInt32},
                           {.name = "foorepeated", .list_depth = 1, .dtype = DType::kInt32}});
    session.callback = with_doubled_values;
    return session.run(map_sparse(session.in, {.paths = {at(name)},
                                               .name = "n",
                                               .dtype = DType::kInt32,
                                               .repeated = repeated,
                                               .call = kCallback,
                                               .checks = checks}));
  };
  constexpr std::string_view kSimple = R"({"foo":9,"foorepeated":[9]}
    {"foo":8,"foorepeated":[8,7]} {"foo":7,"foorepeated":[6]})";
  CHECK(doubled(kSimple, "foo", false) == "n [0,1,2] int32 [18,16,14]");
  CHECK(doubled(R"({} {"foo":8} {})", "foo", false) == "n [1] int32 [16]");
  CHECK(doubled(kSimple, "foorepeated", true) == "n* [0,1,1,2] int32 [18,16,14,12]");
  if (checks) {
    CHECK(error_of([&] { doubled(kSimple, "foo", true); }) ==
          "INVALID_ARGUMENT: the result has rank 1, but repeated is true, which needs 2");
    CHECK(error_of([&] { doubled(kSimple, "foorepeated", false); }) ==
          "INVALID_ARGUMENT: the result has rank 2, but repeated is false, which needs 1");
  } else {
    CHECK(doubled(kSimple, "foo", true) == "n* [0,1,2] int32 [18,16,14]");
    CHECK(doubled(kSimple, "foorepeated", false) == "n [0,1,2] int32 [18,16,12]");
  }
}

TEST_CASE("operations that move and count fields") {
  Session s(kOrders);
  const PathQuery item = at("item");
  const PathQuery added = at("item", "n", "*");
  const std::string items = "item* [0,0,2]\n";
  CHECK(s.run(promote(s.in, at("item", "qty"), "n")) == "n* [0,0,2] int64 [2,5,1]");
  CHECK(s.run(promote(s.in, at("ship", "zip"), "n")) == R"(n [2] string ["N1"])");
  CHECK(s.run(broadcast(s.in, at("id"), "item", "n"), added) ==
        items + "item.n [0,1,2] int64 [70,70,72]");
  CHECK(s.run(broadcast(s.in, at("ship"), "item", "n"), added) ==
        items + "item.n [2]\nitem.n.zip [0] string [\"N1\"]");
  CHECK(s.run(promote_and_broadcast(s.in, {{{"n", at("ship", "zip")}}}, item), added) ==
        items + R"(item.n [2] string ["N1"])");
  CHECK(s.run(size(s.in, item, "n")) == "n [0,1,2] int64 [2,0,1]");
  CHECK(s.run(has(s.in, at("item", "tag"), "n"), added) ==
        items + "item.n [0,1,2] bool [true,false,true]");
  CHECK(s.run(index(s.in, item, "n", false)) == "n* [0,0,2] int64 [0,1,0]");
  CHECK(s.run(index(s.in, item, "n", true)) == "n* [0,0,2] int64 [-2,-1,-1]");
  CHECK(s.run(record_index(reroot(s.in, item), "n")) == "n [0,1,2] int64 [0,0,2]");
  CHECK(s.run(limit_depth(s.in, 1), at("*")) == "id [0,2] int64 [70,72]\n" + items + "ship [2]");
}

TEST_CASE("operations that pick elements") {
  Session s(kOrders);
  const PathQuery item = at("item");
  const PathQuery qty = at("item", "qty");
  CHECK(s.run(filter_by_child(s.in, item, "gift", "n"), at("n", "tag")) ==
        "n* [0]\nn.tag* [0,0] string [\"x\",\"y\"]");
  CHECK(s.run(slice(s.in, item, "n", -1, kMaxSize), at("n", "qty")) ==
        "n* [0,2]\nn.qty [0,1] int64 [5,1]");
  CHECK(s.run(sort_by(s.in, item, at("qty"), "n", true), at("n", "qty")) ==
        "n* [0,0,2]\nn.qty [0,1,2] int64 [5,2,1]");
  const Expression masked = compute(s.in, "mask", compared(qty, Kind::kGt, 1));
  CHECK(s.run(filter_by_sibling(masked, qty, "mask", "n"), at("item", "n")) ==
        "item* [0,0,2]\nitem.n [0,1] int64 [2,5]");
  CHECK(error_of([&] { s.run(filter_by_sibling(s.in, qty, "gift", "n"), at("item", "n")); }) ==
        "INVALID_ARGUMENT: item.qty has 1 and item.gift has 0 in record 0, so their elements do "
        "not pair up");
}

TEST_CASE("a shared step runs once, and an unused one never") {
  Session s(kOrders);
  s.callback = with_doubled_values;
  const auto mapped = [&] {
    return map_sparse(
        s.in, {.paths = {at("id")}, .name = "m", .dtype = DType::kInt64, .call = kCallback});
  };
  s.run({size(mapped(), at("m"), "n"), has(mapped(), at("m"), "n")}, {at("n")});
  CHECK(s.calls == 1);
  s.run(size(mapped(), at("item"), "n"));
  CHECK(s.calls == 1);
}

TEST_CASE("the thread count changes no result of a large query") {
  Random random(5);
  std::string text;
  for (uint32_t i = 0; i < scaled(60'000); ++i) {
    text += interpolate(R"({"k":{},"a":[{})", random.below(9000), "{}");
    for (uint32_t left = random.below(9); left > 0; --left) {
      text += interpolate(R"(,{"x":{},"t":"{}"})", random.below(100), random.below(1000));
    }
    text += "]}\n";
  }
  Session s(text);
  Expression query = filter(s.in, at("a"), compared(at("a", "x"), Kind::kGt, 20), "kept");
  query = sort_by(query, at("kept"), at("t"), "sorted", false);
  query = slice(query, at("sorted"), "tail", 1, kMaxSize);
  query = index(promote(query, at("tail", "x"), "xs"), at("xs"), "positions", true);
  query =
      bucketize(reduce(query, at("xs"), Reduction::kSum, "sum"), at("xs"), int64s({30, 60}), "b");
  query =
      group_by(project(query, {{at("k"), at("sum"), at("b"), at("positions")}}), at("k"), "n", 1);
  const std::string alone = s.run(query);
  const Threads threads(3);
  CHECK((s.run(query) == alone));
}

}  // namespace tensornest::test::expressions
