#include "dataset/combine.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "base/hash.h"

namespace tensornest::dataset {
namespace {

// `choose` gives an item's input, and makes its index one into that input.
Dataset merged(const std::vector<Dataset>& inputs, Length length,
               std::function<uint32_t(Item&)> choose) {
  return {length, [inputs, choose = std::move(choose)](Items items) {
            if (items.empty()) return inputs[0].route({});
            constexpr uint32_t kUnused = UINT32_MAX;
            // A hash table, so that a few items cost no time for each of many inputs.
            Buffer<uint32_t> table(std::bit_ceil(2 * std::min(items.size(), inputs.size())),
                                   kUnused);
            std::vector<std::pair<uint32_t, Items>> parts;
            Buffer<Pick> picks(items.size());
            for (size_t i = 0; i < items.size(); ++i) {
              const uint32_t input = choose(items[i]);
              size_t at = mix_bits(input) & (table.size() - 1);
              while (table[at] != kUnused && parts[table[at]].first != input)
                at = (at + 1) & (table.size() - 1);
              if (table[at] == kUnused) {
                table[at] = parts.size();
                parts.emplace_back(input, Items());
              }
              Items& taken = parts[table[at]].second;
              picks[i] = {table[at], static_cast<uint32_t>(taken.size())};
              taken.push_back(items[i]);
            }
            Route route{Route::Merge{std::move(picks), parts[0].first}};
            for (auto& [input, taken] : parts) {
              route.parts.push_back(inputs[input].route(std::move(taken)));
            }
            return route;
          }};
}

// A balanced tree of two-way mixes. Each cuts its positions into one stretch for every element of
// its rarer side, and gives that side one random place in each stretch. So a position's element is
// known without counting those before it, and any prefix has the proportions almost exactly.
class MixTree {
 public:
  MixTree(const std::vector<Dataset>& inputs, std::span<const uint32_t> weights, uint64_t seed)
      : input_count_(inputs.size()), seed_(mix_bits(seed)) {
    for (size_t i = 0; i < inputs.size(); ++i) nodes_.push_back({weights[i], inputs[i].length()});
    join(0, input_count_);
  }

  Length length() const noexcept { return nodes_.back().length; }

  uint32_t choose(Item& item) const noexcept {
    uint32_t at = nodes_.size() - 1;
    while (at >= input_count_) {
      const Node& node = nodes_[at];
      const Wide rare = nodes_[node.rare].weight;
      const auto stretch = static_cast<uint64_t>(item.index * rare / node.weight);
      const Wide begin = ceil_div(Wide{stretch} * node.weight, rare);
      const Wide end = ceil_div((Wide{stretch} + 1) * node.weight, rare);
      const uint64_t random = mix_bits(mix_bits(mix_bits(seed_ + at) + item.epoch.order) + stretch);
      const Wide place = begin + (random % static_cast<uint64_t>(end - begin));
      at = item.index == place ? node.rare : node.common;
      item.index =
          item.index == place ? stretch : item.index - stretch - (item.index > place ? 1 : 0);
    }
    return at;
  }

 private:
  using Wide = __uint128_t;

  // The inputs come first, and have no sides.
  struct Node {
    uint64_t weight;
    Length length;
    uint32_t rare = 0;
    uint32_t common = 0;
  };

  uint32_t join(uint32_t begin, uint32_t end) {
    if (end - begin == 1) return begin;
    uint32_t rare = join(begin, (begin + end) / 2);
    uint32_t common = join((begin + end) / 2, end);
    if (nodes_[rare].weight > nodes_[common].weight) std::swap(rare, common);
    const Node a = nodes_[rare];
    const Node b = nodes_[common];
    const uint64_t weight = a.weight + b.weight;
    const Wide count = std::min({ceil_div<Wide>(Wide{a.length.count} * weight, a.weight),
                                 Wide{b.length.count} * weight / b.weight, Wide{UINT64_MAX}});
    const Length length{static_cast<uint64_t>(count), a.length.is_endless && b.length.is_endless};
    nodes_.push_back({weight, length, rare, common});
    return nodes_.size() - 1;
  }

  uint32_t input_count_;
  uint64_t seed_;
  std::vector<Node> nodes_;
};

}  // namespace

Dataset zip(const std::vector<Dataset>& inputs) {
  Length length{UINT64_MAX, true};
  for (const Dataset& input : inputs) {
    const auto [count, is_endless] = input.length();
    if (!is_endless && !length.is_endless && count != length.count) {
      fail(Code::kInvalidArgument, "the datasets have the lengths {} and {}", length.count, count);
    }
    length = {std::min(length.count, count), length.is_endless && is_endless};
  }
  return {length, [inputs](Items items) {
            Route route{Route::Zip{}};
            for (const Dataset& input : inputs) {
              route.parts.push_back(input.route(Items::copy_of(items)));
            }
            return route;
          }};
}

Dataset concat(const std::vector<Dataset>& inputs) {
  std::vector<uint64_t> starts;
  Length length;
  for (const Dataset& input : inputs) {
    if (length.is_endless) {
      fail(Code::kInvalidArgument, "datasets[{}] is endless, so nothing can follow it",
           starts.size() - 1);
    }
    const auto [count, is_endless] = input.length();
    const uint64_t room = UINT64_MAX - length.count;
    if (count > room && !is_endless) {
      fail(Code::kOutOfRange, "together they have more than 2^64 - 1 elements");
    }
    starts.push_back(length.count);
    length = {length.count + std::min(count, room), is_endless};
  }
  return merged(inputs, length, [starts = std::move(starts)](Item& item) {
    const auto start = std::ranges::upper_bound(starts, item.index) - 1;
    item.index -= *start;
    return static_cast<uint32_t>(start - starts.begin());
  });
}

Dataset mix(const std::vector<Dataset>& inputs, std::span<const uint32_t> weights, uint64_t seed) {
  const MixTree tree(inputs, weights, seed);
  return merged(inputs, tree.length(), [tree](Item& item) { return tree.choose(item); });
}

}  // namespace tensornest::dataset
