#include <vector>

#include "formats/json/reader.h"
#include "prensor/dense.h"
#include "prensor/node.h"
#include "prensor/partitioned.h"
#include "prensor/present_fields.h"
#include "prensor/ragged.h"
#include "prensor/sparse.h"
#include "support.h"
#include "tensor/take.h"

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

TEST_CASE("padding lists of lists equals a plain loop, for any records and widths") {
  Random random(6);
  for (uint32_t trial = 0; trial < scaled(600); ++trial) {
    const std::array<uint32_t, 2> most = {1 + random.below(12),
                                          1 + random.below(trial % 7 == 0 ? 300 : 20)};
    std::vector<std::vector<std::vector<int64_t>>> records(1 + random.below(40));
    std::string text;
    for (auto& lists : records) {
      lists.resize(random.below(most[0] + 1));
      std::string row;
      for (auto& list : lists) {
        list.resize(random.below(most[1] + 1));
        for (int64_t& value : list) value = random.below(100);
        row +=
            (row.empty() ? "" : ",") + show(Tensor::vector<int64_t>(DType::kInt64, list)).substr(6);
      }
      text += lists.empty() ? "{}" : R"({"o":{"v":[)" + row + "]}}";
    }
    std::vector<uint32_t> picks(random.below(records.size() + 1));
    std::iota(picks.begin(), picks.end(), records.size() - picks.size());
    if (random.one_in(2))
      std::ranges::generate(picks, [&] { return random.below(records.size()); });
    const std::array<uint32_t, 2> widths = {1 + random.below(most[0] + 2),
                                            1 + random.below(most[1] + 2)};
    const bool pads_left = random.one_in(2);
    const bool cuts_left = random.one_in(2);
    const auto at = [&](const auto& list, uint32_t width, uint32_t cell) -> decltype(list.data()) {
      const size_t kept = std::min<size_t>(list.size(), width);
      const size_t place = cell - (pads_left ? width - kept : 0);
      return place < kept ? &list[place + (cuts_left ? list.size() - kept : 0)] : nullptr;
    };
    std::vector<int64_t> expected;
    for (size_t cell = 0; cell < picks.size() * widths[0] * widths[1]; ++cell) {
      const auto* const list =
          at(records[picks[cell / widths[1] / widths[0]]], widths[0], cell / widths[1] % widths[0]);
      const int64_t* const value =
          list != nullptr ? at(*list, widths[1], cell % widths[1]) : nullptr;
      expected.push_back(value != nullptr ? *value : -2);
    }

    const Schema schema{{.name = "o",
                         .has_fields = true,
                         .fields = {{.name = "v", .list_depth = 2, .dtype = DType::kInt32}}}};
    const Dense dense =
        to_dense(leaf_at(from_json(text, schema), {"o", "v"}, std::nullopt),
                 {.dtype = std::array{DType::kInt8, DType::kInt32, DType::kInt64}[trial % 3],
                  .fill = int64s({-2}).reshaped({}),
                  .shape = PartialShape{widths[0], widths[1]},
                  .pad_side = pads_left ? Side::kLeft : Side::kRight,
                  .truncate_side = cuts_left ? Side::kLeft : Side::kRight},
                 picks);
    CAPTURE(trial);
    const Tensor widened = convert(dense.values, DType::kInt64);
    REQUIRE(std::ranges::equal(widened.values<int64_t>(), expected));
    REQUIRE(std::ranges::equal(dense.mask->values<bool>(), expected, {}, {},
                               [](int64_t value) { return value >= 0; }));
  }
}

TEST_CASE("sparse levels are picked and listed as plain loops do it") {
  Random random(8);
  for (int trial = 0; trial < 100; ++trial) {
    const uint32_t count = 1 + random.below(300);
    std::vector<Partition> levels(random.below(60));
    for (Partition& level : levels) {
      std::vector<uint32_t> parents(random.below(random.one_in(30) ? count : 4));
      std::ranges::generate(parents, [&] { return random.below(count); });
      std::ranges::sort(parents);
      level = Partition::from_parents(parents, count);
    }
    std::vector<uint32_t> picks(random.below(2 * uint64_t{count}));
    std::ranges::generate(picks, [&] { return random.below(count); });
    std::vector<const Partition*> fields = {nullptr};
    for (const Partition& level : levels) {
      const Partition taken = level.take_inverted(Partition::invert(picks));
      REQUIRE_FALSE(taken.first_difference(level.take(picks)));
      std::vector<uint32_t> elements;
      for (const uint32_t pick : picks) {
        for (uint32_t i = level.start(pick); i < level.start(pick + 1); ++i) elements.push_back(i);
      }
      REQUIRE(std::ranges::equal(level.elements_of(picks, taken), elements));
      fields.push_back(&level);
    }
    PresentFields present(fields, count);
    for (uint32_t object = random.below(count); object < count; object += 1 + random.below(3)) {
      const auto has = [&](uint32_t i) { return i == 0 || fields[i]->length(object) > 0; };
      std::vector<uint32_t> listed;
      std::vector<uint32_t> expected;
      std::ranges::copy_if(present.of(object), std::back_inserter(listed), has);
      for (uint32_t i = 0; i < fields.size(); ++i) {
        if (has(i)) expected.push_back(i);
      }
      REQUIRE(listed == expected);
    }
  }
}

TEST_CASE("taking by a bitmap equals taking its parents") {
  const Threads threads(GENERATE(1, 3));
  const DType dtype = GENERATE(DType::kInt32, DType::kFloat64);
  Random random(7);
  for (const uint32_t count : {1U, 31U, 32U, 33U, scaled(400'000)}) {
    std::string mask(count, 0);
    for (char& kept : std::span(mask).subspan(1)) kept = random.one_in(3) ? 1 : 0;
    const Partition kept = Partition::from_mask(mask);
    const Tensor values = sample(dtype, {count}, 0);
    const Tensor taken = take_kept(values, kept).value();
    const Tensor plain = take_rows(values, kept.parents());
    REQUIRE(std::ranges::equal(taken.bytes(), plain.bytes()));
  }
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
