#include "calls.generated.h"
#include "calls/expanding.h"

namespace tensornest::bindings {

Expanded decode_row_group(uint32_t row_count, const Schema& schema,
                          std::vector<parquet::Chunk> chunks, uint64_t room) {
  return expanding(room, [&](Expansion expansion) {
    return parquet::read_row_group(row_count, schema, std::move(chunks), expansion);
  });
}

Owned<RecordAppender> open_appender() { return make<RecordAppender>(); }

void append_records(RecordAppender& appender, Prensor& part, const std::vector<double>& shares) {
  appender.append(part, shares);
}

Owned<Prensor> finish_appending(RecordAppender& appender) {
  return make<Prensor>(std::move(appender).finish());
}

}  // namespace tensornest::bindings
