#include "formats/tfrecord/read.h"

#include <map>
#include <utility>

#include "base/limits.h"
#include "base/text.h"
#include "base/utf8.h"
#include "formats/proto/owners.h"
#include "formats/proto/wire.h"
#include "formats/values.h"

namespace tensornest::tfrecord {
namespace {

using proto::Wire;
using proto::WireType;

constexpr uint64_t field_tag(uint32_t number) {
  return proto::tag_of(number, WireType::kDelimited);
}

// Calls `use` with the contents of each length-delimited field of that number.
template <class Use>
void for_each_field(std::string_view message, uint32_t number, Use use) {
  for (Wire in(message); in.has_more();) {
    const uint64_t tag = in.tag();
    if (tag == field_tag(number)) {
      use(in.delimited());
    } else {
      in.skip(tag);
    }
  }
}

std::string describe_feature(size_t list_depth, std::optional<DType> dtype) {
  return interpolate(list_depth == 1 ? "a feature of {}" : "a feature list of {}",
                     dtype ? to_text(*dtype) : "nothing");
}

void check_feature_count(size_t count) {
  if (count <= kMaxFields) return;
  fail(Code::kResourceExhausted,
       "there are more than the limit of {} features; choose some with paths", kMaxFields);
}

// What one name has held in a block.
class FeatureLane {
 public:
  // `entry` is of a map from names to Features, or with depth 2 to FeatureLists.
  void set(uint32_t record, std::string_view entry, size_t depth) {
    if (depth_ != 0 && depth_ != depth) conflict(depth, std::nullopt);
    depth_ = depth;
    // Of two entries with one name, the last wins.
    if (records_.is_last(record)) forget_from(record);
    records_.add_to_list(record, 0);
    if (depth == 1) {
      for_each_field(entry, 2, [&](std::string_view feature) { add(records_, record, feature); });
      return;
    }
    for_each_field(entry, 2, [&](std::string_view list) {
      for_each_field(list, 1, [&](std::string_view feature) {
        add(steps_, records_.element_count(), feature);
        records_.add_to_list(record);
      });
    });
  }

  Column take(uint32_t record_count) {
    Column column{.lists = {records_.lists(record_count)}};
    if (depth_ == 2) column.lists.push_back(steps_.lists(records_.element_count()));
    column.present = Partition::identity(column.lists.back().size());
    if (values_) {
      column.kind = Column::Kind::kLeaf;
      column.values = std::move(*values_).finish();
    }
    return column;
  }

 private:
  void add(proto::Owners& owners, uint32_t owner, std::string_view feature) {
    for (Wire in(feature); in.has_more();) {
      const uint64_t tag = in.tag();
      if (tag != field_tag(1) && tag != field_tag(2) && tag != field_tag(3)) {
        in.skip(tag);
        continue;
      }
      constexpr std::array kKinds = {DType::kBytes, DType::kFloat32, DType::kInt64};
      const DType dtype = kKinds[(tag >> 3) - 1];
      if (!values_) values_.emplace(dtype);
      if (values_->dtype() != dtype) conflict(depth_, dtype);
      owners.add_to_list(owner, add_values(in.delimited(), *values_));
    }
  }

  // Returns their number.
  static uint32_t add_values(std::string_view list, Values& values) {
    const DType dtype = values.dtype();
    uint32_t count = 0;
    for (Wire in(list); in.has_more();) {
      const uint64_t tag = in.tag();
      if (tag == field_tag(1) && dtype == DType::kBytes) {
        values.add_text(in.delimited());
        ++count;
      } else if (tag == field_tag(1)) {
        count += add_packed(in.delimited(), values);
      } else if (dtype == DType::kInt64 && tag == proto::tag_of(1, WireType::kVarint)) {
        values.add(in.varint());
        ++count;
      } else if (dtype == DType::kFloat32 && tag == proto::tag_of(1, WireType::kFixed32)) {
        values.add(in.fixed<uint32_t>());
        ++count;
      } else {
        in.skip(tag);
      }
    }
    return count;
  }

  static uint32_t add_packed(std::string_view bytes, Values& values) {
    if (values.dtype() == DType::kFloat32) {
      if (bytes.size() % sizeof(float) != 0) proto::malformed(bytes.data(), "a float is cut short");
      values.add_bytes(bytes);
      return bytes.size() / sizeof(float);
    }
    uint32_t count = 0;
    for (Wire in(bytes); in.has_more(); ++count) values.add(in.varint());
    return count;
  }

  void forget_from(uint32_t record) {
    records_.forget_from(record);
    steps_.forget_from(records_.element_count());
    if (values_) values_->truncate((depth_ == 1 ? records_ : steps_).element_count());
  }

  [[noreturn]] void conflict(size_t depth, std::optional<DType> dtype) const {
    if (depth != depth_) fail(Code::kDataLoss, "it is both a feature and a feature list");
    fail(Code::kDataLoss, "it is {}, but was {}", describe_feature(depth, dtype),
         describe_feature(depth_, values_->dtype()));
  }

