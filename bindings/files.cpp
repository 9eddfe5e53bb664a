// The index of a dataset's files.
#include <emscripten/bind.h>

#include <memory>

#include "endpoint.h"
#include "formats/cursor.h"
#include "formats/record_index.h"

namespace tensornest::bindings::file_calls {
namespace {

std::unique_ptr<RecordIndex> open_index() {
  return std::make_unique<RecordIndex>(view_of(request().tensor()));
}

uint32_t size(const RecordIndex& self) { return self.size(); }

void lengths(const RecordIndex& self) {
  reply().put(Tensor::adopt(DType::kUint8, Buffer<char>::copy_of(self.lengths())));
}

// As float64, which JS reads without making bigints.
void starts(const RecordIndex& self) {
  const Tensor records = request().tensor();
  Tensor offsets(DType::kFloat64, records.shape());
  std::ranges::transform(records.values<uint32_t>(), offsets.mutable_values<double>().begin(),
                         [&](uint32_t record) { return static_cast<double>(self.start(record)); });
  reply().put(offsets);
}

void cut(const RecordIndex& self, uint32_t begin, uint32_t end, uint32_t bytes) {
  reply().put(Tensor::vector<uint32_t>(DType::kUint32, self.cut(begin, end, bytes)));
}

std::unique_ptr<RecordScanner> open_scanner(bool is_tfrecord) {
  using enum RecordScanner::Kind;
  return std::make_unique<RecordScanner>(is_tfrecord ? kTFRecord : kJsonLines);
}

void scan(RecordScanner& self, RecordIndex& index) {
  self.scan(view_of(request().tensor()), index);
}

void finish(RecordScanner& self, RecordIndex& index) { self.finish(index); }

}  // namespace

EMSCRIPTEN_BINDINGS(files) {
  emscripten::class_<RecordIndex>("RecordIndex")
      .function("size", &size)
      .function("lengths", endpoint<lengths>)
      .function("starts", endpoint<starts>)
      .function("cut", endpoint<cut>);
  emscripten::class_<RecordScanner>("RecordScanner")
      .function("scan", endpoint<scan>)
      .function("finish", endpoint<finish>);
  emscripten::function("openRecordIndex", endpoint<open_index>);
  emscripten::function("openRecordScanner", endpoint<open_scanner>);
}

}  // namespace tensornest::bindings::file_calls
