#include "base/thread_pool.h"
#include "expression/operations.h"
#include "expression/steps.h"

namespace tensornest::expression {
namespace {

// As bools, they say which lists are not empty.
template <class T>
Tensor list_lengths(const Partition& lists) {
  Tensor lengths(std::is_same_v<T, bool> ? DType::kBool : DType::kInt64, {lists.parent_count()});
  T* const out = lengths.mutable_values<T>().data();
  parallel_ranges(lengths.size(), lengths.bytes().size(), [&](size_t begin, size_t end) {
    lists.with_start([=](auto start) {
      for (size_t i = begin; i < end; ++i) out[i] = static_cast<T>(start(i + 1) - start(i));
    });
  });
  return lengths;
}

Tensor positions_in(const Partition& lists, bool is_from_end) {
  Tensor positions(DType::kInt64, {lists.size()});
  int64_t* const out = positions.mutable_values<int64_t>().data();
  const Buffer<uint32_t> parents = lists.parents();
  parallel_ranges(positions.size(), positions.bytes().size(), [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      out[i] = static_cast<int64_t>(i) - lists.start(parents[i] + (is_from_end ? 1 : 0));
    }
  });
  return positions;
}

Expression with_measure(const Expression& in, Query path, Name name, DType dtype) {
  const Place place = find_field(in, path);
  const Ref<Tensor> values = in.graph->add(
      interpolate("lengths {}", dtype),
      dtype == DType::kBool ? list_lengths<bool> : list_lengths<int64_t>, place.field().levels[0]);
  const Ref<Partition> everywhere = each_element(*in.graph, place.parent().field().present());
  return with_field(in, place.parent(), name, Field::leaf({everywhere}, values, dtype));
}

}  // namespace

Expression size(const Expression& in, Query path, Name name) {
  return with_measure(in, path, name, DType::kInt64);
}

Expression has(const Expression& in, Query path, Name name) {
  return with_measure(in, path, name, DType::kBool);
}

Expression index(const Expression& in, Query path, Name name, bool is_from_end) {
  const Place place = find_field(in, path);
  const Ref<Partition> lists = place.field().levels[0];
  const Ref<Tensor> positions = in.graph->add(
      is_from_end ? "positions from end" : "positions",
      [=](const Partition& level) { return positions_in(level, is_from_end); }, lists);
  Field field = Field::leaf({lists}, positions, DType::kInt64);
  if (place.field().repeated()) field.levels.push_back(each_element(*in.graph, lists));
  return with_field(in, place.parent(), name, std::move(field));
}

Expression record_index(const Expression& in, Name name) {
  return with_field(in, root_of(in), name,
                    Field::leaf({in.root.present()}, in.record_numbers, DType::kInt64));
}

}  // namespace tensornest::expression
