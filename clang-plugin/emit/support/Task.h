// Work for a thread pool, which whoever needs its result may do instead.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_TASK_H
#define ACCEL_CLANG_PLUGIN_EMIT_SUPPORT_TASK_H

#include "llvm/Support/ThreadPool.h"

#include <atomic>
#include <future>
#include <memory>

namespace accel {

/// A task may wait for others, however few threads the pool has. LLVM's own
/// futures allow that too, but a thread of the pool then idles behind each task
/// that another has taken.
template <typename Result> class Task {
public:
  Task(llvm::ThreadPoolTaskGroup &Group, auto Work)
      : Own(std::make_shared<State>(std::move(Work))) {
    Group.async([Own = Own] { Own->runUnlessTaken(); });
  }

  /// Rethrows what the work has thrown.
  Result get() {
    Own->runUnlessTaken();
    return Own->Done.get();
  }

  /// Helps with \p All, until each has ended.
  static void finish(llvm::ArrayRef<Task> All) {
    for (const Task &Next : All)
      Next.Own->runUnlessTaken();
    for (const Task &Next : All)
      Next.Own->Done.wait();
  }

private:
  struct State {
    explicit State(auto Given) : Work(std::move(Given)) {}
    void runUnlessTaken() {
      if (!IsTaken.test_and_set())
        Work();
    }

    std::packaged_task<Result()> Work;
    std::future<Result> Done = Work.get_future();
    std::atomic_flag IsTaken;
  };
  std::shared_ptr<State> Own;
};

} // namespace accel

#endif
