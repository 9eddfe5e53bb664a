#include "dataset_plan.h"

#include <utility>

#include "codec.h"
#include "dataset/combine.h"
#include "dataset/sources.h"
#include "dataset/transforms.h"

namespace tensornest::bindings {
namespace {

using dataset::Dataset;

class StageReader {
 public:
  StageReader(Request& in, const emscripten::val& look_up) : in_(in), look_up_(look_up) {}

  // Each stage names its inputs among the earlier ones, and the last is the dataset.
  DatasetPlan read_all() && {
    for (uint32_t left = in_.word(); left > 0; --left) stages_.push_back(read_stage());
    return {stages_.back(), std::move(maps_), std::move(fetches_)};
  }

 private:
  enum class Kind : uint8_t {
    kRange,
    kRecords,
    kHeld,
    kMap,
    kShuffle,
    kSlice,
    kRepeat,
    kGroup,
    kPin,
    kPick,
    kZip,
    kConcat,
    kMix,
    kFiles,
    kBlockShuffle,
  };

  Dataset read_stage() {
    const auto kind = in_.choice<Kind>();
    const auto inputs = in_.list([&](Request& in) { return stages_[in.word()]; });
    switch (kind) {
      case Kind::kRange:
        return dataset::range(in_.uint64());
      case Kind::kRecords: {
        const auto& prensor = in_.object<Prensor>();
        std::vector<Feature> features = in_.list(read_feature_spec);
        return dataset::from_records(prensor, std::move(features), in_.list(&Request::word));
      }
      case Kind::kFiles: {
        const uint32_t count = in_.word();
        std::vector<Feature> features = in_.list(read_feature_spec);
        fetches_.push_back(
            std::make_shared<dataset::Fetched>(std::move(features), in_.list(&Request::word)));
        return dataset::from_fetched(count, fetches_.back());
      }
      case Kind::kBlockShuffle:
        return dataset::shuffle_blocks(inputs[0], {in_.uint64(), in_.word(), in_.word()});
      case Kind::kHeld:
        return *in_.object<HeldDataset>().dataset;
      case Kind::kMap: {
        const dataset::Length length{in_.uint64(), in_.flag()};
        const uint64_t seed = in_.uint64();
        maps_.push_back(std::make_shared<dataset::Computed>(seed, in_.word()));
        return dataset::from_computed(length, maps_.back());
      }
      case Kind::kShuffle:
        return dataset::shuffle(inputs[0], {in_.uint64(), in_.flag(), in_.list(&Request::word)});
      case Kind::kSlice: {
        const uint64_t begin = in_.uint64();
        const std::optional<uint64_t> end = in_.optional(&Request::uint64);
        return dataset::slice(inputs[0], begin, end, in_.uint64());
      }
      case Kind::kRepeat:
        return dataset::repeat(inputs[0], in_.optional(&Request::uint64));
      case Kind::kGroup:
        return dataset::group(inputs[0], {in_.word(), in_.word(), in_.flag()});
      case Kind::kPin:
        return dataset::pin(inputs[0], in_.flag());
      case Kind::kPick:
        return read_pick(inputs[0]);
      case Kind::kZip:
        return dataset::zip(inputs);
      case Kind::kConcat:
        return dataset::concat(inputs);
      case Kind::kMix:
        break;
    }
    const std::vector<uint32_t> weights = in_.list(&Request::word);
    return dataset::mix(inputs, weights, in_.uint64());
  }

  // A dataset that is to be held brings its index along.
  Dataset read_pick(const Dataset& input) {
    const uint32_t count = in_.word();
    if (in_.flag()) {
      return dataset::pick(input, count, [index = in_.tensor()](std::span<uint32_t> positions) {
        for (uint32_t& position : positions) position = index.values<uint32_t>()[position];
      });
    }
    return dataset::pick(
        input, count, [look_up = look_up_, stage = stages_.size()](std::span<uint32_t> positions) {
          look_up(stage, reinterpret_cast<uintptr_t>(positions.data()), positions.size());
        });
  }

  Request& in_;
  const emscripten::val& look_up_;
  std::vector<Dataset> stages_;
  dataset::Reading::Maps maps_;
  dataset::Reading::Fetches fetches_;
};

}  // namespace

DatasetPlan read_dataset_plan(Request& in, const emscripten::val& look_up) {
  return StageReader(in, look_up).read_all();
}

}  // namespace tensornest::bindings
