#pragma once

#include "prensor/prensor.h"

namespace tensornest::tfrecord {

// A TFRecord file, as uint8, of a tf.Example for each record; or a tf.SequenceExample, whose
// feature lists are the fields that are lists of lists.
Tensor write_examples(const Prensor& records, bool is_sequence);

}  // namespace tensornest::tfrecord
