#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "base/buffer.h"
#include "dataset/stack.h"
#include "dataset/value.h"

// A dataset is a function from indices to a Route: which rows of which sources make up those
// elements. Transforms only rewrite indices, so any element can be had directly, and no value moves
// until the route is gathered.
namespace tensornest::dataset {

// The two parts differ only below a transform that holds its members still: see `pin`.
struct Epoch {
  uint64_t draw = 0;   // decides the seeds that maps get
  uint64_t order = 0;  // decides shuffles and mixes

  auto operator<=>(const Epoch&) const = default;
};

struct Item {
  Epoch epoch;
  uint64_t index = 0;

  auto operator<=>(const Item&) const = default;
};
using Items = Buffer<Item>;

struct Length {
  uint64_t count = 0;  // if it is endless, as many as 64-bit indices can reach
  bool is_endless = false;
};

// With any but kValues, each leaf of an element gives a size of its outermost list, as a uint32.
enum class Detail : uint8_t {
  kValues,
  kLengths,  // as it is in the records
  kCounts,   // of the values that its feature keeps
  kWidths,   // with the padding that its feature adds to a batch of one
};

// Gives a block for each leaf, with a row for each item.
using Source = std::function<Values(std::span<const Item> items, Detail detail)>;

class Computed;
class Fetched;
struct Packing;

struct Route {
  struct Read {
    std::shared_ptr<const Source> source;
    Items items;
  };
  // Of a source that must first be given these items.
  struct Fetch {
    std::shared_ptr<Fetched> records;
    Items items;
  };
  struct Call {
    std::shared_ptr<Computed> map;
    Items items;
  };
  // The one part's rows, in `count` groups of `size`.
  struct Group {
    uint32_t count;
    uint32_t size;
  };
  // The parts' leaves, side by side.
  struct Zip {};
  // A row for each part, made of that part's rows: see pack.h. For none, it has one empty part.
  struct Pack {
    std::shared_ptr<const Packing> packing;
    uint32_t count;
  };
  // Each row is from one of the parts, which are those inputs that have any.
  struct Merge {
    Buffer<Pick> picks;
    uint32_t first_input;
  };

  std::variant<Read, Fetch, Call, Group, Zip, Pack, Merge> kind;
  std::vector<Route> parts;
};

// Immutable, and cheap to copy. It shares the ownership of all that it reads.
class Dataset {
 public:
  using Router = std::function<Route(Items items)>;

  Dataset(Length length, Router router)
      : length_(length), router_(std::make_shared<const Router>(std::move(router))) {}

  Length length() const noexcept { return length_; }
  // Each index is in range.
  Route route(Items items) const { return (*router_)(std::move(items)); }

 private:
  Length length_;
  std::shared_ptr<const Router> router_;
};

}  // namespace tensornest::dataset
