// The pool of threads that run CPU kernels, and large copies.

#ifndef ACCEL_RUNTIME_CPU_WORKERPOOL_H
#define ACCEL_RUNTIME_CPU_WORKERPOOL_H

#include "support/Unwind.h"

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace accel::runtime {

/// Scratch belongs to the thread that runs these tasks.
using TaskFunction = void(const void *Context, uint64_t Begin, uint64_t End,
                          std::byte *Scratch);

/// A thread's claim on the workers, from its first shared job to the end of its
/// scope. Taking them costs system calls, so the launches of a run share one.
class Team {
public:
  /// The caller keeps all tasks to itself until now() is \p AloneUntil.
  explicit Team(int64_t AloneUntil = 0) : AloneUntil(AloneUntil) {}
  /// Releases here first, because Cleanup does not survive a longjmp that
  /// interrupts it.
  ~Team() { release(); }

  /// Calls Run(Begin, End, Scratch) on ranges that together make up [0, Count),
  /// from several threads, and returns when all are done. The caller does it
  /// all alone if the workers serve someone else, or if it is inside an OpenMP
  /// parallel region. Each worker has as much scratch memory as the caller.
  ///
  /// If a signal handler leaves this call, the workers have stopped by then.
  template <typename Body>
  void run(uint64_t Count, std::span<std::byte> Scratch, const Body &Run) {
    uint64_t Done = 0;
    for (; Done < Count && staysAlone(); ++Done)
      Run(Done, Done + 1, Scratch.data());
    if (Done == Count)
      return;
    auto Rest = [Run, Done](uint64_t Begin, uint64_t End, std::byte *Own) {
      Run(Done + Begin, Done + End, Own);
    };
    runTasks(
        Count - Done, Scratch,
        [](const void *Context, uint64_t Begin, uint64_t End, std::byte *Own) {
          (*static_cast<const decltype(Rest) *>(Context))(Begin, End, Own);
        },
        &Rest);
  }

private:
  void runTasks(uint64_t Count, std::span<std::byte> Scratch, TaskFunction *Run,
                const void *Context);
  void release();
  bool staysAlone();

  int64_t AloneUntil;

  struct Release {
    Team *Self;
    void operator()() const { Self->release(); }
  };
  Finally<Release> Cleanup{{this}};
};

/// Ends the workers' threads, unless they are in use. The next job starts more.
void dismissWorkers();

/// For the child of a fork, where only the thread that forked lives on.
void forgetWorkers();

/// A single job, whose tasks need no scratch memory.
template <typename Body> void parallelFor(uint64_t Count, const Body &Run) {
  Team Workers;
  Workers.run(Count, {}, [&](uint64_t Begin, uint64_t End, std::byte *) {
    Run(Begin, End);
  });
}

/// memcpy, with the workers' help if it is large.
inline void copyBytes(std::byte *To, const std::byte *From, size_t Bytes) {
  if (Bytes < 1 << 20)
    std::memcpy(To, From, Bytes);
  else
    parallelFor(16, [=](uint64_t Begin, uint64_t End) {
      size_t First = Bytes * Begin / 16, Last = Bytes * End / 16;
      std::memcpy(To + First, From + First, Last - First);
    });
}

} // namespace accel::runtime

#endif
