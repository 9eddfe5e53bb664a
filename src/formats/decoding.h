#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "base/thread_pool.h"
#include "prensor/prensor.h"

namespace tensornest {

// Records that are decoded in the background.
class Decoding {
 public:
  // `decode` owns its input, which is freed as soon as it returns.
  explicit Decoding(std::function<Prensor()> decode)
      : task_([this, decode = std::move(decode)] { records_ = decode(); }) {}

  bool is_done() const noexcept { return task_.is_done(); }

  Prensor finish() {
    task_.finish();
    return *records_;
  }

 private:
  std::optional<Prensor> records_;
  BackgroundTask task_;  // last, so that it has ended before the records go
};

}  // namespace tensornest
