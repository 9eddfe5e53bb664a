#include <emscripten/bind.h>

#include <memory>

#include "codec.h"
#include "endpoint.h"
#include "tensor_array/scan.h"

namespace tensornest::bindings::sequences_calls {
namespace {

std::unique_ptr<Observations> create_observations(uint32_t time_axis) {
  const Nest<Tensor> leaves = read_nest(request());
  auto observations = std::make_unique<Observations>(leaves, request().tensor(), time_axis);
  reply().put(observations->step_count());
  reply().put(observations->lengths());
  return observations;
}

void read_step(const Observations& self, double step) {
  reply().put(self.read(static_cast<int64_t>(step)).leaves);
}

void mask(const Observations& self, double step) {
  reply().put(self.mask(static_cast<int64_t>(step)));
}

std::unique_ptr<Scan> start_scan(const Observations& observations) {
  Nest<Tensor> state = read_nest(request());
  auto scan =
      std::make_unique<Scan>(observations, std::move(state), request().list(&Request::word));
  reply().put(scan->state().leaves);
  return scan;
}

void advance(Scan& self) {
  const std::vector<Tensor> state = request().list(&Request::tensor);
  self.advance(state, read_nest(request()));
  reply().put(self.state().leaves);
}

void outputs(const Scan& self) { reply().put(self.outputs().leaves); }

}  // namespace

EMSCRIPTEN_BINDINGS(sequences) {
  emscripten::class_<Observations>("Observations")
      .function("read", endpoint<read_step>)
      .function("mask", endpoint<mask>);
  emscripten::class_<Scan>("Scan")
      .function("advance", endpoint<advance>)
      .function("outputs", endpoint<outputs>);
  emscripten::function("createObservations", endpoint<create_observations>);
  emscripten::function("startScan", endpoint<start_scan>);
}

}  // namespace tensornest::bindings::sequences_calls
