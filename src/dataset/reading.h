#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "dataset/computed.h"
#include "dataset/dataset.h"
#include "dataset/fetched.h"
#include "dataset/gather.h"

namespace tensornest::dataset {

// Items, arranged as the leading axes of a stacked result.
struct Selection {
  Shape shape;
  Items items;

  static Selection run(uint64_t epoch, uint64_t first, uint32_t count);
  // `indices` is uint64. They are of epoch 0.
  static Selection of(const Tensor& indices);
};

// Whether a dataset has any of these. Without them, kEverything has nothing to go through.
struct Awaits {
  bool maps = false;
  bool files = false;
};

// One read of a dataset, which pauses between finding its routes and gathering them, so that the
// caller can supply the results of its maps, and the records of its files.
class Reading {
 public:
  enum class Mode : uint8_t {
    kStacked,  // one entry of values
    kEach,     // the trace of each element
    kLengths,  // one entry with that Detail, as for the next two
    kCounts,
    kWidths,
    kEverything,  // no selection and no result: the maps want all that `whole` can ask of them
  };
  // By their numbers.
  template <class Awaited>
  using Reached = std::map<uint32_t, std::shared_ptr<Awaited>>;

  // Throws for an index past the end. Reads may share a dataset, since each has its own copies of
  // the maps and the sources of files. But kEverything fills the dataset's own, and uses it up.
  Reading(Dataset dataset, Mode mode, Selection selection, Awaits awaits = {});

  const Reached<Computed>& maps() const noexcept { return maps_; }
  const Reached<Fetched>& fetches() const noexcept { return fetches_; }
  Trace finish() const;
  // After kEverything: a dataset that needs no more results, and is the same in every epoch.
  Dataset whole() const;

 private:
  // Tells each map and source of files on the route what is wanted of it.
  void announce(Route& route, bool is_stacked);
  template <class Awaited>
  void reach(std::shared_ptr<Awaited>& awaited, Reached<Awaited>& reached) const;
  void want_everything(Awaits awaits);

  Dataset dataset_;
  Reached<Computed> maps_;
  Reached<Fetched> fetches_;
  Mode mode_;
  Shape shape_;
  std::vector<Route> routes_;
};

}  // namespace tensornest::dataset
