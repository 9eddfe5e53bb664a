#include "calls.generated.h"
#include "calls/examples.h"

namespace tensornest::bindings {
namespace {

std::string_view text_of(const Tensor& bytes) {
  return {bytes.bytes().data(), bytes.bytes().size()};
}

}  // namespace

Owned<Decoding> start_json_decoding(json::Options options, const Tensor& text) {
  return make<Decoding>([options = std::move(options), text]() mutable {
    return json::read(text_of(text), std::move(options)).prensor;
  });
}

Owned<Decoding> start_csv_decoding(csv::Options options, std::vector<CsvPart> parts) {
  return make<Decoding>([options = std::move(options), parts = std::move(parts)]() mutable {
    csv::Reader reader(std::move(options));
    for (const auto& [form, text] : parts) {
      reader.start_rows(form);
      reader.write(text_of(text));
    }
    return std::move(reader).finish().prensor;
  });
}

Owned<Decoding> start_example_decoding(const ExampleOptions& options, const Tensor& frames) {
  return make<Decoding>([options = options, frames = frames] {
    proto::RecordReader reader(reading_examples(options));
    reader.write(text_of(frames));
    return reader.finish();
  });
}

Owned<Decoding> start_row_group_decoding(uint32_t row_count, Schema schema,
                                         std::vector<parquet::Chunk> chunks, uint64_t room) {
  return make<Decoding>(
      [row_count, schema = std::move(schema), chunks = std::move(chunks), room]() mutable {
        std::atomic left = room;
        return parquet::read_row_group(row_count, schema, std::move(chunks), Expansion(left));
      });
}

bool is_decoded(Decoding& decoding) { return decoding.is_done(); }

Owned<Prensor> finish_decoding(Decoding& decoding) { return make<Prensor>(decoding.finish()); }

}  // namespace tensornest::bindings
