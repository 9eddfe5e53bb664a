#include "../lookup_support.h"
#include "lookup/chaining.h"
#include "lookup/remote_table.h"
#include "sweep.h"

namespace tensornest::test::lookups {
namespace {

using Numbers = std::vector<int64_t>;

// Text of more than 15 bytes has a block of its own.
Tensor long_texts(const Shape& shape, int32_t first) {
  return make_text_tensor(DType::kString, shape, [&](size_t i) {
    return std::string(i % 2 == 0 ? 16 : 1, 'v') + to_text(first + i);
  });
}

std::vector<Tensor> values_for(uint32_t count, int32_t first) {
  return {counting({count, 2}, first), long_texts({count}, first)};
}

// A table that holds all the keys that its index can, and has an update open.
struct Fixture {
  explicit Fixture(const KeyType& type, std::optional<uint32_t> max_entries) : key_type(type) {
    auto options = table_options(type, {counting({2}), long_texts({}, 0)});
    options.max_entries = max_entries;
    table.emplace(options);
    table->insert(keys({1, 2, 3, 4, 15, 16, 17, 18, 19}), values_for(9, 100));
    ticket = table->begin_update(keys({2, 36, 17})).ticket;
  }

  Tensor keys(const Numbers& numbers) const { return keys_for(key_type, numbers); }

  // The entries in their order of use, what the index finds, and what the updates know.
  std::string use_up() {
    const auto all = table->entries({}, table->size(), Batching::kFirst);
    std::string text = show(all.keys) + show(all.values) + show(table->has(probes));
    const auto [next, awaited] = table->begin_update(probes);
    text += interpolate("ticket {} awaits {}", next, awaited.size());
    return text + show(table->write_update(ticket, values_for(3, 0)));
  }

