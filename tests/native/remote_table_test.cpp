#include "lookup/remote_table.h"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "support.h"

namespace tensornest::test {
namespace {

using namespace std::string_literals;

LookupTable::Options remote_options(KeyType key_type, Nest<Tensor> defaults = {}) {
  std::vector<uint32_t> batch_axes(defaults.leaves.size());
  return {.key_type = std::move(key_type),
          .defaults = std::move(defaults),
          .batch_axes = std::move(batch_axes)};
}

Naming naming_for(bool is_cluster) { return {"p{", "}", is_cluster}; }

Tensor rows_tensor(const std::vector<std::string>& rows) {
  return make_text_tensor(DType::kBytes, {checked_size(rows.size())},
                          [&](size_t i) { return std::string_view(rows[i]); });
}

// Cuts the commands' arguments into rows, as a server does.
std::vector<std::string> rows_in(const Tensor& packed) {
  std::vector<std::string> rows;
  for (std::string_view rest(packed.bytes().data(), packed.bytes().size()); !rest.empty();) {
    rows.emplace_back(rest.substr(4, simd::load<uint32_t>(rest.data())));
    rest.remove_prefix(4 + rows.back().size());
  }
  return rows;
}

}  // namespace

TEST_CASE("a remote row is named by its group and its key as text") {
  const auto names_of = [](const KeyType& type, const Tensor& keys) {
    const Tensor names = RemoteTable(remote_options(type), naming_for(false)).route(keys).names;
    std::string shown;
    for (size_t i = 0; i < names.size(); ++i) {
      shown += std::string(names.text(i).substr(names.text(i).find('}'))) + " ";
    }
    return shown;
  };
  CHECK(names_of({DType::kInt64, {}}, int64s({INT64_MIN, 0})) == "}-9223372036854775808 }0 ");
  CHECK(names_of({DType::kUint64, {}}, vector_of<uint64_t>(DType::kUint64, {UINT64_MAX})) ==
        "}18446744073709551615 ");
  CHECK(names_of({DType::kInt32, {2}}, counting({2, 2}, -1)) == "}-1,0 }1,2 ");

  // XXH64 of no bytes is 0xef46db3751d8e999.
  const RemoteTable table(remote_options({DType::kString, {}}), naming_for(false));
  CHECK(table.route(Tensor::zeros(DType::kString, {})).names.text(0) == "p{153}");
}

TEST_CASE("commands take each key once, are bounded, and in a cluster keep to one group") {
  const bool is_cluster = GENERATE(false, true);
  const uint32_t count = GENERATE(0, 1, 1024, 1025, 6000);
  Random random(count);
  Tensor keys(DType::kInt64, {count});
  for (int64_t& key : keys.mutable_values<int64_t>()) key = random.one_in(2) ? 7 : random.bits();
  const RemoteTable table(remote_options({DType::kInt64, {}}), naming_for(is_cluster));
  const auto [route, names] = table.route(keys);

  const auto order = route.order.values<uint32_t>();
  CHECK(std::set(order.begin(), order.end()).size() == count);
  std::vector<uint32_t> repeats;
  uint32_t start = 0;
  for (const uint32_t end : route.ends.values<uint32_t>()) {
    REQUIRE((end > start && end - start <= kMostKeysPerCommand));
    std::set<std::string_view> tags;
    for (; start < end; ++start) {
      const std::string_view name = names.text(start);
      const int64_t key = keys.values<int64_t>()[order[start]];
      REQUIRE(name.ends_with("}" + to_text(key)));
      tags.insert(name.substr(0, name.find('}')));
      if (key == 7) repeats.push_back(order[start]);
    }
    if (is_cluster) REQUIRE(tags.size() == 1);
  }
  CHECK(start == count);
  CHECK(std::ranges::is_sorted(repeats));
  if (!is_cluster) CHECK(route.ends.size() == ceil_div(count, kMostKeysPerCommand));
}

TEST_CASE("rows that went through a server give what a local table gives") {
  const DType dtype = GENERATE(DType::kBool, DType::kInt16, DType::kFloat64, DType::kString);
  const uint32_t axis = GENERATE(0, 1, 2);
  const Threads threads(GENERATE(1, 3));
  LookupTable::Options options = remote_options(
      {DType::kInt32, {}},
      {{"a", "b", "c"}, {sample(dtype, {2, 3}, 9), counting({0}), sample(DType::kBytes, {}, 5)}});
  options.batch_axes[0] = axis;
  const Tensor keys = counting({4, 10});
  Shape shape = {2, 3};
  for (const uint32_t size : {10, 4}) shape.insert(shape.begin() + axis, size);
  const std::vector values = {
      sample(dtype, shape, 0), counting({4, 10, 0}),
      make_text_tensor(DType::kBytes, {4, 10}, [](size_t i) { return std::string(i, 'x'); })};

  const RemoteTable remote(options, naming_for(true));
  const KeyRoute route = remote.route(keys).route;
  std::vector<std::string> rows = rows_in(pack_rows(remote.layout(), route, values, 1));
  LookupTable local(options);
  local.insert(keys, values);
  rows[3].clear();
  rows[8].resize(sizeof(Stamp));
  const auto order = route.order.values<uint32_t>();
  local.remove(vector_of(DType::kInt32, {order[3], order[8]}));

  const std::vector<Tensor> expected = local.lookup(keys);
  const std::vector<Tensor> unpacked = unpack_rows(remote.layout(), route, rows_tensor(rows));
  for (size_t i = 0; i < expected.size(); ++i) CHECK(show(unpacked[i]) == show(expected[i]));
}

TEST_CASE("a stored row has its documented bytes, and no other length is read") {
  const RemoteTable table(
      remote_options({DType::kInt32, {}},
                     {{"name", "n"}, {sample(DType::kString, {}, 0), counting({})}}),
      naming_for(false));
  const KeyRoute route = table.route(counting({1})).route;
  const std::vector values = {sample(DType::kString, {1}, 42), counting({1}, 258)};
  const std::string row = "\7\0\0\0\0\0\0\0\1\2\0\0\0"s + "42" + "\2\1\0\0"s;
  CHECK(rows_in(pack_rows(table.layout(), route, values, 7)) == std::vector{row});

  const auto problem_of = [&](const std::string& stored) {
    return error_of([&] { unpack_rows(table.layout(), route, rows_tensor({stored})); });
  };
  const std::string damaged = "DATA_LOSS: the stored row of the key at [0] is damaged: ";
  for (size_t length = 1; length < row.size(); ++length) {
    if (length != sizeof(Stamp)) CHECK(problem_of(row.substr(0, length)).starts_with(damaged));
  }
  CHECK(problem_of(row + "!") == damaged + "it has 20 bytes, expected 19");
  CHECK(problem_of(std::string(row).replace(8, 1, "\2")) ==
        damaged + "its version is 2, expected 1");
  CHECK(problem_of(std::string(row).replace(9, 4, "\xff\xff\xff\xff")) ==
        damaged + "its 19 bytes end inside name");
  CHECK(problem_of(std::string(row).replace(14, 1, "\xc3")) == damaged + "name is not UTF-8");
}

TEST_CASE("an update expects the stamps that it read, unless this process wrote meanwhile") {
  RemoteTable table(remote_options({DType::kInt64, {}}), naming_for(false));
  const Tensor keys = int64s({5, 6});
  const KeyRoute route = table.route(keys).route;
  const auto ticket = table.begin_update(keys).ticket;
  const Tensor read = stamps_of_rows(route, rows_tensor({"AAAAAAAA", "BBBBBBBB\1"}));
  table.note_write(int64s({5}));
  const Tensor packed = table.pack_update(ticket, route, {}, 0, read);
  CHECK(packed.text(0).find("AAAAAAAA") == std::string::npos);
  CHECK(packed.text(0).substr(21) == "BBBBBBBB\11\0\0\0\0\0\0\0\0\0\0\0\1"s);
  CHECK(error_of([&] { stamps_of_rows(route, rows_tensor({"AAAAAAAA", ""})); }) ==
        "DATA_LOSS: the stored row of the key at [1] is damaged: it has no stamp");
}

TEST_CASE("the servers' answers return to the order of the keys") {
  const KeyRoute route = {{2, 2}, vector_of<uint32_t>(DType::kUint32, {3, 0, 2, 1}), counting({})};
  const Tensor answers = vector_of<uint8_t>(DType::kUint8, {0, 1, 1, 0});
  CHECK(show(answers_by_key(route, answers)) == "bool [[true,false],[true,false]]");
  CHECK(show(refused_keys(route, answers)) == "uint32 [1,3]");
  CHECK(error_of([&] { answers_by_key(route, Tensor::zeros(DType::kUint8, {3})); }) ==
        "DATA_LOSS: got 3 answers for 4 keys");
}

}  // namespace tensornest::test
