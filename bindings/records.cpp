// Protobuf messages and TFRecord files.
#include <emscripten/bind.h>

#include <memory>

#include "codec.h"
#include "endpoint.h"
#include "formats/cursor.h"
#include "formats/proto/message.h"
#include "formats/tfrecord/frame.h"
#include "formats/tfrecord/read.h"
#include "formats/tfrecord/write.h"

namespace tensornest::bindings::record_calls {
namespace {

using proto::RecordReader;

proto::FieldPlan read_field_plan(Request& in) {
  return {.name = in.string(),
          .number = in.word(),
          .type = in.choice<proto::Type>(),
          .role = in.choice<proto::FieldPlan::Role>(),
          .fills_default = in.flag(),
          .is_message_set = in.flag(),
          .key_type = in.choice<proto::Type>(),
          .key = in.string(),
          .oneof = in.optional(&Request::word),
          .fields = in.list(read_field_plan)};
}

std::unique_ptr<RecordReader> open_messages() {
  const auto framing = request().choice<proto::Framing>();
  return std::make_unique<RecordReader>(
      proto::reading_messages(framing, read_field_plan(request())));
}

std::unique_ptr<RecordReader> open_examples(bool surveys) {
  const auto read_names = [](Request& in) {
    const std::vector<std::string> names = in.list(&Request::string);
    return std::set<std::string, std::less<>>(names.begin(), names.end());
  };
  proto::ReaderOptions options = tfrecord::reading_examples(
      {.names = request().optional(read_names), .reads_feature_lists = request().flag()});
  options.surveys = surveys;
  return std::make_unique<RecordReader>(std::move(options));
}

std::unique_ptr<RecordReader> open_bytes() {
  return std::make_unique<RecordReader>(tfrecord::reading_bytes());
}

void reserve(RecordReader& self, size_t available, size_t phase) {
  const std::span<char> room = self.reserve(available, phase);
  reply().put_address(room.data());
  reply().put(room.size());
}

void commit(RecordReader& self, size_t count) { self.commit(count); }

void end_input(RecordReader& self) { self.end_input(); }

std::unique_ptr<Prensor> finish(RecordReader& self) {
  return std::make_unique<Prensor>(self.finish());
}

bool is_tfrecord() { return tfrecord::has_header(view_of(request().tensor())); }

void write_records() { reply().put(tfrecord::write_frames(request().tensor())); }

void write_examples(const Prensor& records, bool is_sequence) {
  reply().put(tfrecord::write_examples(records, is_sequence));
}

}  // namespace

EMSCRIPTEN_BINDINGS(records) {
  emscripten::class_<RecordReader>("RecordReader")
      .function("reserve", endpoint<reserve>)
      .function("commit", endpoint<commit>)
      .function("endInput", endpoint<end_input>)
      .function("finish", endpoint<finish>);
  emscripten::function("openMessageReader", endpoint<open_messages>);
  emscripten::function("openExampleReader", endpoint<open_examples>);
  emscripten::function("openBytesReader", endpoint<open_bytes>);
  emscripten::function("isTFRecord", endpoint<is_tfrecord>);
  emscripten::function("writeRecords", endpoint<write_records>);
  emscripten::function("writeExamples", endpoint<write_examples>);
}

}  // namespace tensornest::bindings::record_calls
