#include "lookup/key_route.h"

#include <array>
#include <charconv>
#include <numeric>
#include <string_view>

#include "base/bytes.h"
#include "base/hash.h"

namespace tensornest {
namespace {

void append_text(Buffer<char>& out, std::string_view text) {
  copy_bytes(out.reserve_more(text.size()), text.data(), text.size());
  out.advance(text.size());
}

template <class Integer>
void append_decimal(Buffer<char>& out, Integer value) {
  constexpr size_t kMostDigits = 20;
  char* const start = out.reserve_more(kMostDigits);
  out.advance(std::to_chars(start, start + kMostDigits, value).ptr - start);
}

// A vector of `count` strings, each of which `append(text, i)` adds to the end of `text`.
template <class Append>
Tensor spell_each(uint32_t count, Append append) {
  Buffer<char> text;
  Buffer<uint32_t> offsets(checked_add(count, 1), 0);
  for (uint32_t i = 0; i < count; ++i) {
    append(text, i);
    offsets[i + 1] = text.size();
  }
  Tensor spelled(DType::kString, {count}, text.size());
  std::ranges::copy(text, spelled.mutable_bytes().begin());
  std::ranges::copy(offsets, spelled.mutable_offsets().begin());
  return spelled;
}

// Integers are in decimal, with commas between those of a vector.
Tensor keys_as_text(const Keys& keys) {
  const Tensor& given = keys.tensor();
  if (is_text(given.dtype())) return given;
  const size_t length = keys.size() == 0 ? 0 : given.size() / keys.size();
  return spell_each(keys.size(), [&](Buffer<char>& text, size_t key) {
    for (size_t i = key * length; i < (key + 1) * length; ++i) {
      if (i > key * length) text.push_back(',');
      if (given.dtype() == DType::kInt32) append_decimal(text, given.values<int32_t>()[i]);
      if (given.dtype() == DType::kInt64) append_decimal(text, given.values<int64_t>()[i]);
      if (given.dtype() == DType::kUint64) append_decimal(text, given.values<uint64_t>()[i]);
    }
  });
}

void sort_by_group(std::span<const uint32_t> groups, std::span<uint32_t> order) noexcept {
  std::array<uint32_t, kRowGroups + 1> starts{};
  for (const uint32_t group : groups) ++starts[group + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (uint32_t i = 0; i < groups.size(); ++i) order[starts[groups[i]]++] = i;
}

}  // namespace

NamedRoute route_keys(const Keys& keys, const Naming& naming) {
  const uint32_t count = keys.size();
  const Tensor texts = keys_as_text(keys);
  Buffer<uint32_t> groups(count);
  for (uint32_t i = 0; i < count; ++i) groups[i] = hash_bytes(texts.text(i), 0) % kRowGroups;

  Tensor positions(DType::kUint32, {count});
  const std::span<uint32_t> order = positions.mutable_values<uint32_t>();
  if (naming.is_cluster) {
    sort_by_group(groups, order);
  } else {
    std::iota(order.begin(), order.end(), 0);
  }

  Buffer<uint32_t> ends;
  for (uint32_t start = 0, end = 1; end <= count; ++end) {
    const bool is_last = end == count || end - start == kMostKeysPerCommand ||
                         (naming.is_cluster && groups[order[end]] != groups[order[start]]);
    if (!is_last) continue;
    ends.push_back(end);
    start = end;
  }

  return {{keys.shape(), positions, Tensor::vector<uint32_t>(DType::kUint32, ends)},
          spell_each(count, [&](Buffer<char>& name, size_t i) {
            append_text(name, naming.before_group);
            append_decimal(name, groups[order[i]]);
            append_text(name, naming.before_key);
            append_text(name, texts.text(order[i]));
          })};
}

Tensor answers_by_key(const KeyRoute& route, const Tensor& answers) {
  const auto order = route.order.values<uint32_t>();
  if (answers.bytes().size() != order.size()) {
    fail(Code::kDataLoss, "got {} answers for {} keys", answers.bytes().size(), order.size());
  }
  Tensor by_key(DType::kBool, route.keys_shape);
  for (size_t i = 0; i < order.size(); ++i) {
    by_key.mutable_values<bool>()[order[i]] = answers.bytes()[i] != 0;
  }
  return by_key;
}

Tensor refused_keys(const KeyRoute& route, const Tensor& answers) {
  const Tensor by_key = answers_by_key(route, answers);
  Buffer<uint32_t> positions;
  for (uint32_t i = 0; i < by_key.size(); ++i) {
    if (!by_key.values<bool>()[i]) positions.push_back(i);
  }
  return Tensor::vector<uint32_t>(DType::kUint32, positions);
}

}  // namespace tensornest
