#pragma once

#include <optional>
#include <set>
#include <string>

#include "formats/proto/record_reader.h"

namespace tensornest::tfrecord {

struct ExampleOptions {
  std::optional<std::set<std::string, std::less<>>> names;  // the only features to read
  bool reads_feature_lists = true;
};

// Reads tf.Example or tf.SequenceExample. A feature is a list, and a feature list a list of lists.
proto::ReaderOptions reading_examples(ExampleOptions options);

// Reads each record's bytes into the one field, "record".
proto::ReaderOptions reading_bytes();

}  // namespace tensornest::tfrecord
