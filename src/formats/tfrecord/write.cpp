#include "formats/tfrecord/write.h"

#include <algorithm>
#include <utility>

#include "formats/proto/wire.h"
#include "formats/tfrecord/frame.h"
#include "prensor/leaf.h"
#include "prensor/present_fields.h"

namespace tensornest::tfrecord {
namespace {

// Writes a length-delimited field whose contents `write` appends.
template <class Write>
void write_field(Buffer<char>& out, uint32_t number, Write write) {
  proto::write_varint(out, proto::tag_of(number, proto::WireType::kDelimited));
  const size_t start = out.size();
  out.push_back(0);  // most lengths take one byte
  write();
  const size_t length = out.size() - start - 1;
  const size_t width = proto::varint_size(length);
  if (width > 1) {
    out.reserve_more(width - 1);
    std::memmove(&out[start + width], &out[start + 1], length);
  }
  out.truncate(start);
  proto::write_varint(out, length);
  out.advance(length);
}

class FeatureWriter {
 public:
  FeatureWriter(const Prensor& records, const std::string& name, bool is_sequence) : name_(name) {
    const Column& column = *records.fields().find(name);
    const std::string path = path_to_text({&name, 1});
    if (column.kind == Column::Kind::kObject) {
      fail(Code::kInvalidArgument,
           "{} holds objects, but a tf.Example is flat; promote the fields you need, and project",
           path);
    }
    if (column.lists.size() > (is_sequence ? 2 : 1)) {
      fail(Code::kInvalidArgument, "{} is lists of lists{}", path,
           column.lists.size() > 2 ? " of lists, which no tf.SequenceExample holds"
                                   : "; pass sequence: true");
    }
    const Leaf leaf = leaf_at(records, {name}, std::nullopt);
    if (column.repeated() && column.present.size() < column.present.parent_count()) {
      const uint32_t null =
          *column.present.first_difference(Partition::identity(column.present.parent_count()));
      fail(Code::kInvalidArgument, "{} has a null in record {}, which a feature cannot hold", path,
           leaf.record_of(column.lists.size(), null));
    }
    if (column.lists.size() == 2) steps_ = column.lists[0];
    lists_ = column.repeated() ? column.lists.back() : column.present;
    const DType dtype = leaf.values.dtype();
    values_ = is_text(dtype) ? leaf.values
                             : values_as(leaf, is_float(dtype) ? DType::kFloat32 : DType::kInt64);
  }

  bool is_feature_list() const noexcept { return steps_.has_value(); }
  // Null for a feature list, which every record gets.
  const Partition* presence() const noexcept { return steps_ ? nullptr : &lists_; }

  // TensorFlow gives a missing feature its default but refuses an empty one, and the reverse for
  // a feature list.
  void write_entry(Buffer<char>& out, uint32_t record) const {
    if (!steps_ && lists_.length(record) == 0) return;
    write_field(out, 1, [&] {
      write_field(out, 1, [&] { out.append(name_); });
      write_field(out, 2, [&] {
        if (!steps_) return write_feature(out, record);
        for (uint32_t step = steps_->start(record); step < steps_->start(record + 1); ++step) {
          write_field(out, 1, [&] { write_feature(out, step); });
        }
      });
    });
  }

 private:
  void write_feature(Buffer<char>& out, uint32_t list) const {
    const uint32_t begin = lists_.start(list);
    const uint32_t count = lists_.length(list);
    if (is_text(values_.dtype())) {
      return write_field(out, 1, [&] {
        for (uint32_t i = begin; i < begin + count; ++i) {
          write_field(out, 1, [&] { out.append(values_.text(i)); });
        }
      });
    }
    const bool is_floats = is_float(values_.dtype());
    write_field(out, is_floats ? 2 : 3, [&] {
      if (count == 0) return;
      write_field(out, 1, [&] {
        if (is_floats)
          return out.append(values_.bytes().subspan(begin * sizeof(float), count * sizeof(float)));
        proto::write_varints(out, values_.values<uint64_t>().subspan(begin, count));
      });
    });
  }

  const std::string& name_;
  std::optional<Partition> steps_;  // of each record, in a feature list
  Partition lists_;                 // the values of each record or step
  Tensor values_{DType::kInt64, {0}};
};

}  // namespace

Tensor write_examples(const Prensor& records, bool is_sequence) {
  std::vector<FeatureWriter> features;
  for (const auto& [name, column] : records.fields().entries()) {
    features.emplace_back(records, name, is_sequence);
  }
  std::vector<const Partition*> presences(features.size());
  std::ranges::transform(features, presences.begin(), &FeatureWriter::presence);
  PresentFields present(std::move(presences), records.size());
  Buffer<char> file;
  Buffer<char> example;
  for (uint32_t record = 0; record < records.size(); ++record) {
    example.truncate(0);
    const std::span<const uint32_t> listed = present.of(record);
    for (uint32_t number = 1; number <= (is_sequence ? 2 : 1); ++number) {
      write_field(example, number, [&] {
        for (const uint32_t each : listed) {
          const FeatureWriter& feature = features[each];
          if (feature.is_feature_list() == (number == 2)) feature.write_entry(example, record);
        }
      });
    }
    write_frame(file, {example.data(), example.size()});
  }
  return Tensor::adopt(DType::kUint8, std::move(file));
}

}  // namespace tensornest::tfrecord
