#include <algorithm>
#include <map>
#include <vector>

#include "base/hash.h"
#include "lookup/chaining.h"
#include "lookup/lookup_table.h"
#include "lookup_support.h"
#include "tensor/convert.h"
#include "tensor/rearrange.h"

namespace tensornest::test {

TEST_CASE("a table of nested values gives the defaults until keys are inserted") {
  const auto nest_of = [](int64_t added) {
    return std::vector{filled(DType::kFloat32, {3, 2}, 1 + added),
                       filled(DType::kFloat64, {5}, added),
                       filled(DType::kInt64, {7, 7}, 1 + added)};
  };
  const auto batch_of = [&](const std::vector<int64_t>& added) {
    std::vector<Tensor> leaves;
    for (size_t leaf = 0; leaf < 3; ++leaf) {
      std::vector<Tensor> rows;
      rows.reserve(added.size());
      for (const int64_t each : added) rows.push_back(nest_of(each)[leaf]);
      leaves.push_back(stack(rows, 0));
    }
    return leaves;
  };
  auto options = table_options({DType::kInt64}, nest_of(0));
  options.empty_key = filled(DType::kInt64, {}, -1);
  options.deleted_key = filled(DType::kInt64, {}, -2);
  LookupTable table(options);
  const auto check_lookup = [&](const std::vector<int64_t>& added) {
    const std::vector<Tensor> found = table.lookup(int64s({2, 1, 0}));
    for (size_t leaf = 0; leaf < 3; ++leaf) CHECK(show(found[leaf]) == show(batch_of(added)[leaf]));
  };

  check_lookup({0, 0, 0});
  table.insert(int64s({1, 2}), batch_of({1, 2}));
  check_lookup({2, 1, 0});
  CHECK(error_of([&] { table.insert(int64s({0, -2}), batch_of({5, 5})); }) ==
        "INVALID_ARGUMENT: the key -2 at [1] is reserved, as the table's emptyKey or deletedKey");
  check_lookup({2, 1, 0});
}

TEST_CASE("a key map agrees with std::map under claims and erasures") {
  const KeyType type = GENERATE(KeyType{DType::kInt32}, KeyType{DType::kUint64},
                                KeyType{DType::kString}, KeyType{DType::kInt32, {2}});
  // The small range keeps one index full through many erasures.
  const uint32_t range = GENERATE(20, 300, 20'000);
  Random random(range);
  KeyMap map(type, sizeof(int64_t), random.bits());
  std::map<int64_t, uint32_t> model;
  std::vector<int64_t> by_row;

  for (int round = 0; round < 150; ++round) {
    std::vector<int64_t> numbers(random.below(random.one_in(3) ? std::min(range, 400U) : 8));
    for (int64_t& number : numbers) number = random.below(range);
    const Keys keys(type, keys_for(type, numbers));
    const bool claims = random.one_in(2);
    const Buffer<uint32_t> rows = claims ? map.claim(keys) : map.find(keys);
    std::vector<uint32_t> expected;
    for (const int64_t number : numbers) {
      if (claims && model.emplace(number, by_row.size()).second) by_row.push_back(number);
      expected.push_back(model.contains(number) ? model[number] : kNoRow);
    }
    REQUIRE(std::ranges::equal(rows, expected));

    for (uint32_t left = random.below((by_row.size() / 8) + 2); left > 0 && !by_row.empty();
         --left) {
      const uint32_t row = random.below(by_row.size());
      map.erase(row);
      model[by_row.back()] = row;
      model.erase(std::exchange(by_row[row], by_row.back()));
      by_row.pop_back();
    }
    REQUIRE(map.size() == model.size());
  }
}

TEST_CASE("threads give the table that one thread gives, with repeated keys and text") {
  const auto run = [](size_t thread_count) {
    const Threads threads(thread_count);
    auto options = table_options({DType::kInt64},
                                 {counting({3, 20}), sample(DType::kString, {2}, 1), counting({})});
    options.batch_axes = {1, 1, 0};
    LookupTable table(options);
    Random random(3);
    std::vector<int64_t> numbers(scaled(20'000));
    const uint32_t count = numbers.size();
    for (int64_t& number : numbers) number = random.below(scaled(5000));
    table.insert(keys_for(options.key_type, numbers),
                 std::vector{counting({3, count, 20}), sample(DType::kString, {2, count}, 0),
                             counting({count})});
    for (int64_t& number : numbers) number = random.below(scaled(6000));
    std::string shown = show(table.has(keys_for(options.key_type, numbers)));
    for (const Tensor& leaf : table.lookup(keys_for(options.key_type, numbers)))
      shown += show(leaf);
    return hash_bytes(shown, 0);
  };
  CHECK(run(4) == run(1));
}

TEST_CASE("the index takes under 15 bytes an entry at any size") {
  KeyMap map({DType::kInt32}, 0, 1);
  for (int32_t first = 0; first < 300'000; first += 1000) {
    map.claim({map.type(), counting({1000}, first)});
    REQUIRE(map.index_bytes() < 15 * size_t{map.size()});
  }
}

TEST_CASE("updates wait for those that share a key, lose to other writes, and hold their keys") {
  auto options = table_options({DType::kInt64}, {counting({})});
  options.max_entries = 3;
  LookupTable table(options);
  const auto contents = [&] {
    const auto all = table.entries({}, table.size(), Batching::kFirst);
    return show(all.keys) + " " + show(all.values[0]);
  };
  table.insert(int64s({1, 2}), std::vector{counting({2}, 10)});
  const auto first = table.begin_update(int64s({1, 2, 3}));
  const auto second = table.begin_update(int64s({4, 3}));
  CHECK(first.awaited.empty());
  CHECK(second.awaited == std::vector{first.ticket});
  CHECK(error_of([&] { table.begin_update(int64s({9, 1, 9})); }) ==
        "INVALID_ARGUMENT: the key 9 at [2] repeats the one at [0]; an update takes each key once");

  table.insert(int64s({2, 8, 9}), std::vector{counting({3}, 20)});
  CHECK(contents() == "int64 [1,2,8,9] int32 [10,20,21,22]");
  CHECK(show(table.write_update(first.ticket, std::vector{counting({3}, 30)})) == "uint32 [1]");
  table.end_update(first.ticket);
  CHECK(contents() == "int64 [9,1,3] int32 [22,30,32]");
  CHECK(show(table.read_update(second.ticket)[0]) == "int32 [0,32]");
}

TEST_CASE("eviction takes the oldest keys that no update holds, as a plain list does") {
  constexpr size_t kMost = 4;
  auto options = table_options({DType::kInt64}, {counting({})});
  options.max_entries = kMost;
  LookupTable table(options);
  std::vector<int64_t> by_age;
  std::vector<std::pair<Updates::Ticket, int64_t>> open;
  const auto use = [&](int64_t key) {
    std::erase(by_age, key);
    by_age.push_back(key);
  };
  const auto evict = [&] {
    for (size_t i = 0; by_age.size() > kMost && i + 1 < by_age.size();) {
      if (std::ranges::count(open, by_age[i], &std::pair<Updates::Ticket, int64_t>::second) > 0) {
        ++i;
      } else {
        std::erase(by_age, int64_t{by_age[i]});
      }
    }
  };
  Random random(9);
  for (uint32_t step = 0; step < scaled(20'000); ++step) {
    const int64_t key = random.below(16);
    const uint32_t action = random.below(8);
    if (action < 2 && open.size() < 12) {
      open.emplace_back(table.begin_update(int64s({key})).ticket, key);
    } else if (action < 4 && !open.empty()) {
      std::swap(open[random.below(open.size())], open.back());
      table.end_update(open.back().first);
      open.pop_back();
      evict();
    } else if (action == 4) {
      table.lookup(int64s({key}), Batching::kFirst);
      if (std::ranges::count(by_age, key) > 0) use(key);
    } else if (action == 5 && random.one_in(3)) {
      table.remove(int64s({key}));
      std::erase(by_age, key);
    } else {
      table.insert(int64s({key}), std::vector{counting({1})});
      use(key);
      evict();
    }
    const Tensor keys = table.entries({}, table.size(), Batching::kFirst).keys;
    REQUIRE(std::ranges::equal(keys.values<int64_t>(), by_age));
  }
}

TEST_CASE("chaining stores each state under the next chunk, and starts from it next time") {
  LookupTable table(table_options({DType::kInt64}, {filled(DType::kInt64, {}, 0)}));
  const Chaining chaining{.interval = 4, .start_time = 0};
  const Tensor times = int64s({0, 1, 2, 4, 5, 13}).reshaped({2, 3});
  const auto run_sums = [&] {
    const Tensor start = chaining.start_states(table, times)[0];
    const auto [a, b] = std::pair(start.values<int64_t>()[0], start.values<int64_t>()[1]);
    const std::vector sums{int64s({a + 1, a + 3, a + 6, b + 10, b + 30, b + 60}).reshaped({2, 3})};
    chaining.store(table, times, sums);
    const auto all = table.entries({}, table.size(), Batching::kFirst);
    return interpolate("{}; {} {}; {}", show(start), show(all.keys), show(all.values[0]),
                       show(end_state(table, times, sums)[0]));
  };
  CHECK(run_sums() == "int64 [0,0]; int64 [1,2,3,4] int64 [6,10,30,60]; int64 [60]");
  CHECK(run_sums() == "int64 [0,6]; int64 [1,2,3,4] int64 [6,16,36,66]; int64 [66]");
}

TEST_CASE("the checksum is XXH64, however its input is cut") {
  Checksum checksum;
  CHECK(checksum.value() == 0xef46db3751d8e999);
  const std::string text(100, 'x');
  checksum.add(std::string_view(text).substr(0, 37));
  checksum.add(std::string_view(text).substr(37));
  CHECK(checksum.value() == hash_bytes(text, 0));
}

}  // namespace tensornest::test
