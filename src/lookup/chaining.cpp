#include "lookup/chaining.h"

#include <algorithm>
#include <limits>

#include "tensor/convert.h"

namespace tensornest {
namespace {

int64_t floor_div(int64_t time, int64_t interval) {
  return (time / interval) - (time % interval < 0 ? 1 : 0);
}

}  // namespace

Tensor checked_times(const Tensor& times) {
  if (times.shape().size() != 2 || times.size() == 0) {
    fail(Code::kInvalidArgument, "times must be [batch, window] with at least one step, but is {}",
         describe(times));
  }
  Tensor integers = as_integers(times, "times");
  const std::span<const int64_t> values = integers.values<int64_t>();
  const auto last = std::ranges::find(values, std::numeric_limits<int64_t>::max());
  if (last != values.end()) {
    fail(Code::kOutOfRange, "times has {}{}, which no time can follow", *last,
         place_to_text(last - values.begin(), times.shape()));
  }
  return integers;
}

LookupTable::Values Chaining::start_states(LookupTable& table, const Tensor& times) const {
  const Tensor steps = checked_times(times);
  Tensor keys(DType::kInt64, {times.shape()[0]});
  // No state is ever stored under this key, since each goes to a later chunk than its own.
  constexpr int64_t kNeverStored = std::numeric_limits<int64_t>::min();
  for (size_t row = 0; row < keys.size(); ++row) {
    const int64_t chunk = floor_div(steps.values<int64_t>()[row * times.shape()[1]], interval);
    keys.mutable_values<int64_t>()[row] =
        chunk == floor_div(start_time, interval) ? kNeverStored : chunk;
  }
  return table.lookup(keys);
}

void Chaining::store(LookupTable& table, const Tensor& times,
                     std::span<const Tensor> states) const {
  const Tensor checked = checked_times(times);
  const std::span<const int64_t> steps = checked.values<int64_t>();
  Tensor keys(DType::kInt64, times.shape());
  for (size_t i = 0; i < steps.size(); ++i) {
    const int64_t next = (i + 1) % times.shape()[1] == 0 ? steps[i] + 1 : steps[i + 1];
    keys.mutable_values<int64_t>()[i] =
        std::max(floor_div(next, interval), floor_div(steps[i], interval) + 1);
  }
  table.insert(keys, states);
}

LookupTable::Values end_state(const LookupTable& table, const Tensor& times,
                              std::span<const Tensor> states) {
  table.layout().check(states, checked_times(times).shape(), Batching::kFirst);
  const auto last = static_cast<uint32_t>(times.size() - 1);
  LookupTable::Values end;
  for (const Tensor& state : states) {
    Shape steps(state.shape().begin() + 1, state.shape().end());
    steps[0] = times.size();
    end.push_back(take_rows(state.reshaped(steps), {&last, 1}));
  }
  return end;
}

}  // namespace tensornest
