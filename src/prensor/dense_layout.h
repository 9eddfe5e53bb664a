#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "prensor/dense.h"

namespace tensornest::padding {

using Records = std::optional<std::span<const uint32_t>>;

// Elements [begin, end) of some level, bound for consecutive cells of that level's axis.
struct Run {
  uint32_t begin;
  uint32_t end;
  uint32_t cell;

  uint32_t size() const noexcept { return end - begin; }
};

// Decides the size of each axis, and where each value goes.
class Layout {
 public:
  Layout(const Leaf& leaf, const DenseOptions& options, Records records)
      : leaf_(leaf), options_(options), records_(records) {
    plan_levels();
    // Consecutive records are one long run.
    const auto is_gap = [](uint32_t record, uint32_t next) { return next != record + 1; };
    if (records && !records->empty() &&
        std::ranges::adjacent_find(*records, is_gap) == records->end()) {
      first_record_ = records->front();
      records_.reset();
    }
    const uint32_t count = records ? checked_size(records->size()) : leaf.record_count;
    if (last_axis_ != nullptr && !(is_one_list() && measure_lists(count))) {
      if (is_measured_as_whole()) {
        measure(0, {0, count, 0});
      } else {
        for_each_record_run(0, count, [&](Run run) { measure(0, run); });
      }
    }
    shape_ = {count};
    for (Level& level : levels_) {
      if (!level.is_axis) continue;
      level.size = std::max(level.size, std::min(leaf.steps[level.step].known_length, level.limit));
      if (&level == last_axis_ && options.pad_to_multiple_of) {
        const uint32_t multiple = *options.pad_to_multiple_of;
        level.size = checked_mul(ceil_div(level.size, multiple), multiple);
      }
      shape_.push_back(level.size);
    }
  }

  const Shape& shape() const noexcept { return shape_; }
  bool is_in_order() const noexcept { return !records_; }

  // Calls `emit(run)` with the values of output rows [begin, end), in order. A run may be empty.
  template <class Emit>
  void for_each_value_run(uint32_t begin, uint32_t end, const Emit& emit) const {
    for_each_record_run(begin, end, [&](Run run) { place(0, run, emit); });
  }

  // An element of some level, and the cell that it has among those of the axes so far.
  struct Place {
    uint32_t element;
    uint32_t cell;
  };

  // Whether the values lie in lists with nothing absent. Then there is the shorter way below, which
  // takes a level at a time, and never branches on a list's length.
  bool ends_in_lists() const noexcept {
    constexpr uint32_t kMostListsInRow = 1 << 16;  // each takes more memory than a cell
    return last_axis_ != nullptr && last_axis_ == &levels_.back() &&
           lists_in_row() <= kMostListsInRow;
  }

  // The parents of the last lists of output rows [begin, end), whose cells count from row `begin`.
  [[gnu::noinline]] void find_lists(uint32_t begin, uint32_t end, Buffer<Place>& places,
                                    Buffer<Place>& spare) const {
    const size_t most = ((end - begin) * lists_in_row()) + kLanes;
    const uint32_t* const records = records_ ? records_->data() : nullptr;
    places.truncate(0);
    Place* out = places.reserve_more(most);
    for (uint32_t row = begin; row < end; ++row) {
      *out++ = {records != nullptr ? records[row] : first_record_ + row, row - begin};
    }
    places.advance(end - begin);
    for (const Level& level : std::span(levels_).first(levels_.size() - 1)) {
      spare.truncate(0);
      out = spare.reserve_more(most);
      for_each_kept(level, places, [&](Run run) {
        uint32_t done = 0;
        do {
          for (uint32_t i = done; i < done + kLanes; ++i) out[i] = {run.begin + i, run.cell + i};
          done += kLanes;
        } while (done < run.size());
        out += run.size();
      });
      spare.advance(out - spare.data());
      std::swap(places, spare);
    }
  }

  // The runs of those lists that are not empty. Returns how many.
  [[gnu::noinline]] size_t write_list_runs(std::span<const Place> lists, Run* runs) const noexcept {
    Run* out = runs;
    for_each_kept(*last_axis_, lists, [&](Run run) {
      *out = run;
      out += run.size() > 0 ? 1 : 0;
    });
    return out - runs;
  }

