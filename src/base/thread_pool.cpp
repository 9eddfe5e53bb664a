#include "base/thread_pool.h"

#include <algorithm>
#include <cstdint>

#ifdef TENSORNEST_THREADS
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>
#endif

namespace tensornest {
namespace {

using Task = FunctionRef<void(size_t, size_t)>;

void run_inline(size_t count, Task task) {
  for (size_t index = 0; index < count; ++index) task(index, 0);
}

}  // namespace

#ifdef TENSORNEST_THREADS
namespace {

class Job {
 public:
  Job(size_t count, Task task) : count_(count), task_(task) {}

  void work(size_t thread) noexcept {
    for (size_t index = next_++; index < count_; index = next_++) {
      try {
        task_(index, thread);
      } catch (...) {
        next_ = count_;  // every lower index has been claimed, so the first failure is not lost
        const std::scoped_lock lock(failure_mutex_);
        if (index < failed_index_) {
          failed_index_ = index;
          failure_ = std::current_exception();
        }
      }
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  size_t count_;
  Task task_;
  std::atomic<size_t> next_ = 0;
  std::mutex failure_mutex_;
  size_t failed_index_ = SIZE_MAX;
  std::exception_ptr failure_;
};

// Waking a sleeping thread takes about 50 µs, so a thread looks for that long before it sleeps.
template <class Predicate>
void spin_briefly_until(Predicate done) {
#ifdef TENSORNEST_INSTRUMENTED  // a look costs hundreds of times as much
  constexpr int kSpins = 100;
#else
  constexpr int kSpins = 100'000;
#endif
  for (int spin = 0; spin < kSpins && !done(); ++spin) {
  }
}

// A caller waits only for workers that have joined its job, so one that is still starting, or
// slow to wake, costs nothing.
class Pool {
 public:
  size_t thread_count() const noexcept { return workers_.size() + 1; }

  void resize(size_t count) {
    if (count == thread_count()) return;
    stop_workers();
    for (size_t thread = 1; thread < count; ++thread) {
      workers_.emplace_back([this, thread] { serve(thread); });
    }
  }

  void run(size_t count, Task task) {
    if (count < 2 || workers_.empty() || busy_.exchange(true)) {
      run_inline(count, task);
      return;
    }
    Job job(count, task);
    {
      const std::scoped_lock lock(mutex_);
      job_ = &job;
      ++generation_;
    }
    posted_.notify_all();
    job.work(0);
    {
      const std::scoped_lock lock(mutex_);
      job_ = nullptr;
    }
    const auto all_left = [this] { return joined_ == 0; };
    spin_briefly_until(all_left);
    {
      std::unique_lock lock(mutex_);
      left_.wait(lock, all_left);
    }
    busy_ = false;
    job.rethrow_failure();
  }

 private:
  void serve(size_t thread) {
    uint32_t served = 0;
    const auto called = [&] { return generation_ != served || stopping_; };
    while (true) {
      spin_briefly_until(called);
      std::unique_lock lock(mutex_);
      posted_.wait(lock, called);
      if (stopping_) return;
      served = generation_;
      Job* const job = job_;
      if (job == nullptr) continue;
      ++joined_;
      lock.unlock();
      job->work(thread);
      lock.lock();
      if (--joined_ == 0) left_.notify_one();
    }
  }

  void stop_workers() {
    {
      const std::scoped_lock lock(mutex_);
      stopping_ = true;
    }
    posted_.notify_all();
    for (std::thread& worker : workers_) worker.join();
    workers_.clear();
    stopping_ = false;
  }

  std::vector<std::thread> workers_;
  std::atomic<bool> busy_ = false;
  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable left_;
  // Written under `mutex_`; atomic where a spinning thread reads them without it.
  Job* job_ = nullptr;
  std::atomic<uint32_t> generation_ = 0;
  std::atomic<size_t> joined_ = 0;
  std::atomic<bool> stopping_ = false;
};

// Never destroyed: sleeping workers must not hold up the end of the process.
Pool& pool() {
  static Pool* const instance = new Pool;
  return *instance;
}

}  // namespace

size_t thread_count() noexcept { return pool().thread_count(); }
void set_thread_count(size_t count) { pool().resize(std::max<size_t>(count, 1)); }
void parallel_for(size_t count, Task task) { pool().run(count, task); }

#else

size_t thread_count() noexcept { return 1; }
void set_thread_count(size_t /*count*/) {}
void parallel_for(size_t count, Task task) { run_inline(count, task); }

#endif

size_t worthwhile_tasks(uint64_t total_bytes) noexcept {
#ifdef TENSORNEST_INSTRUMENTED  // so that the sanitizers see threads in small tests too
  constexpr size_t kMinTaskBytes = size_t{4} << 10;
#else
  constexpr size_t kMinTaskBytes = size_t{512} << 10;
#endif
  constexpr size_t kTasksPerThread = 4;
  const size_t most = thread_count() == 1 ? 1 : thread_count() * kTasksPerThread;
  return std::clamp<uint64_t>(total_bytes / kMinTaskBytes, 1, most);
}

void parallel_ranges(size_t count, uint64_t total_bytes, FunctionRef<void(size_t, size_t)> task) {
  // Once workers are woken at all, finer parts even out the head start that the caller has.
  constexpr size_t kPartsPerTask = 4;
  const size_t worthwhile = worthwhile_tasks(total_bytes);
  const size_t tasks = std::min(count, worthwhile > 1 ? worthwhile * kPartsPerTask : 1);
  const auto bound = [&](uint64_t index) { return static_cast<size_t>(index * count / tasks); };
  parallel_for(tasks, [&](size_t index, size_t) { task(bound(index), bound(index + 1)); });
}

}  // namespace tensornest
