#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <ranges>

#include "rows/groups.h"
#include "rows/matcher.h"
#include "rows/sort.h"
#include "rows/windows.h"
#include "support.h"
#include "text/fingerprint.h"
#include "text/strings.h"

namespace tensornest::test {
namespace {

// `spread` is how many bits they differ in.
Tensor random_integers(Random& random, uint32_t count, uint32_t spread) {
  Tensor values(DType::kInt64, {count});
  for (int64_t& value : values.mutable_values<int64_t>()) {
    value = static_cast<int64_t>(random.bits()) >> (64 - spread + random.below(spread));
  }
  return values;
}

Tensor random_texts(Random& random, uint32_t count) {
  std::vector<std::string> all(count);
  for (std::string& text : all) {
    for (uint32_t i = random.below(6); i > 0; --i)
      text += random.pick({"a", "É", " ", "seven b", {"\0", 1}});
  }
  return texts(all);
}

Partitioned everywhere(const Tensor& values) {
  return {Partition::identity(values.size()), values};
}

std::vector<uint32_t> counted_rows(uint32_t count) {
  std::vector<uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace

TEST_CASE("rows sort as a stable sort has them, at any size and on any number of threads") {
  const Threads threads(GENERATE(1, 3));
  const uint32_t count = GENERATE(0U, 1U, 24U, 25U, 2049U, scaled(60'000));
  const uint32_t spread = GENERATE(3U, 64U);
  Random random(count);
  const Tensor numbers = random_integers(random, count, spread);
  const Tensor words = random_texts(random, count);
  const std::vector<SortKey> keys{{everywhere(numbers), true}, {everywhere(words), false}};
  std::vector<uint32_t> rows = counted_rows(count);
  std::vector<uint32_t> expected = rows;
  std::ranges::stable_sort(expected, {}, [&](uint32_t row) {
    return std::pair(~numbers.values<int64_t>()[row], words.text(row));
  });
  sort_rows(rows, Partition::equal_lists(1, count), keys);
  CHECK(rows == expected);
}

TEST_CASE("keys match as in a map, whether they lie close together or not") {
  const Threads threads(GENERATE(1, 3));
  const uint32_t spread = GENERATE(6U, 64U);
  const uint32_t most = GENERATE(2U, Matcher::kAll);
  Random random(spread);
  const std::vector<Tensor> theirs{random_integers(random, 500, spread), random_texts(random, 500)};
  const uint32_t count = scaled(50'000);
  const std::vector<Tensor> ours{random_integers(random, count, spread),
                                 random_texts(random, count)};
  const auto key_at = [](const std::vector<Tensor>& side, uint32_t row) {
    return std::pair(side[0].values<int64_t>()[row], side[1].text(row));
  };
  std::map<std::pair<int64_t, std::string_view>, std::vector<uint32_t>> known;
  for (uint32_t row = 0; row < 500; ++row) known[key_at(theirs, row)].push_back(row);

  const auto [rows, records] = Matcher({theirs}, Partition::identity(500), 7).find({ours}, most);
  CHECK(!records.empty());
  for (uint32_t row = 0; row < count; ++row) {
    const std::span found = std::span(records).subspan(rows.start(row), rows.length(row));
    REQUIRE(std::ranges::equal(found, known[key_at(ours, row)] | std::views::take(most)));
  }
}

TEST_CASE("a rolling window gives what its rows give, on any number of threads") {
  const Threads threads(GENERATE(1, 3));
  const uint32_t length = GENERATE(1U, 2U, 7U);
  const Reduction reduction = GENERATE(Reduction::kSum, Reduction::kMin);
  const uint32_t count = scaled(40'000);
  Random random(length);
  const Tensor values = random_integers(random, count, 50);
  const Tensor keys = random_integers(random, count, 5);
  const Buffer<uint32_t> groups = number_groups(std::vector{everywhere(keys)}, 0);
  const Partition lists = group_lists(groups);
  const Buffer<uint32_t> rows = rows_by_group(groups, lists);
  const Partitioned results = fold_in_series(everywhere(values), {lists, rows}, reduction,
                                             {length, 1}, nullptr, [](size_t) { FAIL(); });
  std::map<int64_t, std::vector<int64_t>> seen;
  for (uint32_t row = 0; row < count; ++row) {
    std::vector<int64_t>& window = seen[keys.values<int64_t>()[row]];
    window.push_back(values.values<int64_t>()[row]);
    if (window.size() > length) window.erase(window.begin());
    REQUIRE(results.values.values<int64_t>()[row] ==
            (reduction == Reduction::kSum ? std::reduce(window.begin(), window.end())
                                          : std::ranges::min(window)));
  }
}

TEST_CASE("text gives the same on any number of threads as one string at a time") {
  Random random(5);
  const Tensor all = random_texts(random, scaled(30'000));
  const auto results = [](const Tensor& some) {
    return std::vector{texts_in_case(some, LetterCase::kLower), trim_texts(some),
                       substrings(some, 1, 9), text_lengths(some), fingerprints(some)};
  };
  const std::vector<Tensor> plain = results(all);
  const std::string words = show(split_texts(all, nullptr).values);
  for (uint32_t row = 0; row < 200; ++row) {
    const std::vector<Tensor> alone = results(texts({std::string(all.text(row))}));
    for (size_t i = 0; i < alone.size(); ++i)
      REQUIRE(element_to_text(alone[i], 0) == element_to_text(plain[i], row));
  }
  const Threads threads(3);
  CHECK((show(results(all)) == show(plain)));
  CHECK((show(split_texts(all, nullptr).values) == words));
}

}  // namespace tensornest::test
