#include <algorithm>
#include <numeric>
#include <vector>

#include "dataset/combine.h"
#include "dataset/transforms.h"
#include "dataset_support.h"

namespace tensornest::test::datasets {
namespace {

Dataset span_of(uint64_t begin, uint64_t end) { return slice(range(end), begin, std::nullopt, 1); }

TEST_CASE("examples are packed into rows, each of them once") {
  const Dataset rows =
      packed(lists_of(kLists, Feature::Form::kRagged), std::vector{3U, 1U, 0U, 2U}, 4);
  CHECK(shown(stacked(rows, at({0, 1}))) ==
        "int64 [[1,2,3,4],[5,6,0,0]]; int32 [[1,1,1,2],[1,1,0,0]]");

  Random random(1);
  for (uint32_t round = 0; round < 200; ++round) {
    const uint32_t length = 1 + random.below(50);
    std::vector<uint32_t> lengths(random.below(100));
    for (uint32_t& each : lengths) each = random.below(1 + random.below(length + 1));
    const auto [members, starts] = plan_rows(lengths, length);
    std::ranges::sort(lengths);
    std::vector<uint32_t> uses(lengths.size());
    for (size_t row = 0; row + 1 < starts.size(); ++row) {
      uint32_t used = 0;
      for (uint32_t i = starts.values<uint32_t>()[row]; i < starts.values<uint32_t>()[row + 1];
           ++i) {
        used += lengths.at(members.values<uint32_t>()[i]);
        ++uses[members.values<uint32_t>()[i]];
      }
      REQUIRE(used <= length);
    }
    REQUIRE(uses == std::vector<uint32_t>(lengths.size(), 1));
  }
}

}  // namespace

TEST_CASE("a materialized identity dataset gives each index as a uint64 scalar") {
  const Dataset held = Reading(range(16), Mode::kEverything, {}).whole();
  const auto get = [&](uint64_t index) {
    return shown(stacked(held, Selection::of(Tensor::scalar(DType::kUint64, index))));
  };
  CHECK(get(3) == "uint64 3");
  CHECK(shown(stacked(held, at({15, 3, 3}))) == "uint64 [15,3,3]");
  CHECK(error_of([&] { get(16); }) ==
        "OUT_OF_RANGE: index 16 is past the end of a dataset of length 16");
  CHECK(shown(stacked(range(UINT64_MAX), at({UINT64_MAX - 1}))) == "uint64 [18446744073709551614]");
}

TEST_CASE("transforms compose") {
  const Dataset shuffled = shuffle(range(10), {1});
  CHECK(listed(shuffled) == Indices{3, 5, 6, 7, 0, 4, 2, 8, 1, 9});
  CHECK(listed(slice(shuffled, 1, 8, 3)) == Indices{5, 0, 8});
  CHECK(listed(concat({range(2), range(0), span_of(7, 9)})) == Indices{0, 1, 7, 8});
  CHECK(shown(stacked(group(shuffled, {4, 4, true}), at({2}))) == "uint64 [[1,9]]");
  CHECK(shown(stacked(group(range(6), {3, 2}), at({1, 0}))) == "uint64 [[2,3,4],[0,1,2]]");
  CHECK(shown(stacked(zip({shuffled, repeat(range(3), std::nullopt)}), at({4, 9}))) ==
        "uint64 [0,9]; uint64 [1,0]");
  check_refusal("they do not stack", [&] { stacked(group(shuffled, {4, 4, true}), at({0, 2})); });
}

TEST_CASE("each pass of a repeat is a new epoch, unless the order is pinned") {
  const Dataset shuffled = shuffle(range(20), {1});
  CHECK(listed(slice(repeat(shuffled, 3), 20, 40, 1), 2) == listed(shuffled, 7));
  const Dataset endless = repeat(shuffled, std::nullopt);
  CHECK(listed(slice(endless, 20, 40, 1)) == listed(shuffled, 1));
  CHECK(listed(slice(endless, 0, 20, 1), 1) != listed(shuffled, 1));
  CHECK(listed(pin(shuffled, false), 5) == listed(shuffled));
  CHECK(listed(shuffled, 5) != listed(shuffled));
}

TEST_CASE("lengths that do not fit 64 bits are refused") {
  check_refusal("more than 2^64 - 1", [&] { repeat(range(uint64_t{1} << 63), 2); });
  check_refusal("more than 2^64 - 1", [&] { concat({range(UINT64_MAX), range(1)}); });
  CHECK(group(range(UINT64_MAX), {2, 2, true}).length().count == uint64_t{1} << 63);
}

TEST_CASE("no element of a shuffle crosses a wall") {
  const auto [order, run_starts] = sort_by_length(std::vector<uint32_t>{2, 1, 2, 9, 2, 1, 2, 2});
  CHECK(show(order) == "uint32 [1,5,0,2,4,6,7,3]");
  CHECK(run_starts == std::vector<uint32_t>{2, 7});
  Indices shuffled = listed(shuffle(range(8), {.seed = 1, .run_starts = run_starts}));
  CHECK(shuffled != listed(range(8)));
  std::sort(shuffled.begin(), shuffled.begin() + 2);
  std::sort(shuffled.begin() + 2, shuffled.begin() + 7);
  CHECK(shuffled == listed(range(8)));
}

TEST_CASE("a mix keeps each input's order and its share of every prefix") {
  Random random(1);
  for (int round = 0; round < 300; ++round) {
    std::vector<Dataset> inputs;
    std::vector<uint32_t> weights;
    for (uint64_t input = 0, count = 1 + random.below(5); input < count; ++input) {
      inputs.push_back(span_of(input * 1000, (input * 1000) + random.below(80)));
      weights.push_back(1 + random.below(9));
    }
    const double total = std::accumulate(weights.begin(), weights.end(), 0U);
    Indices taken(inputs.size());
    double position = 0;
    for (const uint64_t element : listed(mix(inputs, weights, random.bits()), round)) {
      const uint64_t input = element / 1000;
      REQUIRE(element % 1000 == taken[input]++);
      REQUIRE(taken[input] <= inputs[input].length().count);
      REQUIRE(std::abs(taken[input] - (++position * weights[input] / total)) < 3);
    }
  }
}

TEST_CASE("a batch is padded to its own longest row") {
  const auto gather = [](Feature::Form form) {
    return shown(stacked(lists_of(kLists, form), at({3, 2, 1})));
  };
  CHECK(gather(Feature::Form::kDense) ==
        "int64 [[5,6],[0,0],[4,0]]; bool [[true,true],[false,false],[true,false]]");
  CHECK(gather(Feature::Form::kRagged) == "int64 [5,6,4] split by int64 [0,2,2,3]");
  CHECK(gather(Feature::Form::kSparse) ==
        "int64 [5,6,4] at int64 [[0,0],[0,1],[2,0]] in int64 [3,2]");
  CHECK(shown(stacked(lists_of(kLists, Feature::Form::kRagged), at({0, 2}), Mode::kLengths)) ==
        "uint32 [3,0]");
}

TEST_CASE("a batch from several sources equals the batch from one that has all their records") {
  const auto form = GENERATE(Feature::Form::kDense, Feature::Form::kRagged, Feature::Form::kSparse);
  const DenseOptions options{.fill = Tensor::scalar<int64_t>(DType::kInt64, -1),
                             .pad_side = GENERATE(Side::kLeft, Side::kRight)};
  const std::string first = R"({"v":[[1],[2,3]]} {"v":[]} )";
  const std::string second = R"({"v":[[4,5,6]]} {"v":[[],[7],[]]})";
  const Dataset parts = concat({lists_of(first, form, options), lists_of(second, form, options)});
  const Dataset whole = lists_of(first + second, form, options);
  CHECK(shown(stacked(parts, at({3, 0, 1, 2, 0}))) == shown(stacked(whole, at({3, 0, 1, 2, 0}))));
}

TEST_CASE("rows of tensors are checked, and a sparse tensor may be in any order") {
  const Sparse sparse{int64s({2, 1, 0, 3, 2, 0}).reshaped({3, 2}), counting({3}, 7),
                      int64s({3, 4})};
  const Dataset rows = from_rows({{"a", "b"}, {Padded{counting({3, 2})}, sparse}});
  CHECK(shown(stacked(rows, at({2, 0}))) ==
        "int32 [[4,5],[0,1]]; int32 [7,9,8] at int64 [[0,1],[0,0],[1,3]] in int64 [2,4]");
  CHECK(error_of([&] { from_rows({{"a", "b"}, {Padded{counting({4})}, sparse}}); }) ==
        "INVALID_ARGUMENT: a has 4 rows, but b has 3");
  check_refusal("rowSplits ends at 3, but there are 2 values",
                [&] { from_rows({{"a"}, {Ragged{counting({2}), {int64s({0, 3})}}}}); });
}

TEST_CASE("a map is asked once for each item, and its results are stacked") {
  const Dataset pairs = group(mapped(5), {2, 1});
  const Reading reading(pairs, Mode::kStacked, at({1, 0}));
  const Reading other(pairs, Mode::kStacked, at({3}));
  CHECK(other.maps().at(0)->wanted().size() == 2);
  const auto& results = reading.maps().at(0);
  REQUIRE(results->wanted().size() == 3);
  for (const Item& item : results->wanted()) {
    results->supply({Padded{counting({static_cast<uint32_t>(item.index)}, 1)}});
  }
  CHECK(shown(std::get<Values>(reading.finish().at(0))) == "int32 [[[1,0],[1,2]],[[0,0],[1,0]]]");
}

TEST_CASE("a trace gives each element's input, and its values or its map's slot") {
  const Reading reading(concat({range(2), mapped(5)}), Mode::kEach, at({6, 1, 3}));
  const Trace trace = reading.finish();
  std::string text;
  for (const auto& entry : trace) {
    const auto* const number = std::get_if<uint32_t>(&entry);
    text += (number != nullptr ? to_text(*number) : shown(std::get<Values>(entry))) + ", ";
  }
  CHECK(text == "1, 1, 0, uint64 1, 1, 0, ");
  CHECK_FALSE(reading.maps().at(0)->is_stacked());
}

TEST_CASE("a map's results of any form have lengths, and unlike forms do not stack") {
  const auto read = [](Mode mode, const Values& elements) {
    const Reading reading(mapped(2), mode, at({0, 1}));
    for (const Value& element : elements) reading.maps().at(0)->supply({element});
    return outcome_of([&] { return shown(std::get<Values>(reading.finish().at(0))); });
  };
  const Ragged ragged{counting({3}), {int64s({0, 1, 3})}};
  const Sparse sparse{int64s({4}).reshaped({1, 1}), counting({1}), int64s({6})};
  CHECK(read(Mode::kLengths, {Padded{counting({3})}, ragged}) == "uint32 [3,2]");
  CHECK(read(Mode::kLengths, {sparse, Padded{counting({})}}) == "uint32 [6,0]");
  CHECK(read(Mode::kStacked, {ragged, sparse}).find("does not stack with sparse") !=
        std::string::npos);
}

TEST_CASE("a large batch is the same on any number of threads") {
  const Dataset batches =
      group(shuffle(from_rows({{"x"}, {Padded{counting({3000, 784})}}}), {1}), {2000, 2000});
  const auto read = [&] { return std::get<Padded>(stacked(batches, at({0})).at(0)).values; };
  const Tensor plain = read();
  const Threads threads(3);
  CHECK(std::ranges::equal(read().bytes(), plain.bytes()));
}

}  // namespace tensornest::test::datasets
