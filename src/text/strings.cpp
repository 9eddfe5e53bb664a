#include "text/strings.h"

#include <array>
#include <charconv>
#include <cstring>
#include <vector>

#include "base/thread_pool.h"
#include "tensor/convert.h"
#include "tensor/elementwise.h"
#include "tensor/rearrange.h"
#include "tensor/texts.h"
#include "text/code_points.h"

namespace tensornest {
namespace {

// What a text costs besides its bytes, in bytes copied in as long.
constexpr uint64_t kBytesPerText = 64;

uint64_t work_of(const Tensor& texts) noexcept {
  return (4 * uint64_t{texts.bytes().size()}) + (kBytesPerText * texts.size());
}

const Tensor* first_vector(const Tensor* a, const Tensor* b) noexcept {
  return a->shape().empty() ? b : a;
}

// Texts end to end.
struct TextRun {
  Buffer<char> bytes;
  Buffer<uint32_t> offsets{1, 0};

  void end_text() { offsets.push_back(checked_size(bytes.size())); }
  void add(std::string_view text) {
    append_text(bytes, text);
    end_text();
  }
};

// All the strings that `add(run, index)` adds for each element of `like`, in order.
Tensor gather_texts(const Tensor& like, FunctionRef<void(TextRun&, size_t)> add) {
  const size_t task_count = worthwhile_tasks(work_of(like));
  std::vector<Tensor> parts(task_count, like);
  parallel_for(task_count, [&](size_t task, size_t) {
    TextRun run;
    run.bytes.reserve_more(like.bytes().size() / task_count);
    run.offsets.reserve_more((like.size() / task_count) + 1);
    const size_t end = uint64_t{like.size()} * (task + 1) / task_count;
    for (size_t i = uint64_t{like.size()} * task / task_count; i < end; ++i) add(run, i);
    run.bytes.set_capacity(run.bytes.size());
    parts[task] = Tensor::adopt(DType::kString, std::move(run.bytes), std::move(run.offsets));
  });
  return task_count == 1 ? parts[0] : concat(parts, 0);
}

// The same, where it adds just one.
Tensor map_texts(const Tensor& like, FunctionRef<void(TextRun&, size_t)> add) {
  return gather_texts(like, add).reshaped(like.shape());
}

// memmem takes linear time, where std::string_view::find may not.
size_t find_part(std::string_view text, std::string_view part) noexcept {
  if (part.empty()) return 0;
  if (part.size() > text.size()) return std::string_view::npos;
  const void* const found = memmem(text.data(), text.size(), part.data(), part.size());
  return found == nullptr ? std::string_view::npos : static_cast<const char*>(found) - text.data();
}

std::string_view without_first(std::string_view text, int64_t count) noexcept {
  for (; count > 0 && !text.empty(); --count) take_first(text);
  return text;
}

std::string_view without_while(std::string_view text, char32_t (*take)(std::string_view&) noexcept,
                               bool is_space) noexcept {
  for (std::string_view rest = text; !rest.empty() && is_white_space(take(rest)) == is_space;) {
    text = rest;
  }
  return text;
}

// What comes before `rest`, which is the end of `text`.
std::string_view before(std::string_view text, std::string_view rest) noexcept {
  return {text.data(), text.size() - rest.size()};
}

void add_pieces(TextRun& run, std::string_view text, const std::string_view* separator) {
  if (separator != nullptr && !separator->empty()) {
    for (size_t at = 0; (at = find_part(text, *separator)) != std::string_view::npos;) {
      run.add(text.substr(0, at));
      text.remove_prefix(at + separator->size());
    }
    run.add(text);
    return;
  }
  const bool is_by_words = separator == nullptr;
  while (!(text = is_by_words ? without_while(text, take_first, true) : text).empty()) {
    const std::string_view rest =
        is_by_words ? without_while(text, take_first, false) : without_first(text, 1);
    run.add(before(text, rest));
    text = rest;
  }
}

}  // namespace

Tensor text_lengths(const Tensor& texts) {
  Tensor lengths(DType::kInt64, texts.shape());
  const bool is_utf8 = texts.dtype() == DType::kString;
  parallel_ranges(texts.size(), work_of(texts), [&, all = Texts(texts)](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) {
      const size_t length = is_utf8 ? count_characters(all[i]) : all[i].size();
      lengths.mutable_values<int64_t>()[i] = static_cast<int64_t>(length);
    }
  });
  return lengths;
}

