#include <map>
#include <numeric>
#include <set>
#include <vector>

#include "dataset/permutation.h"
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

}  // namespace

TEST_CASE("a shuffle is a permutation, and equals its plain twin") {
  Order lengths(301);
  std::iota(lengths.begin(), lengths.end(), 0);
  for (uint64_t power = 512; power <= scaled(1 << 17); power *= 2) {
    lengths.insert(lengths.end(), {power - 1, power, power + 1});
  }
  for (const uint64_t length : lengths) {
    CAPTURE(length);
    Order order = order_of(length, length);
    Order positions(length);
    std::iota(positions.begin(), positions.end(), 0);
    CHECK(std::ranges::equal(order, positions, {}, {}, Permutation(length, length, 0)));
    std::ranges::sort(order);
    CHECK(order == positions);
  }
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
  const int samples = static_cast<int>(scaled(24'000));
  for (int seed = 0; seed < samples; ++seed) ++counts[order_of(5, seed)];
  CHECK(reduced_chi_squared(counts, 120, samples) < 1.4);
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

}  // namespace tensornest::test
