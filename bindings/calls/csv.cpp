#include "calls.generated.h"

namespace tensornest::bindings {

Owned<csv::Reader> open_csv_reader(csv::Options options) {
  return make<csv::Reader>(std::move(options));
}

void start_csv_input(csv::Reader& reader, const std::string& name, bool is_named_tsv) {
  reader.start_input(name, is_named_tsv);
}

Extent reserve_csv(csv::Reader& reader, uint32_t available, uint32_t phase) {
  const std::span<char> room = reader.reserve(available, phase);
  return {room.data(), room.size()};
}

void commit_csv(csv::Reader& reader, uint32_t count) { reader.commit(count); }

void end_csv_input(csv::Reader& reader) { reader.end_input(); }

csv::RowForm csv_row_form(csv::Reader& reader) { return reader.row_form(); }

std::vector<uint64_t> take_csv_marks(csv::Reader& reader, RecordIndex& index) {
  return reader.take_marks(index);
}

uint32_t csv_record_count(csv::Reader& reader) { return reader.record_count(); }

bool is_csv_reader_full(csv::Reader& reader) { return reader.is_full(); }

ParsedCsv finish_csv(csv::Reader& reader) {
  csv::Result result = std::move(reader).finish();
  return {make<Prensor>(std::move(result.prensor)), std::move(result.warnings),
          std::move(result.names)};
}

CsvRows csv_rows_of(Prensor& records, uint32_t begin, uint32_t enough_bytes,
                    const csv::WriteOptions& options) {
  Buffer<char> text;
  const csv::Written written = csv::append_rows(text, records, begin, enough_bytes, options);
  return {Tensor::adopt(DType::kUint8, std::move(text)), written.next_record,
          written.escaped_count};
}

Owned<Prensor> take_csv_records(csv::Reader& reader) {
  return make<Prensor>(reader.take_records());
}

}  // namespace tensornest::bindings
