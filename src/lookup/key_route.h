#pragma once

#include <cstdint>
#include <string>

#include "lookup/keys.h"

// Which commands carry the keys of a batch to the servers, and under which names. Stored rows are
// found by these names, so they must not change: docs/redis.md has the format.
namespace tensornest {

// A cluster lets a command name only the keys of one slot, so rows share this many hash tags.
inline constexpr uint32_t kRowGroups = 256;
// A server runs one command at a time, so a longer one would stall its other clients.
inline constexpr uint32_t kMostKeysPerCommand = 1024;

// A row's name is `before_group`, its group, `before_key`, and its key as text.
struct Naming {
  std::string before_group;
  std::string before_key;
  bool is_cluster;
};

struct KeyRoute {
  Shape keys_shape;
  // uint32: the positions of the keys, as they are sent. A repeated key keeps its order.
  Tensor order;
  // uint32: where in `order` each command ends.
  Tensor ends;
};

struct NamedRoute {
  KeyRoute route;
  Tensor names;  // as they are sent
};

NamedRoute route_keys(const Keys& keys, const Naming& naming);

// `answers` has a byte for each key as it was sent, which is 0 for no. Gives bools like the keys.
Tensor answers_by_key(const KeyRoute& route, const Tensor& answers);
// The positions of the keys whose answer is no, in rising order.
Tensor refused_keys(const KeyRoute& route, const Tensor& answers);

}  // namespace tensornest
