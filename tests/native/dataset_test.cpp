#include <map>
#include <numeric>
#include <set>
#include <vector>

#include "dataset/feature.h"
#include "dataset/permutation.h"
#include "formats/json/reader.h"
#include "support.h"

namespace tensornest::test {
namespace {

using Order = std::vector<uint64_t>;

Order order_of(uint64_t length, uint64_t seed, uint64_t epoch = 0, uint64_t most = UINT32_MAX) {
  Order order(std::min(length, most));
  std::iota(order.begin(), order.end(), 0);
  Permutation(length, seed, epoch).apply(order);
  return order;
}

// Pearson's statistic over its degrees of freedom: near 1 if all `kinds` are equally likely.
template <class Key>
double reduced_chi_squared(const std::map<Key, int>& counts, int kinds, int samples) {
  const double expected = static_cast<double>(samples) / kinds;
  double sum = expected * static_cast<double>(kinds - std::ssize(counts));
  for (const auto& [key, count] : counts) sum += (count - expected) * (count - expected) / expected;
  return sum / (kinds - 1);
}

Selection select(std::initializer_list<uint64_t> indices) {
  return {{checked_size(indices.size())}, Buffer<uint64_t>::copy_of(indices)};
}

}  // namespace

TEST_CASE("a shuffle is a permutation, and equals its plain twin") {
  const uint64_t length = GENERATE(0, 1, 2, 10, 16, 17, 4096, 4097, 65'537);
  const Order order = order_of(length, 1);
  const Permutation permutation(length, 1, 0);
  for (uint64_t i = 0; i < length; ++i) REQUIRE(order[i] == permutation(i));
  CHECK(std::set(order.begin(), order.end()).size() == length);
  CHECK(std::ranges::all_of(order, [&](uint64_t index) { return index < length; }));
}

TEST_CASE("the order of a shuffle never changes") {
  CHECK(order_of(10, 1) == Order{3, 5, 6, 7, 0, 4, 2, 8, 1, 9});
  CHECK(order_of(200'000, 1, 0, 4) == Order{97886, 184380, 45246, 43457});
  CHECK(order_of(UINT64_MAX, 7, 3, 2) == Order{0x10818ad911aa8f48, 0xd34a8f5245ef6164});
}

TEST_CASE("seed and epoch do not stand in for each other") {
  const std::set orders = {order_of(50, 1, 2), order_of(50, 2, 1), order_of(50, 3, 0),
                           order_of(50, 0, 3), order_of(50, 1, 1), order_of(50, 2, 2)};
  CHECK(orders.size() == 6);
}

TEST_CASE("every order of five is equally likely") {
  std::map<Order, int> counts;
  for (int seed = 0; seed < 24'000; ++seed) ++counts[order_of(5, seed)];
  CHECK(reduced_chi_squared(counts, 120, 24'000) < 1.4);
}

TEST_CASE("neighbours in a shuffle are independent") {
  const uint64_t length = GENERATE(4096, 5000, 200'000);
  const Order order = order_of(length, 9);
  std::map<std::pair<uint64_t, uint64_t>, int> high;
  std::map<std::pair<uint64_t, uint64_t>, int> low;
  for (uint64_t i = 0; i < length; i += 2) {
    ++high[{order[i] * 16 / length, order[i + 1] * 16 / length}];
    ++low[{order[i] % 16, order[i + 1] % 16}];
  }
  CHECK(reduced_chi_squared(high, 256, static_cast<int>(length / 2)) < 1.3);
  CHECK(reduced_chi_squared(low, 256, static_cast<int>(length / 2)) < 1.3);
}

TEST_CASE("a plan turns batches into the source's indices") {
  IndexPlan plan(10);
  plan.add(IndexPlan::Shuffle{1});
  plan.add(IndexPlan::Batch{.size = 4, .drop_remainder = false});
  const Order order = order_of(10, 1, 5);
  CHECK(plan.length() == 3);
  const Selection last = plan.resolve(select({2}), 5);
  CHECK(last.shape == Shape{1, 2});
  CHECK(std::ranges::equal(last.indices, std::span(order).subspan(8)));
  CHECK(error_of([&] { plan.resolve(select({3}), 0); }) ==
        "OUT_OF_RANGE: index 3 is past the end of a dataset of length 3");
  CHECK_THROWS_AS(plan.resolve(select({0, 2}), 0), Error);
}

TEST_CASE("a batch is padded to its own longest row") {
  const Prensor records = json::read(R"({"v":[1,2,3]} {"v":[4]} {} {"v":[5,6]})").prensor;
  const auto gather = [&](Feature::Form form) {
    return gather_feature(records, {.path = {{"v"}}, .form = form}, select({3, 2, 1}));
  };
  CHECK(show(std::get<Dense>(gather(Feature::Form::kDense)).values) == "int64 [[5,6],[0,0],[4,0]]");
  CHECK(show(std::get<Ragged>(gather(Feature::Form::kRagged)).row_splits.at(0)) ==
        "int64 [0,2,2,3]");
  CHECK(show(std::get<Sparse>(gather(Feature::Form::kSparse)).indices) ==
        "int64 [[0,0],[0,1],[2,0]]");
}

}  // namespace tensornest::test
