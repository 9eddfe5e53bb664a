#include "calls/stages.h"

#include <utility>

#include "dataset/combine.h"
#include "dataset/sources.h"

namespace tensornest::bindings {
namespace {

dataset::LookUp looking_up(PickIndex given) {
  return [index = std::move(given)](std::span<uint32_t> positions) {
    if (const auto* const copied = std::get_if<Tensor>(&index)) {
      for (uint32_t& position : positions) position = copied->values<uint32_t>()[position];
    } else {
      std::get<emscripten::val>(index)(reinterpret_cast<uintptr_t>(positions.data()),
                                       positions.size());
    }
  };
}

// Makes the dataset of each kind of stage.
struct StageBuilder {
  using Dataset = dataset::Dataset;

  std::vector<Dataset> inputs;
  uint32_t map_count = 0;
  uint32_t fetch_count = 0;

  Dataset operator()(RangeStage stage) const { return dataset::range(stage.count); }
  Dataset operator()(RecordsStage& stage) const {
    return dataset::from_records(*stage.records, std::move(stage.wanted.features),
                                 std::move(stage.wanted.leaf_order));
  }
  Dataset operator()(FilesStage& stage) {
    return from_fetched(stage.count, std::make_shared<dataset::Fetched>(
                                         fetch_count++, std::move(stage.wanted.features),
                                         std::move(stage.wanted.leaf_order)));
  }
  Dataset operator()(const HeldDataset* held) const { return *held->dataset; }
  Dataset operator()(const BuiltDataset* built) const { return built->dataset; }
  Dataset operator()(MapStage stage) {
    return from_computed(stage.length,
                         std::make_shared<dataset::Computed>(map_count++, stage.seed, stage.depth));
  }
  Dataset operator()(dataset::Shuffle& options) const {
    return shuffle(inputs[0], std::move(options));
  }
  Dataset operator()(dataset::BlockShuffle options) const {
    return shuffle_blocks(inputs[0], options);
  }
  Dataset operator()(SliceStage stage) const {
    return slice(inputs[0], stage.begin, stage.end, stage.step);
  }
  Dataset operator()(RepeatStage stage) const { return repeat(inputs[0], stage.count); }
  Dataset operator()(dataset::Grouping grouping) const { return group(inputs[0], grouping); }
  Dataset operator()(PinStage stage) const { return pin(inputs[0], stage.pins_draws); }
  Dataset operator()(PickStage& stage) const {
    return pick(inputs[0], stage.count, looking_up(std::move(stage.index)));
  }
  Dataset operator()(RunsStage& stage) const {
    dataset::Runs runs{stage.count, looking_up(std::move(stage.index))};
    return stage.packing ? pack(inputs[0], std::move(runs), std::move(*stage.packing))
                         : group_runs(inputs[0], std::move(runs));
  }
  Dataset operator()(ZipStage /*stage*/) const { return zip(inputs); }
  Dataset operator()(ConcatStage /*stage*/) const { return concat(inputs); }
  Dataset operator()(const MixStage& stage) const { return mix(inputs, stage.weights, stage.seed); }
};

}  // namespace

BuiltDataset build_stages(std::vector<Stage> stages) {
  StageBuilder builder;
  std::vector<dataset::Dataset> built;
  built.reserve(stages.size());
  for (Stage& stage : stages) {
    builder.inputs.clear();
    for (const uint32_t input : stage.inputs) builder.inputs.push_back(built[input]);
    built.push_back(std::visit(builder, stage.arguments));
  }
  return {built.back(), {.maps = builder.map_count > 0, .files = builder.fetch_count > 0}};
}

}  // namespace tensornest::bindings