Tensor texts_in_case(const Tensor& texts, LetterCase wanted) {
  if (!is_ascii({texts.bytes().data(), texts.bytes().size()})) {
    return map_texts(texts, [wanted, all = Texts(texts)](TextRun& run, size_t i) {
      append_in_case(run.bytes, all[i], wanted);
      run.end_text();
    });
  }
  Tensor changed(DType::kString, texts.shape(), texts.bytes().size());
  std::ranges::copy(texts.offsets(), changed.mutable_offsets().begin());
  std::ranges::transform(texts.bytes(), changed.mutable_bytes().begin(),
                         [wanted](char c) { return ascii_in_case(c, wanted); });
  return changed;
}

Tensor trim_texts(const Tensor& texts) {
  return map_texts(texts, [all = Texts(texts)](TextRun& run, size_t i) {
    run.add(without_while(without_while(all[i], take_first, true), take_last, true));
  });
}

Tensor substrings(const Tensor& texts, int64_t begin, int64_t end) {
  const int64_t first = std::max<int64_t>(std::min(begin, end), 0);
  const int64_t count = std::max({begin, end, first}) - first;
  return map_texts(texts, [=, all = Texts(texts)](TextRun& run, size_t i) {
    const std::string_view text = without_first(all[i], first);
    run.add(count >= std::ssize(text) ? text : before(text, without_first(text, count)));
  });
}

Tensor replace_in_texts(const Tensor& texts, const Tensor& parts, const Tensor& replacements) {
  const Tensor& like = *first_vector(&texts, first_vector(&parts, &replacements));
  return map_texts(like, [all = Texts(texts), old_parts = Texts(parts),
                          new_parts = Texts(replacements)](TextRun& run, size_t i) {
    std::string_view text = all[i];
    const std::string_view part = old_parts[i];
    for (size_t at = 0; (at = find_part(text, part)) != std::string_view::npos;) {
      append_text(run.bytes, text.substr(0, at));
      append_text(run.bytes, new_parts[i]);
      text.remove_prefix(at + part.size());
      if (!part.empty()) continue;
      if (text.empty()) break;
      append_code_point(run.bytes, take_first(text));
    }
    run.add(text);
  });
}

Tensor concat_texts(std::span<const Tensor> parts) {
  const Tensor* like = parts.data();
  for (const Tensor& part : parts) like = first_vector(like, &part);
  return map_texts(*like, [parts](TextRun& run, size_t i) {
    for (const Tensor& part : parts) append_text(run.bytes, Texts(part)[i]);
    run.end_text();
  });
}

Tensor integers_as_text(const Tensor& integers) {
  const bool is_signed = integers.dtype() != DType::kUint64;
  const Tensor wide = is_signed ? convert(integers, DType::kInt64) : integers;
  return map_texts(wide, [is_signed, values = wide.values<uint64_t>()](TextRun& run, size_t i) {
    const bool is_negative = is_signed && static_cast<int64_t>(values[i]) < 0;
    if (is_negative) run.bytes.push_back('-');
    std::array<char, 20> digits;
    const uint64_t magnitude = is_negative ? 0 - values[i] : values[i];
    run.add({digits.data(),
             std::to_chars(digits.data(), digits.data() + digits.size(), magnitude).ptr});
  });
}

Tensor search_texts(TextSearch search, const Tensor& texts, const Tensor& parts) {
  const Tensor& like = *first_vector(&texts, &parts);
  Tensor found(DType::kBool, like.shape());
  parallel_ranges(like.size(), work_of(like), [&](size_t begin, size_t end) {
    const Texts all(texts);
    const Texts wanted(parts);
    bool* const out = found.mutable_values<bool>().data();
    for (size_t i = begin; i < end; ++i) {
      if (search == TextSearch::kContains) {
        out[i] = find_part(all[i], wanted[i]) != std::string_view::npos;
      } else {
        out[i] = search == TextSearch::kStartsWith ? all[i].starts_with(wanted[i])
                                                   : all[i].ends_with(wanted[i]);
      }
    }
  });
  return found;
}

Partitioned split_texts(const Tensor& texts, const std::string_view* separator) {
  Buffer<uint32_t> offsets(checked_add(texts.size(), 1));
  Tensor pieces = gather_texts(texts, [&, all = Texts(texts)](TextRun& run, size_t i) {
    const size_t earlier = run.offsets.size();
    add_pieces(run, all[i], separator);
    offsets[i + 1] = run.offsets.size() - earlier;
  });
  offsets[0] = 0;
  for (size_t i = 1; i < offsets.size(); ++i) offsets[i] += offsets[i - 1];
  return {Partition::from_offsets(std::move(offsets)), std::move(pieces)};
}

}  // namespace tensornest
