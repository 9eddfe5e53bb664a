#include "formats/csv/write.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "base/bytes.h"
#include "formats/csv/cell.h"
#include "formats/csv/start.h"
#include "formats/json/write.h"
#include "formats/text_values.h"

namespace tensornest::csv {
namespace {

// The starts that OWASP lists under "CSV Injection". A number with a sign is no formula.
bool is_formula(std::string_view text) {
  constexpr std::string_view kStarts = "=+-@\t\r\n";
  constexpr auto kWideStarts = std::to_array<std::string_view>({"＝", "＋", "－", "＠"});
  // Some spreadsheets drop spaces as they import.
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  if (text.empty()) return false;
  if (text[0] == '+' || text[0] == '-') {
    const bool has_word = text.find_first_not_of("+-.0123456789eE") != std::string_view::npos;
    return text.size() > 1 && (has_word || !read_number(text, {}));
  }
  return kStarts.find(text[0]) != std::string_view::npos ||
         std::ranges::any_of(kWideStarts,
                             [&](std::string_view start) { return text.starts_with(start); });
}

class RowWriter {
 public:
  RowWriter(Buffer<char>& out, const WriteOptions& options) : out_(out), options_(options) {
    // All the usual delimiters, since a reader may guess another, and split a formula off a cell.
    for (const char c : "\"\r\n,;\t|" + options.delimiter)
      needs_quotes_[static_cast<uint8_t>(c)] = true;
    is_delimiter_bare_ = options.delimiter.find_first_not_of(",;\t|") == std::string::npos;
  }

  template <class AddCell>
  void add_row(const std::vector<Fields::Entry>& fields, AddCell add_cell) {
    const size_t start = out_.size();
    for (const Fields::Entry& field : fields) {
      if (&field != fields.data()) append(options_.delimiter);
      add_cell(field);
    }
    // Or it would be a blank line.
    if (out_.size() == start) append("\"\"");
    out_.push_back('\n');
  }

  void add_value(const Fields::Entry& field, uint32_t record) {
    const Column& column = *field.column;
    const bool is_plain = !column.repeated() && column.values;
    const uint32_t index = column.outermost().start(record);
    if (!column.repeated() && column.present.start(record + 1) == index) return;
    if (is_plain && column.values->dtype() == DType::kString) {
      add_text(column.values->text(index));
    } else if (is_plain && column.values->dtype() == DType::kBytes) {
      add_text(bytes_as_text(column.values->text(index), field.name, record));
    } else if (is_plain && is_delimiter_bare_) {
      append_value(out_, *column.values, index, column.time);
    } else {
      scratch_.truncate(0);
      if (is_plain) {
        append_value(scratch_, *column.values, index, column.time);
      } else {
        json::append_json(scratch_, field, record);
      }
      add_cell("", {scratch_.data(), scratch_.size()});
    }
  }

  void add_text(std::string_view text) {
    const bool escapes = options_.escapes_formulas && is_formula(text);
    escaped_count_ += escapes ? 1 : 0;
    add_cell(escapes ? "'" : "", text);
  }

  uint32_t escaped_count() const noexcept { return escaped_count_; }

 private:
  void add_cell(std::string_view prefix, std::string_view text) {
    // Quotes tell empty text from none, and keep a reader from dropping a space or a BOM.
    const bool is_quoted =
        text.empty() || text.front() == ' ' || text.back() == ' ' || text.starts_with("\ufeff") ||
        std::ranges::any_of(text, [&](char c) { return needs_quotes_[static_cast<uint8_t>(c)]; });
    if (is_quoted) out_.push_back('"');
    append(prefix);
    for (size_t at = 0; is_quoted && (at = simd::find(text, '"')) < text.size();) {
      append(text.substr(0, at + 1));
      out_.push_back('"');
      text.remove_prefix(at + 1);
    }
    append(text);
    if (is_quoted) out_.push_back('"');
  }

  void append(std::string_view text) {
    copy_bytes(out_.reserve_more(text.size()), text.data(), text.size());
    out_.advance(text.size());
  }

  Buffer<char>& out_;
  const WriteOptions& options_;
  std::array<bool, 256> needs_quotes_{};
  bool is_delimiter_bare_;  // no number or time has it
  Buffer<char> scratch_;
  uint32_t escaped_count_ = 0;
};

// A first row such as sep=; would be taken for a hint, even in quotes, unless a hint comes first.
void guard_first_row(Buffer<char>& out, size_t start, const std::string& delimiter) {
  const size_t end = out.size();
  if (!starts_with_hint({out.data() + start, end - start})) return;
  // A hint has one character, whose later bytes are 10xxxxxx.
  std::string hint = "sep=" + delimiter.substr(0, 1);
  for (size_t i = 1; (delimiter[i] & 0xc0) == 0x80; ++i) hint += delimiter[i];
  hint += '\n';
  out.append(std::span(hint));
  std::rotate(out.data() + start, out.data() + end, out.data() + out.size());
}

}  // namespace

Written append_rows(Buffer<char>& out, const Prensor& records, uint32_t begin, size_t enough_bytes,
                    const WriteOptions& options) {
  const std::vector<Fields::Entry>& fields = records.fields().entries();
  if (fields.empty() && records.size() > 0) {
    fail(Code::kInvalidArgument, "the records have no fields, and a row of CSV needs a cell");
  }
  const size_t start = out.size();
  RowWriter writer(out, options);
  if (begin == 0 && options.has_header && !fields.empty()) {
    writer.add_row(fields, [&](const Fields::Entry& field) { writer.add_text(field.name); });
  }
  uint32_t record = begin;
  for (; record < records.size() && (record == begin || out.size() < enough_bytes); ++record) {
    writer.add_row(fields, [&](const Fields::Entry& field) { writer.add_value(field, record); });
  }
  if (begin == 0) guard_first_row(out, start, options.delimiter);
  return {record, writer.escaped_count()};
}

}  // namespace tensornest::csv
