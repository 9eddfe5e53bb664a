#include "expression/program/value.h"

#include <algorithm>

#include "tensor/take.h"

namespace tensornest::expression {

Picks Picks::owners_of(const Partition& kept) {
  if (kept.is_identity()) return all();
  Picks picks{Buffer<uint32_t>()};
  picks.state_->unlisted = kept;
  return picks;
}

std::span<const uint32_t> Picks::rows() const {
  if (state_->unlisted) {
    state_->rows = state_->unlisted->parents();
    state_->unlisted.reset();
  }
  return state_->rows;
}

Partition Picks::take(const Partition& level) const {
  if (is_all()) return level;
  if (state_->unlisted && level.is_identity()) return Partition::identity(state_->unlisted->size());
  // Records with keys of their own have as many sparse levels as rows. A few do not repay a sort.
  constexpr uint32_t kManyLevels = 8;
  constexpr uint32_t kSparseness = 32;
  const bool is_sparse =
      level.size() < std::min<size_t>(rows().size(), level.parent_count()) / kSparseness;
  if (!is_sparse || ++state_->sparse_level_count < kManyLevels) return level.take(rows());
  if (state_->inverse.empty()) state_->inverse = Partition::invert(rows());
  return level.take_inverted(state_->inverse);
}

Tensor Picks::take(const Tensor& values) const {
  if (is_all()) return values;
  std::optional<Tensor> taken =
      state_->unlisted ? take_kept(values, *state_->unlisted) : std::nullopt;
  return taken ? *std::move(taken) : take_rows(values, rows());
}

uint32_t Trail::record_of(size_t element) const noexcept {
  for (size_t level = levels.size(); level-- > 0;) element = levels[level].parent_of(element);
  return element;
}

void Trail::refuse(size_t element, std::string_view before, std::string_view after) const {
  if (levels.empty()) fail(Code::kInvalidArgument, "{}{}", before, after);
  fail_in_record(Code::kInvalidArgument, before, record_of(element), after);
}

ColumnPtr as_column(const Prensor& prensor) {
  return std::make_shared<Column>(Column{.kind = Column::Kind::kObject,
                                         .present = Partition::identity(prensor.size()),
                                         .fields = prensor.fields()});
}

Prensor as_prensor(const Column& objects) { return {objects.present.size(), objects.fields}; }

}  // namespace tensornest::expression
