#pragma once

#include <cstdint>
#include <span>

#include "lookup/lookup_table.h"

namespace tensornest {

// Carries a model's state between windows of one time series. Time is cut into chunks, and a table
// with int64 keys and the start state as its default keeps the state to enter each chunk with.
// `times` is [batch, window], of any integer dtype.
struct Chaining {
  int64_t interval;  // above 0
  int64_t start_time;

  // Each row's state is that of the chunk of its first time, or the start state in the first chunk.
  LookupTable::Values start_states(LookupTable& table, const Tensor& times) const;

  // `states` has the state after each step, [batch, window, …]. Each is stored under the chunk of
  // the next time, or if that is no later, under the next chunk.
  void store(LookupTable& table, const Tensor& times, std::span<const Tensor> states) const;
};

// The state after the last step of the last row, with a leading axis of 1.
LookupTable::Values end_state(const LookupTable& table, const Tensor& times,
                              std::span<const Tensor> states);

// `times` as int64. Throws unless it is [batch, window], with a step.
Tensor checked_times(const Tensor& times);

}  // namespace tensornest
