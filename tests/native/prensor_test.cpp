#include <vector>

#include "formats/json/reader.h"
#include "prensor/dense.h"
#include "prensor/node.h"
#include "prensor/ragged.h"
#include "prensor/sparse.h"
#include "support.h"

namespace tensornest::test {
namespace {

Leaf leaf_of(std::string_view text, const Path& path) {
  return leaf_at(json::read(text).prensor, path, std::nullopt);
}

std::vector<uint32_t> random_parents(Random& random, uint32_t parent_count, uint32_t most_each) {
  const uint32_t rarity = 1U << random.below(11);
  std::vector<uint32_t> parents;
  for (uint32_t parent = 0; parent < parent_count; ++parent) {
    if (random.one_in(rarity)) parents.insert(parents.end(), 1 + random.below(most_each), parent);
  }
  return parents;
}

bool agrees(const Partition& partition, const std::vector<uint32_t>& parents) {
  bool same = std::ranges::equal(partition.parents(), parents);
  for (uint32_t parent = 0; parent <= partition.parent_count(); ++parent) {
    const int64_t start = std::ranges::lower_bound(parents, parent) - parents.begin();
    same &= partition.start(parent) == start;
  }
  for (uint32_t i = 0; i < parents.size(); ++i) same &= partition.parent_of(i) == parents[i];
  return same;
}

}  // namespace

TEST_CASE("a partition agrees with its list of parents at any density") {
  Random random(4);
  for (int trial = 0; trial < 400; ++trial) {
    const uint32_t count = trial < 70 ? trial : random.below(3000);
    const std::vector<uint32_t> present = random_parents(random, count, 1);
    const Partition outer = Partition::from_present(present, count);
    REQUIRE(agrees(outer, present));
    std::string mask(count, 0);
    for (const uint32_t parent : present) mask[parent] = 1;
    REQUIRE(agrees(Partition::from_mask(mask), present));

    std::vector<uint32_t> owners = random_parents(random, outer.size(), 4);
    const Partition inner = Partition::from_parents(owners, outer.size());
    REQUIRE(agrees(inner, owners));
    for (uint32_t& owner : owners) owner = present[owner];
    REQUIRE(agrees(outer.then(inner), owners));
  }
}

TEST_CASE("picking parents agrees with a plain loop") {
  Random random(6);
  for (int trial = 0; trial < 200; ++trial) {
    const uint32_t count = 1 + random.below(600);
    const std::vector<uint32_t> owners = random_parents(random, count, 1 + (trial % 3));
    const Partition all = trial % 3 == 0 ? Partition::from_present(owners, count)
                                         : Partition::from_parents(owners, count);
    std::vector<uint32_t> picks(random.below(100));
    std::vector<uint32_t> new_owners;
    std::vector<uint32_t> elements;
    for (uint32_t i = 0; i < picks.size(); ++i) {
      picks[i] = random.below(count);
      for (uint32_t element = 0; element < owners.size(); ++element) {
        if (owners[element] != picks[i]) continue;
        new_owners.push_back(i);
        elements.push_back(element);
      }
    }
    const Partition taken = all.take(picks);
    REQUIRE(agrees(taken, new_owners));
    REQUIRE(std::ranges::equal(all.elements_of(picks, taken), elements));
  }
}

TEST_CASE("records become a node for each field") {
  CHECK(show(json::read(kOrders).prensor) == R"(3 records
id [0,2] int64 [70,72]
item* [0,0,2]
item.qty [0,1,2] int64 [2,5,1]
item.tag* [0,0,2] string ["x","y","z"]
item.gift [0,2] bool [true,false]
ship [2]
ship.zip [0] string ["N1"])");
}

TEST_CASE("a sparse tensor has a coordinate for the record and for each list") {
  const Sparse tags = to_sparse(leaf_of(kOrders, {"item", "tag"}), std::nullopt);
  CHECK(show(tags.indices) == "int64 [[0,0,0],[0,0,1],[2,0,0]]");
  CHECK(show(tags.dense_shape) == "int64 [3,2,2]");
  const Sparse zips = to_sparse(leaf_of(kOrders, {"ship", "zip"}), std::nullopt);
  CHECK(show(zips.indices) == "int64 [[2]]");
  CHECK(show(sparse_to_dense(zips, {}).values) == R"(string ["","","N1"])");
}

TEST_CASE("a ragged tensor has a level for each step, or with a fill for each list") {
  const Leaf gifts = leaf_of(kOrders, {"item", "gift"});
  const Ragged every_step = to_ragged(gifts, std::nullopt, std::nullopt);
  REQUIRE(every_step.row_splits.size() == 2);
  CHECK(show(every_step.row_splits[0]) == "int64 [0,2,2,3]");
  CHECK(show(every_step.row_splits[1]) == "int64 [0,1,1,2]");
  const Ragged lists_only = to_ragged(gifts, DType::kInt8, int64s({-1}).reshaped({}));
  CHECK(lists_only.row_splits.size() == 1);
  CHECK(show(lists_only.values) == "int8 [1,-1,0]");
}

TEST_CASE("padding and truncation act on the chosen side") {
  const Leaf leaf = leaf_of(R"({"v":[1,2,3]} {"v":[]} {"v":[4,null]})", {"v"});
  CHECK(show(to_dense(leaf, {}).values) == "int64 [[1,2,3],[0,0,0],[4,0,0]]");
  const Dense left = to_dense(leaf, {.pad_side = Side::kLeft, .mask_dtype = DType::kUint8});
  CHECK(show(left.values) == "int64 [[1,2,3],[0,0,0],[0,4,0]]");
  CHECK(show(*left.mask) == "uint8 [[1,1,1],[0,0,0],[0,1,0]]");
  CHECK(show(to_dense(leaf, {.max_length = 2, .truncate_side = Side::kLeft}).values) ==
        "int64 [[2,3],[0,0],[4,0]]");
  CHECK(to_dense(leaf, {.pad_to_multiple_of = 4}).values.shape() == Shape{3, 4});
  CHECK(error_of([&] { to_dense(leaf, {.max_length = 2}); }) ==
        "INVALID_ARGUMENT: v has a list of 3 on axis 1 in record 0, but only 2 fit; set "
        "truncateSide to cut it");
}

TEST_CASE("padding equals a plain loop on any number of threads") {
  const Threads threads(GENERATE(1, 3));
  const DType dtype = GENERATE(DType::kInt8, DType::kInt32, DType::kInt64, DType::kFloat32);
  const Side side = GENERATE(Side::kLeft, Side::kRight);
  constexpr uint32_t kWidth = 70;
  Random random(5);
  std::vector<int64_t> splits = {0};
  std::vector<int64_t> values;
  std::vector<int64_t> padded;
  for (uint32_t row = 0; row < scaled(20'000); ++row) {
    const uint32_t length = random.below(kWidth + 1);
    if (side == Side::kLeft) padded.insert(padded.end(), kWidth - length, -1);
    for (uint32_t i = 0; i < length; ++i) padded.push_back(values.emplace_back(random.below(100)));
    if (side == Side::kRight) padded.insert(padded.end(), kWidth - length, -1);
    splits.push_back(std::ssize(values));
  }
  const Leaf leaf =
      leaf_from_ragged({convert(Tensor::vector<int64_t>(DType::kInt64, values), DType::kInt32),
                        {Tensor::vector<int64_t>(DType::kInt64, splits)}});
  const Dense dense =
      to_dense(leaf, {.dtype = dtype, .fill = int64s({-1}).reshaped({}), .pad_side = side});
  const Tensor widened = convert(dense.values, DType::kInt64);
  CHECK(std::ranges::equal(widened.values<int64_t>(), padded));
  CHECK(std::ranges::equal(dense.mask->values<bool>(), padded, {}, {},
                           [](int64_t value) { return value >= 0; }));
}

TEST_CASE("nodes rebuild the records that they came from") {
  const Prensor original =
      json::read(R"({"a":[[{"b":1},null],[]],"c":[null,"x"]} {} {"a":[[null,{"b":2},{}]]})")
          .prensor;
  std::vector<std::pair<Path, Node>> nodes;
  for (const Path& path : {Path{"a", "b"}, Path{"a"}, Path{"c"}}) {
    nodes.emplace_back(path, node_at(original, path));
  }
  CHECK(show(prensor_from_nodes(3, nodes)) == show(original));

  nodes[0].second.parent_index = int64s({0, 1});
  CHECK(error_of([&] { prensor_from_nodes(3, nodes); }) ==
        "INVALID_ARGUMENT: a.b: parentIndex[1] is 1, which is a null element");
}

}  // namespace tensornest::test
