#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "base/function_ref.h"

// One persistent fork-join pool. The calling thread works too. Between jobs the workers take
// background tasks, and when there are none they sleep.
namespace tensornest {

// The threads that share a job, the caller included. It is 1 in a build without threads, and on a
// worker that runs a background task.
size_t thread_count() noexcept;
// Not to be called while a job runs.
void set_thread_count(size_t count);

// Runs `task(index, thread)` for each index below `count`, and waits for all of them. Indices
// start in order. `thread` is below thread_count(), and no two tasks of a job hold it at once.
// If tasks throw, the lowest index's exception is rethrown, as in a plain loop; later tasks may
// or may not have run. A job started inside a task runs on that task's thread alone.
void parallel_for(size_t count, FunctionRef<void(size_t index, size_t thread)> task);

// How many tasks to cut a job into. `total_bytes` is about the memory that it touches: a job too
// small to repay waking a worker is one task.
size_t worthwhile_tasks(uint64_t total_bytes) noexcept;

// Covers [0, count) with calls of `task(begin, end)`.
void parallel_ranges(size_t count, uint64_t total_bytes,
                     FunctionRef<void(size_t begin, size_t end)> task);

// Work that a worker does while its owner goes on. With no workers, it is done at once. It must
// share nothing that may change meanwhile.
class BackgroundTask {
 public:
  struct State;

  explicit BackgroundTask(std::function<void()> work);
  BackgroundTask(const BackgroundTask&) = delete;
  BackgroundTask& operator=(const BackgroundTask&) = delete;
  // Work that has not started never will, and work that has is waited for.
  ~BackgroundTask();

  bool is_done() const noexcept;
  // Does the work here, unless a worker has it: then it does other tasks meanwhile. Rethrows what
  // the work threw.
  void finish();

 private:
  std::unique_ptr<State> state_;
};

// A parallel_for that the workers start on, and that the caller joins later.
class BackgroundLoop {
 public:
  BackgroundLoop(size_t count, std::function<void(size_t index, size_t thread)> task);
  BackgroundLoop(const BackgroundLoop&) = delete;
  BackgroundLoop& operator=(const BackgroundLoop&) = delete;
  ~BackgroundLoop() { next_ = count_; }

  // If tasks throw, it rethrows any one of the exceptions.
  void finish();

 private:
  void work(size_t thread);

  size_t count_;
  std::function<void(size_t, size_t)> task_;
  std::atomic<size_t> next_ = 0;
  std::vector<std::unique_ptr<BackgroundTask>> helpers_;  // last, so that they end first
};

}  // namespace tensornest
