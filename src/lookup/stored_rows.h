#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "lookup/key_route.h"
#include "lookup/values.h"

// Values as a server holds them. docs/redis.md has the format, which must not change.
namespace tensornest {

// A random number that names one write. A row starts with it, and a placeholder is nothing else.
using Stamp = uint64_t;

// A bytes tensor with an element for each command of `route`: its rows, each after its length as a
// uint32. `expected` is empty, or has a stamp for each key, which then goes before the length.
Tensor pack_rows(const ValueLayout& layout, const KeyRoute& route, std::span<const Tensor> values,
                 Stamp stamp, std::span<const Stamp> expected = {});

// `rows` is a bytes tensor with an element for each key as it was sent, which is empty for an
// absent one. That and a placeholder give the defaults.
std::vector<Tensor> unpack_rows(const ValueLayout& layout, const KeyRoute& route,
                                const Tensor& rows);

// The stamp of each key, as uint64. None is absent.
Tensor stamps_of_rows(const KeyRoute& route, const Tensor& rows);

}  // namespace tensornest
