#include "formats/json/write.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <optional>
#include <string_view>
#include <utility>

#include "base/text.h"
#include "formats/json/lexer.h"
#include "formats/text_values.h"
#include "prensor/present_fields.h"

namespace tensornest::json {
namespace {

constexpr std::string_view kNullText = "null";

void append_string(Buffer<char>& out, std::string_view text) {
  uint8_t needs_escapes = 0;  // with no early exit, so that the loop vectorises
  for (const char c : text) {
    needs_escapes |= static_cast<uint8_t>(static_cast<uint8_t>(c) < ' ' || c == '"' || c == '\\');
  }
  if (needs_escapes != 0) {
    out.append(quote(text));
    return;
  }
  char* const to = out.reserve_more(checked_add(text.size(), 2));
  to[0] = '"';
  *std::ranges::copy(text, to + 1).out = '"';
  out.advance(text.size() + 2);
}

class JsonWriter {
 public:
  JsonWriter(Buffer<char>& out, bool is_in_bulk) : out_(out), is_in_bulk_(is_in_bulk) {}

  void record(const Fields& fields, uint32_t record) {
    record_ = record;
    object(fields, record);
  }
  void field_of_record(const Fields::Entry& entry, uint32_t record) {
    record_ = record;
    name_ = entry.name;
    field(*entry.column, 0, record);
  }

 private:
  void field(const Column& column, size_t level, uint32_t parent) {
    if (level == column.lists.size()) {
      const uint32_t index = column.present.start(parent);
      if (column.present.start(parent + 1) == index) {
        out_.append(kNullText);
      } else {
        contents(column, index);
      }
      return;
    }
    const uint32_t begin = column.lists[level].start(parent);
    const uint32_t end = column.lists[level].start(parent + 1);
    out_.push_back('[');
    for (uint32_t element = begin; element < end; ++element) {
      if (element != begin) out_.push_back(',');
      field(column, level + 1, element);
    }
    out_.push_back(']');
  }

  void object(const Fields& fields, uint32_t index) {
    constexpr size_t kManyFields = 64;
    const std::vector<Fields::Entry>& entries = fields.entries();
    out_.push_back('{');
    if (entries.size() < kManyFields || !is_in_bulk_) {
      for (const Fields::Entry& entry : entries) member(entry, index);
    } else {
      for (const uint32_t number : present_in(fields).of(index)) member(entries[number], index);
    }
    out_.push_back('}');
  }

  [[gnu::always_inline]] void member(const Fields::Entry& entry, uint32_t index) {
    const auto& [name, column] = entry;
    if (!column->repeated() && column->present.length(index) == 0) return;
    if (out_.back() != '{') out_.push_back(',');
    append_string(out_, name_ = name);
    out_.push_back(':');
    field(*column, 0, index);
  }

  [[gnu::noinline]] PresentFields& present_in(const Fields& fields) {
    std::optional<PresentFields>& present = present_[&fields];
    if (present) return *present;
    std::vector<const Partition*> presences;
    for (const auto& [name, column] : fields.entries()) {
      presences.push_back(column->repeated() ? nullptr : &column->present);
    }
    return present.emplace(std::move(presences),
                           fields.entries()[0].column->outermost().parent_count());
  }

  void contents(const Column& column, uint32_t index) {
    if (!column.values) {
      object(column.fields, index);
    } else if (column.values->dtype() == DType::kBytes) {
      append_string(out_, bytes_as_text(column.values->text(index), name_, record_));
    } else if (column.values->dtype() != DType::kString) {
      number(column, index);
    } else if (column.json_reason.empty()) {
      append_string(out_, column.values->text(index));
    } else {
      json_text(column.values->text(index));
    }
  }

  void number(const Column& column, uint32_t index) {
    const size_t start = out_.size();
    if (column.time) out_.push_back('"');
    append_value(out_, *column.values, index, column.time);
    if (column.time) {
      out_.push_back('"');
    } else if (out_.back() == 'N' || out_.back() == 'y') {
      out_.truncate(start);
      out_.append(kNullText);
    }
  }

  // Other formats mark text as JSON without checking it, and it may span lines.
  void json_text(std::string_view text) {
    const char* p = lexer_.only_value(text, padded_);
    if (p == nullptr) {
      append_string(out_, text);
      return;
    }
    for (const char* const end = padded_.data() + text.size(); p < end;) {
      if (*p == 'N' || *p == 'I' || starts_with(p, "-I")) {
        out_.append(kNullText);
        p = skip_space(lexer_.skip_value(p, 0));
      } else {
        p = copy_token(p, end, out_);
      }
    }
  }

  Buffer<char>& out_;
  bool is_in_bulk_;  // it writes enough objects to repay listing their fields
  std::map<const Fields*, std::optional<PresentFields>> present_;
  Lexer lexer_{false};
  Buffer<char> padded_;
  uint32_t record_ = 0;  // these two are for a message
  std::string_view name_;
};

}  // namespace

void append_json(Buffer<char>& out, const Fields::Entry& field, uint32_t record) {
  JsonWriter(out, /*is_in_bulk=*/false).field_of_record(field, record);
}

uint32_t append_lines(Buffer<char>& out, const Prensor& records, uint32_t begin,
                      size_t enough_bytes) {
  JsonWriter writer(out, /*is_in_bulk=*/true);
  for (; begin < records.size() && out.size() < enough_bytes; ++begin) {
    writer.record(records.fields(), begin);
    out.push_back('\n');
  }
  return begin;
}

}  // namespace tensornest::json
