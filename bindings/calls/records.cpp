#include "calls.generated.h"
#include "calls/examples.h"
#include "formats/tfrecord/frame.h"
#include "formats/tfrecord/read.h"
#include "formats/tfrecord/write.h"

namespace tensornest::bindings {

Owned<proto::RecordReader> open_message_reader(proto::Framing framing, proto::WantedField root) {
  return make<proto::RecordReader>(proto::reading_messages(framing, std::move(root)));
}

Owned<proto::RecordReader> open_example_reader(const ExampleOptions& options) {
  return make<proto::RecordReader>(reading_examples(options));
}

Owned<proto::RecordReader> open_bytes_reader() {
  return make<proto::RecordReader>(tfrecord::reading_bytes());
}

Extent reserve_records(proto::RecordReader& reader, uint32_t available, uint32_t phase) {
  const std::span<char> room = reader.reserve(available, phase);
  return {room.data(), room.size()};
}

void commit_records(proto::RecordReader& reader, uint32_t count) { reader.commit(count); }

void stop_records_after(proto::RecordReader& reader, uint32_t count) { reader.stop_after(count); }

uint32_t decoded_record_count(proto::RecordReader& reader) { return reader.record_count(); }

void end_record_input(proto::RecordReader& reader) { reader.end_input(); }

Owned<Prensor> finish_records(proto::RecordReader& reader) {
  return make<Prensor>(reader.finish());
}

bool starts_with_frame(std::string_view head) { return tfrecord::has_header(head); }

Tensor frame_records(const Tensor& records) { return tfrecord::write_frames(records); }

Tensor frame_examples(Prensor& records, bool is_sequence) {
  return tfrecord::write_examples(records, is_sequence);
}

}  // namespace tensornest::bindings