  size_t depth_ = 0;
  proto::Owners records_;
  proto::Owners steps_;
  std::optional<Values> values_;
};

class ExampleDecoder : public proto::BlockDecoder {
 public:
  explicit ExampleDecoder(const ExampleOptions& options) : options_(options) {}

  void add(std::string_view record, uint32_t index) override {
    for (Wire in(record); in.has_more();) {
      const char* const start = in.position();
      const uint64_t tag = in.tag();
      if (tag != field_tag(1) && tag != field_tag(2)) {
        proto::malformed(start, "this is not a tf.Example; for other records, use readRecords");
      }
      const size_t depth = tag >> 3;
      const std::string_view map = in.delimited();
      if (depth == 2 && !options_.reads_feature_lists) continue;
      for_each_field(map, 1, [&](std::string_view entry) { add_entry(entry, index, depth); });
    }
  }

  Fields take(uint32_t record_count) override {
    std::vector<Fields::Entry> entries;
    entries.reserve(in_order_.size());
    for (Feature* const feature : in_order_) {
      entries.push_back(
          {std::string(feature->name), std::make_shared<Column>(feature->lane.take(record_count))});
    }
    in_order_.clear();
    features_.clear();
    previous_ = nullptr;
    return Fields(std::move(entries));
  }

 private:
  struct Feature {
    std::string_view name;  // lies in the block
    bool is_wanted = false;
    Feature* next = nullptr;  // the one that followed it last time, and mostly will again
    FeatureLane lane;
  };

  void add_entry(std::string_view entry, uint32_t record, size_t depth) {
    std::string_view name;
    for_each_field(entry, 1, [&](std::string_view key) { name = key; });
    Feature* feature = previous_ != nullptr ? previous_->next : nullptr;
    if (feature == nullptr || feature->name != name) feature = &find(name);
    if (previous_ != nullptr) previous_->next = feature;
    previous_ = feature;
    if (!feature->is_wanted) return;
    try {
      feature->lane.set(record, entry, depth);
    } catch (const Error& error) {
      fail(error.code(), "{}: {}", quote(name), error.what());
    }
  }

  Feature& find(std::string_view name) {
    const auto [found, is_new] = features_.try_emplace(name);
    Feature& feature = found->second;
    if (!is_new) return feature;
    if (utf8_prefix(name) < name.size())
      proto::malformed(name.data(), "a feature's name is not UTF-8");
    feature.name = name;
    feature.is_wanted = !options_.names || options_.names->contains(name);
    if (feature.is_wanted) in_order_.push_back(&feature);
    check_feature_count(in_order_.size());
    return feature;
  }

  const ExampleOptions& options_;
  std::map<std::string_view, Feature> features_;
  std::vector<Feature*> in_order_;
  Feature* previous_ = nullptr;
};

// Sees that each feature keeps its form from block to block.
class FeatureForms {
 public:
  void operator()(const Prensor& block, uint32_t first_record) {
    for (const auto& [name, column] : block.fields().entries()) {
      const Form now{column->lists.size(),
                     column->values ? std::optional(column->values->dtype()) : std::nullopt};
      Form& before = forms_.try_emplace(name, now).first->second;
      if (!before.dtype) before.dtype = now.dtype;
      if (before.depth == now.depth && (!now.dtype || now.dtype == before.dtype)) continue;
      const Partition& lists = column->lists[0];
      fail(Code::kDataLoss, "record {}: {}: it is {}, but was {}",
           first_record + (lists.size() > 0 ? lists.parent_of(0) : 0), quote(name),
           describe_feature(now.depth, now.dtype), describe_feature(before.depth, before.dtype));
    }
    check_feature_count(forms_.size());
  }

 private:
  struct Form {
    size_t depth;
    std::optional<DType> dtype;
  };
  std::map<std::string, Form> forms_;
};

class BytesDecoder : public proto::BlockDecoder {
 public:
  void add(std::string_view record, uint32_t /*index*/) override { records_.add_text(record); }
  Fields take(uint32_t record_count) override {
    Column column{.kind = Column::Kind::kLeaf,
                  .present = Partition::identity(record_count),
                  .values = std::exchange(records_, Values(DType::kBytes)).finish()};
    return Fields({{"record", std::make_shared<Column>(std::move(column))}});
  }

 private:
  Values records_{DType::kBytes};
};

}  // namespace

proto::ReaderOptions reading_examples(ExampleOptions options) {
  const auto kept = std::make_shared<ExampleOptions>(std::move(options));
  return {proto::Framing::kTFRecord, [kept] { return std::make_unique<ExampleDecoder>(*kept); },
          FeatureForms()};
}

proto::ReaderOptions reading_bytes() {
  return {proto::Framing::kTFRecord, [] { return std::make_unique<BytesDecoder>(); }};
}

}  // namespace tensornest::tfrecord
