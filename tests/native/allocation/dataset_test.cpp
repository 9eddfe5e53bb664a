#include "../dataset_support.h"
#include "dataset/combine.h"
#include "dataset/transforms.h"
#include "sweep.h"

namespace tensornest::test::datasets {
namespace {

std::string shown_whole(const Dataset& dataset) {
  return shown(stacked(dataset, Selection::run(0, 0, dataset.length().count)));
}

TEST_CASE("a handle that runs out of memory keeps the dataset that it had") {
  const auto make = [] { return std::make_unique<Dataset>(range(2)); };
  const auto materialize = [](Dataset& held) {
    const Reading reading(shuffle(mapped(3), {1}), Mode::kEverything, {}, {.maps = true});
    const auto& results = reading.maps().at(0);
    for (const Item& item : results->wanted()) {
      results->supply({Padded{counting({static_cast<uint32_t>(item.index)})}});
    }
    held = reading.whole();
  };
  CHECK(sweep_change(make, materialize, shown_whole) == kNoFlaw);

  const Nest<Value> rows{
      {"a", "b"},
      {Ragged{counting({3}), {int64s({0, 2, 3})}},
       Sparse{int64s({1, 0, 0, 2}).reshaped({2, 2}), counting({2}), int64s({2, 3})}}};
  CHECK(sweep_change(make, [&](Dataset& held) { held = from_rows(rows); }, shown_whole) == kNoFlaw);
}

TEST_CASE("a batch that runs out of memory leaks nothing, and leaves its dataset") {
  const auto form = GENERATE(Feature::Form::kDense, Feature::Form::kRagged, Feature::Form::kSparse);
  const Dataset lists = lists_of(kLists, form);
  const auto read = [&] {
    const Dataset mixed = mix({lists, shuffle(lists, {1})}, std::vector{1U, 1U}, 1);
    return stacked(group(repeat(mixed, 2), {2, 2}), at({3, 0}));
  };
  CHECK(sweep_work(read, shown) == kNoFlaw);
}

TEST_CASE("packing that runs out of memory leaks nothing") {
  const Dataset lists = lists_of(kLists, Feature::Form::kRagged);
  const auto read = [&] {
    return stacked(packed(lists, std::vector{3U, 1U, 0U, 2U}, 4), at({1, 0}));
  };
  CHECK(sweep_work(read, shown) == kNoFlaw);
}

}  // namespace
}  // namespace tensornest::test::datasets
