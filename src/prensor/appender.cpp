#include "prensor/appender.h"

#include <algorithm>
#include <utility>

#include "base/function_ref.h"
#include "prensor/concat.h"

namespace tensornest {
namespace {

Fields with_leaves_changed(const Fields& fields, FunctionRef<void(Column&)> change) {
  std::vector<Fields::Entry> entries;
  for (const auto& [name, column] : fields.entries()) {
    Column changed = *column;
    if (changed.kind == Column::Kind::kLeaf) change(changed);
    changed.fields = with_leaves_changed(column->fields, change);
    entries.push_back({name, std::make_shared<Column>(std::move(changed))});
  }
  return Fields(std::move(entries));
}

// Where `count` more go. If the buffer must grow, it grows toward the size that `share` predicts.
// A footer may claim anything, and one part may be unlike the rest, so it goes there in steps.
template <class T>
T* room_for(Buffer<T>& buffer, size_t count, double share) {
  constexpr double kMargin = 1.03;
  constexpr double kStep = 4;
  const size_t needed = checked_add(buffer.size(), count);
  if (needed > buffer.capacity()) {
    double likely = share < 1 ? needed * kMargin / std::max(share, 1.0 / kMaxSize) : needed;
    while (likely > kStep * needed) likely /= kStep;
    const bool could_fit = likely * sizeof(T) < kMaxSize / 2.0;
    if (could_fit) buffer.set_capacity(std::max(static_cast<size_t>(likely), needed));
  }
  T* const room = buffer.reserve_more(count);
  buffer.advance(count);
  return room;
}

}  // namespace

void RecordAppender::Values::append(const Tensor& more, double share) {
  if (is_text(dtype)) {
    if (offsets.empty()) offsets.push_back(0);
    std::ranges::transform(more.offsets().subspan(1), room_for(offsets, more.size(), share),
                           [base = bytes.size()](uint32_t end) { return base + end; });
  }
  std::ranges::copy(more.bytes(), room_for(bytes, more.bytes().size(), share));
}

void RecordAppender::append(const Prensor& part, std::span<const double> shares) {
  size_t next = 0;
  const auto take_values = [&](Column& leaf) {
    if (outlines_.empty()) leaves_.push_back({leaf.values->dtype()});
    if (next >= leaves_.size() || leaves_[next].dtype != leaf.values->dtype()) {
      fail(Code::kDataLoss, "a field changes its type from one part of the input to another");
    }
    leaves_[next].append(*leaf.values, next < shares.size() ? shares[next] : 1);
    leaf.values.reset();
    ++next;
  };
  outlines_.emplace_back(part.size(), with_leaves_changed(part.fields(), take_values));
}

Prensor RecordAppender::finish() && {
  std::vector<Tensor> tensors;
  tensors.reserve(leaves_.size());
  for (auto& [dtype, bytes, offsets] : leaves_) {
    if (!offsets.empty()) offsets.set_capacity(offsets.size());
    tensors.push_back(Tensor::adopt(dtype, std::move(bytes), std::move(offsets)));
  }
  const Prensor outline = concat_records(std::move(outlines_));
  size_t next = 0;
  const auto give_values = [&](Column& leaf) { leaf.values = tensors.at(next++); };
  return {outline.size(), with_leaves_changed(outline.fields(), give_values)};
}

}  // namespace tensornest