 private:
  struct Level {
    const Partition* partition;
    size_t step;
    bool is_axis;
    uint32_t limit = UINT32_MAX;  // the longest list that fits
    uint32_t size = 0;
  };

  // So many places are written at once, and the next list overwrites any excess.
  static constexpr uint32_t kLanes = 8;

  bool is_one_list() const noexcept { return levels_.size() == 1 && last_axis_ != nullptr; }

  // Whether the rows are all the records in another order, as those of a batch that was fetched for
  // itself are, and no list can be too long, which would be reported in the order of the rows.
  bool is_measured_as_whole() const {
    const auto has_limit = [](const Level& level) { return level.limit != UINT32_MAX; };
    if (!records_ || records_->size() != leaf_.record_count) return false;
    if (!options_.truncate_side && std::ranges::any_of(levels_, has_limit)) return false;
    Buffer<bool> is_row(leaf_.record_count, false);
    for (const uint32_t record : *records_) is_row[record] = true;
    return std::ranges::find(is_row, false) == is_row.end();
  }

  uint64_t lists_in_row() const noexcept {
    uint64_t count = 1;
    for (const Level& level : levels_)
      count *= level.is_axis && &level != last_axis_ ? level.size : 1;
    return count;
  }

  // Calls `visit` with the elements of each parent that truncation keeps.
  template <class Visit>
  [[gnu::always_inline]] void for_each_kept(const Level& level, std::span<const Place> parents,
                                            Visit visit) const {
    const uint32_t limit = level.limit;
    const uint32_t width = level.is_axis ? level.size : 1;
    const uint32_t cuts_left = options_.truncate_side == Side::kLeft ? UINT32_MAX : 0;
    const uint32_t pads_left = options_.pad_side == Side::kLeft ? UINT32_MAX : 0;
    level.partition->with_start([&](auto start) __attribute__((always_inline)) {
      for (const auto [parent, cell] : parents) {
        const uint32_t length = start(parent + 1) - start(parent);
        const uint32_t size = std::min(length, limit);
        const uint32_t first = start(parent) + ((length - size) & cuts_left);
        visit(Run{first, first + size, (cell * width) + ((width - size) & pads_left)});
      }
    });
  }

  void plan_levels() {
    size_t axis_count = 0;
    for (size_t step = 0; step < leaf_.steps.size(); ++step) {
      const Partition& partition = leaf_.steps[step].partition;
      const bool is_axis = leaf_.steps[step].role == Leaf::Role::kList;
      if (is_axis || partition.size() < partition.parent_count()) {
        levels_.push_back({.partition = &partition, .step = step, .is_axis = is_axis});
      }
      axis_count += is_axis ? 1 : 0;
    }
    if (options_.shape && options_.shape->size() != axis_count) {
      fail(Code::kInvalidArgument,
           "shape has {} sizes, but {} has {} list axes (shape leaves out the record axis)",
           options_.shape->size(), leaf_.name, axis_count);
    }
    size_t axis = 0;
    for (Level& level : levels_) {
      if (!level.is_axis) continue;
      last_axis_ = &level;
      if (options_.shape && (*options_.shape)[axis]) {
        level.limit = level.size = *(*options_.shape)[axis];
      }
      ++axis;
    }
    if (options_.max_length || options_.pad_to_multiple_of) limit_last_axis();
  }

  void limit_last_axis() {
    if (last_axis_ == nullptr) {
      fail(Code::kInvalidArgument,
           "{} is in no list, so maxLength and padToMultipleOf cannot apply", leaf_.name);
    }
    const uint32_t fixed = last_axis_->size;
    const uint32_t max_length = options_.max_length.value_or(UINT32_MAX);
    if (fixed > max_length || fixed % options_.pad_to_multiple_of.value_or(1) != 0) {
      fail(Code::kInvalidArgument,
           "shape fixes the last axis of {} at {}, which contradicts maxLength or padToMultipleOf",
           leaf_.name, fixed);
    }
    last_axis_->limit = std::min(last_axis_->limit, max_length);
  }

  template <class Visit>
  void for_each_record_run(uint32_t begin, uint32_t end, const Visit& visit) const {
    if (!records_) {
      visit(Run{first_record_ + begin, first_record_ + end, begin});
      return;
    }
    for (uint32_t row = begin; row < end; ++row) {
      visit(Run{(*records_)[row], (*records_)[row] + 1, row});
    }
  }

