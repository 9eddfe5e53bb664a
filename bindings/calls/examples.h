#pragma once

#include "calls.generated.h"
#include "formats/tfrecord/read.h"

namespace tensornest::bindings {

inline proto::ReaderOptions reading_examples(const ExampleOptions& given) {
  tfrecord::ExampleOptions examples{.reads_feature_lists = given.reads_feature_lists};
  if (given.names) examples.names.emplace(given.names->begin(), given.names->end());
  proto::ReaderOptions options = tfrecord::reading_examples(std::move(examples));
  options.fields_only = given.fields_only;
  return options;
}

}  // namespace tensornest::bindings