  KeyType key_type;
  Tensor probes = keys({1, 2, 19, 36, 37, 38, 39});
  std::optional<LookupTable> table;
  LookupTable::Ticket ticket;
};

template <class Change>
std::string sweep_table(const KeyType& type, std::optional<uint32_t> max_entries, Change change) {
  return sweep_change([&] { return std::make_unique<Fixture>(type, max_entries); },
                      [&](Fixture& fixture) { change(*fixture.table, fixture.ticket); },
                      [](Fixture& fixture) { return fixture.use_up(); });
}

TEST_CASE("a table that runs out of memory is unchanged") {
  using Limit = std::optional<uint32_t>;
  const auto form = GENERATE(std::pair(KeyType{DType::kInt64}, Limit()),
                             std::pair(KeyType{DType::kString}, Limit(10)),
                             std::pair(KeyType{DType::kInt32, {2}}, Limit(9)));
  const KeyType& key_type = form.first;
  const Limit limit = form.second;
  CAPTURE(to_text(key_type.dtype));
  const Tensor keys = keys_for(key_type, {37, 17, 38, 1, 37, 39, 5, 6, 7, 8, 9});
  const Tensor distinct = keys_for(key_type, {37, 17, 38, 1, 39, 5, 6, 7, 8});
  const std::vector<Tensor> values = values_for(11, 200);
  const std::vector<Tensor> updated = values_for(3, 300);
  const auto swept = [&](auto change) { return sweep_table(key_type, limit, change); };

  CHECK(swept([&](LookupTable& table, auto) { table.insert(keys, values); }) == kNoFlaw);
  CHECK(swept([&](LookupTable& table, auto) { table.remove(keys); }) == kNoFlaw);
  CHECK(swept([&](LookupTable& table, auto) { table.begin_update(distinct); }) == kNoFlaw);
  CHECK(swept([&](LookupTable& table, auto ticket) { table.write_update(ticket, updated); }) ==
        kNoFlaw);
  if (!limit) return;
  // These change the order of use, which needs memory even to be cleared.
  CHECK(swept([&](LookupTable& table, auto) { table.lookup(keys); }) == kNoFlaw);
  CHECK(swept([&](LookupTable& table, auto ticket) { table.read_update(ticket); }) == kNoFlaw);
  CHECK(swept([&](LookupTable& table, auto) { table.clear(); }) == kNoFlaw);
}

TEST_CASE("clearing a table without a limit, and ending an update, need no memory") {
  Fixture plain({DType::kString}, std::nullopt);
  Fixture limited({DType::kString}, 2);
  REQUIRE(limited.table->size() == 2);
  limited.table->insert(limited.keys({2, 17, 38}), values_for(3, 0));
  limited.table->insert(limited.keys({39}), values_for(1, 0));
  REQUIRE(limited.table->size() == 3);
  {
    const HeapFault fault(0, HeapFault::Span::kLasting);
    plain.table->clear();
    limited.table->end_update(limited.ticket);
  }
  CHECK(plain.table->size() == 0);
  CHECK(limited.table->size() == 2);
}

TEST_CASE("a table that fails while it gains pages, on threads, is unchanged") {
  const Threads threads(2);
  constexpr uint32_t kWidth = 20'000;  // three rows fill a page
  const auto make = [] {
    auto table = std::make_unique<LookupTable>(
        table_options({DType::kInt32}, {Tensor::zeros(DType::kInt32, {kWidth})}));
    table->insert(counting({1}), std::vector{Tensor::zeros(DType::kInt32, {1, kWidth})});
    return table;
  };
  const Tensor keys = counting({12});
  const std::vector values{counting({12, kWidth})};
  const auto describe = [](const LookupTable& table) {
    const auto all = table.entries({}, table.size(), Batching::kFirst);
    return show(all.keys) + show(slice(all.values[0], std::vector{0U, kWidth - 1}, {}));
  };
  CHECK(sweep_change(
            make, [&](LookupTable& table) { table.insert(keys, values); }, describe) == kNoFlaw);
}

TEST_CASE("making and exporting a table leak nothing") {
  auto options = table_options({DType::kString}, {long_texts({2}, 0)});
  options.empty_key = long_texts({}, 1);
  options.capacity = options.max_entries.emplace(20);
  CHECK(sweep_work([&] { return LookupTable(options).lookup(long_texts({2}, 2)); }) == kNoFlaw);
  const Fixture fixture({DType::kString}, 10);
  CHECK(sweep_work([&] { return fixture.table->entries({}, 9, Batching::kFirst).values; }) ==
        kNoFlaw);
}

TEST_CASE("chained states that run out of memory are unchanged") {
  const Chaining chaining{.interval = 2, .start_time = 0};
  const auto make = [] {
    auto table = std::make_unique<LookupTable>(table_options({DType::kInt64}, {long_texts({}, 0)}));
    table->insert(int64s({1}), std::vector{long_texts({1}, 50)});
    return table;
  };
  const Tensor times = int64s({0, 1, 2, 3, 5, 13}).reshaped({2, 3});
  const std::vector states{long_texts({2, 3}, 1)};
  const auto describe = [](const LookupTable& table) {
    const auto all = table.entries({}, table.size(), Batching::kFirst);
    return show(all.keys) + show(all.values);
  };
  CHECK(sweep_change(
            make, [&](LookupTable& table) { chaining.store(table, times, states); }, describe) ==
        kNoFlaw);
  const auto table = make();
  CHECK(sweep_work([&] { return chaining.start_states(*table, times); }) == kNoFlaw);
  CHECK(sweep_work([&] { return end_state(*table, times, states); }) == kNoFlaw);
}

TEST_CASE("a remote table that runs out of memory holds the same keys") {
  const auto options = table_options({DType::kString}, {counting({2}), long_texts({}, 0)});
  const Tensor keys = long_texts({3}, 0);
  const auto make = [&] { return std::make_unique<RemoteTable>(options, Naming{"p{", "}", true}); };
  CHECK(sweep_change(
            make, [&](RemoteTable& table) { table.begin_update(keys); },
            [&](RemoteTable& table) { return to_text(table.begin_update(keys).awaited.size()); }) ==
        kNoFlaw);

  const auto table = make();
  const Tensor key = long_texts({1}, 0);
  const std::vector<Tensor> value = values_for(1, 5);
  const auto round_trip = [&] {
    const KeyRoute route = table->route(key).route;
    const Tensor command = pack_rows(table->layout(), route, value, 7);
    const std::string row(command.text(0).substr(sizeof(uint32_t)));
    return unpack_rows(table->layout(), route, texts({row}, DType::kBytes));
  };
  CHECK(sweep_work(round_trip) == kNoFlaw);
}

}  // namespace
}  // namespace tensornest::test::lookups