  template <class Visit>
  [[gnu::always_inline]] void for_each_list(uint32_t begin, uint32_t end, Visit visit) const {
    const uint32_t* const records = records_ ? records_->data() : nullptr;
    last_axis_->partition->with_start([&](auto start) {
      for (uint32_t row = begin; row < end; ++row) {
        const uint32_t record = records != nullptr ? records[row] : first_record_ + row;
        const uint32_t first = start(record);
        visit(first, start(record + 1) - first);
      }
    });
  }

  // False if a list does not fit, which `measure` then reports.
  bool measure_lists(uint32_t count) noexcept {
    Level& level = *last_axis_;
    if (options_.truncate_side && level.size == level.limit) return true;
    uint32_t longest = 0;
    for_each_list(0, count,
                  [&](uint32_t, uint32_t length) { longest = std::max(longest, length); });
    level.size = std::max(level.size, std::min(longest, level.limit));
    return options_.truncate_side || longest <= level.limit;
  }

  // The elements of `parent` that truncation keeps. The caller sets their cell.
  [[gnu::always_inline]] Run kept(const Level& level, uint32_t parent) const {
    const uint32_t begin = level.partition->start(parent);
    const uint32_t end = level.partition->start(parent + 1);
    if (!options_.truncate_side && end - begin > level.limit) {
      fail_too_long(level, parent, end - begin);
    }
    const uint32_t size = std::min(end - begin, level.limit);
    return options_.truncate_side == Side::kLeft ? Run{end - size, end, 0}
                                                 : Run{begin, begin + size, 0};
  }

  [[noreturn]] void fail_too_long(const Level& level, uint32_t parent, uint32_t length) const {
    const auto axis =
        std::count_if(levels_.data(), &level + 1, [](const Level& outer) { return outer.is_axis; });
    fail(Code::kInvalidArgument,
         "{} has a list of {} on axis {} in record {}, but only {} fit; set truncateSide to cut it",
         leaf_.name, length, axis, leaf_.record_of(level.step, parent), level.limit);
  }

  void measure(size_t depth, Run run) {
    Level& level = levels_[depth];
    if (!level.is_axis) {
      measure(depth + 1, {level.partition->start(run.begin), level.partition->start(run.end), 0});
      return;
    }
    uint32_t longest = 0;
    level.partition->with_start([&](auto start) {
      uint32_t most = 0;
      for (uint32_t i = run.begin; i < run.end; ++i) most = std::max(most, start(i + 1) - start(i));
      longest = most;
    });
    if (longest <= level.limit) {
      level.size = std::max(level.size, longest);
      if (&level == last_axis_) return;
      measure(depth + 1, {level.partition->start(run.begin), level.partition->start(run.end), 0});
      return;
    }
    for (uint32_t parent = run.begin; parent < run.end; ++parent) {
      const Run elements = kept(level, parent);
      level.size = std::max(level.size, elements.size());
      if (&level != last_axis_) measure(depth + 1, elements);
    }
  }

  template <class Emit>
  void place(size_t depth, Run run, const Emit& emit) const {
    if (depth == levels_.size()) {
      emit(run);
      return;
    }
    const Level& level = levels_[depth];
    if (!level.is_axis) {
      const Run present{level.partition->start(run.begin), level.partition->start(run.end),
                        run.cell};
      if (present.size() == 0) return;
      if (present.size() == run.size()) {
        place(depth + 1, present, emit);
        return;
      }
    }
    const bool is_innermost = depth + 1 == levels_.size();
    for (uint32_t i = 0; i < run.size(); ++i) {
      Run elements = kept(level, run.begin + i);
      elements.cell = run.cell + i;
      if (level.is_axis) {
        elements.cell *= level.size;
        if (options_.pad_side == Side::kLeft) elements.cell += level.size - elements.size();
      }
      if (is_innermost) {
        emit(elements);
      } else if (elements.size() > 0) {
        place(depth + 1, elements, emit);
      }
    }
  }

  const Leaf& leaf_;
  const DenseOptions& options_;
  Records records_;
  uint32_t first_record_ = 0;  // without `records_`
  std::vector<Level> levels_;  // without the optional steps where nothing is absent
  Level* last_axis_ = nullptr;
  Shape shape_;
};

}  // namespace tensornest::padding
