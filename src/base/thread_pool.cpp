#include "base/thread_pool.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <exception>
#include <utility>

#ifdef TENSORNEST_THREADS
#include <condition_variable>
#include <mutex>
#include <thread>
#include <vector>
#endif

namespace tensornest {

struct BackgroundTask::State {
  void run() noexcept {
    try {
      std::exchange(work, nullptr)();
    } catch (...) {
      failure = std::current_exception();
    }
    is_done = true;  // the owner may now destroy this
  }

  std::function<void()> work;
  std::exception_ptr failure;
  std::atomic<bool> is_done = false;
};

namespace {

using Task = FunctionRef<void(size_t, size_t)>;
using Errand = BackgroundTask::State;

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

// Lets threads wait for a condition on atomics. Waking a sleeping thread takes about 50 µs, so one
// looks for about that long before it sleeps, and while none sleeps nobody takes the lock.
class Signal {
 public:
  template <class Condition>
  void wait_until(Condition holds) {
    for (int spin = 0; spin < kSpins; ++spin) {
      if (holds()) return;
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    changed_.wait(lock, holds);
    --sleepers_;
  }

  // Follows a change. A thread that is not yet counted as asleep will look once more.
  void notify() {
    if (sleepers_ == 0) return;
    {
      const std::scoped_lock until_asleep(mutex_);
    }
    changed_.notify_all();
  }

 private:
#ifdef TENSORNEST_INSTRUMENTED  // a look costs hundreds of times as much
  static constexpr int kSpins = 100;
#else
  static constexpr int kSpins = 100'000;
#endif

  std::atomic<size_t> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable changed_;
};

// The background tasks that nobody has started, oldest first.
class Errands {
 public:
  bool has_any() const noexcept { return count_ > 0; }

  void add(Errand& errand) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(&errand);
    ++count_;
  }

  // Takes that one, or with null the oldest. Gives null if there is no such one.
  Errand* take(const Errand* wanted = nullptr) noexcept {
    if (!has_any()) return nullptr;
    const std::scoped_lock lock(mutex_);
    const auto found = wanted == nullptr ? waiting_.begin() : std::ranges::find(waiting_, wanted);
    if (found == waiting_.end()) return nullptr;
    Errand* const taken = *found;
    waiting_.erase(found);
    --count_;
    return taken;
  }

 private:
  std::mutex mutex_;
  std::vector<Errand*> waiting_;
  std::atomic<size_t> count_ = 0;
};

// A job that a background task shared out would leave the main thread's own jobs with no help.
thread_local bool is_in_background = false;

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
    if (count < 2 || is_in_background || workers_.empty() || busy_.exchange(true)) {
      run_inline(count, task);
      return;
    }
    Job job(count, task);
    job_ = &job;
    ++generation_;
    posted_.notify();
    job.work(0);
    job_ = nullptr;
    left_.wait_until([this] { return joined_ == 0; });
    busy_ = false;
    job.rethrow_failure();
  }

  void start(Errand& errand) {
    if (workers_.empty()) {
      errand.run();
      return;
    }
    errands_.add(errand);
    posted_.notify();
  }

  void finish(Errand& errand) noexcept {
    while (!errand.is_done) {
      Errand* next = errands_.take(&errand);
      if (next == nullptr) next = errands_.take();
      if (next == nullptr) break;
      run_errand(*next);
    }
    await(errand);
  }

  void abandon(Errand& errand) noexcept {
    if (errands_.take(&errand) == nullptr) await(errand);
  }

 private:
  void run_errand(Errand& errand) noexcept {
    errand.run();
    left_.notify();
  }

  void await(const Errand& errand) noexcept {
    left_.wait_until([&] { return errand.is_done.load(); });
  }

  void serve(size_t thread) {
    for (uint32_t served = 0;;) {
      posted_.wait_until([&] { return generation_ != served || errands_.has_any() || stopping_; });
      if (stopping_) return;
      if (generation_ == served) {
        is_in_background = true;
        if (Errand* const errand = errands_.take()) run_errand(*errand);
        is_in_background = false;
        continue;
      }
      served = generation_;
      // Counted before it looks, so that a job that it finds outlasts its work.
      ++joined_;
      if (Job* const job = job_) job->work(thread);
      --joined_;
      left_.notify();
    }
  }

  void stop_workers() {
    stopping_ = true;
    posted_.notify();
    for (std::thread& worker : workers_) worker.join();
    workers_.clear();
    stopping_ = false;
  }

  std::vector<std::thread> workers_;
  Errands errands_;
  Signal posted_;
  Signal left_;
  std::atomic<bool> busy_ = false;
  std::atomic<Job*> job_ = nullptr;
  std::atomic<uint32_t> generation_ = 0;
  std::atomic<size_t> joined_ = 0;
  std::atomic<bool> stopping_ = false;
};

// Never destroyed: sleeping workers must not hold up the end of the process.
Pool& pool() {
  static Pool* const instance = new Pool;
  return *instance;
}

void start_errand(Errand& errand) { pool().start(errand); }
void finish_errand(Errand& errand) noexcept { pool().finish(errand); }
void abandon_errand(Errand& errand) noexcept { pool().abandon(errand); }

}  // namespace

size_t thread_count() noexcept { return is_in_background ? 1 : pool().thread_count(); }
void set_thread_count(size_t count) { pool().resize(std::max<size_t>(count, 1)); }
void parallel_for(size_t count, Task task) { pool().run(count, task); }

#else
namespace {

void start_errand(Errand& errand) { errand.run(); }
void finish_errand(Errand& /*errand*/) noexcept {}
void abandon_errand(Errand& /*errand*/) noexcept {}

}  // namespace

size_t thread_count() noexcept { return 1; }
void set_thread_count(size_t /*count*/) {}
void parallel_for(size_t count, Task task) { run_inline(count, task); }

#endif

BackgroundTask::BackgroundTask(std::function<void()> work) : state_(std::make_unique<State>()) {
  state_->work = std::move(work);
  start_errand(*state_);
}

BackgroundTask::~BackgroundTask() { abandon_errand(*state_); }

bool BackgroundTask::is_done() const noexcept { return state_->is_done; }

void BackgroundTask::finish() {
  finish_errand(*state_);
  if (state_->failure) std::rethrow_exception(state_->failure);
}

BackgroundLoop::BackgroundLoop(size_t count, std::function<void(size_t, size_t)> task)
    : count_(count), task_(std::move(task)) {
  for (size_t thread = 1; thread < thread_count(); ++thread) {
    helpers_.push_back(std::make_unique<BackgroundTask>([this, thread] { work(thread); }));
  }
}

void BackgroundLoop::work(size_t thread) {
  for (size_t index = next_++; index < count_; index = next_++) task_(index, thread);
}

void BackgroundLoop::finish() {
  work(0);
  for (const std::unique_ptr<BackgroundTask>& helper : helpers_) helper->finish();
}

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
