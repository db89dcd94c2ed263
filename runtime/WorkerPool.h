// The threads that run CPU kernels.

#ifndef ACCEL_RUNTIME_WORKERPOOL_H
#define ACCEL_RUNTIME_WORKERPOOL_H

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace accel::runtime {

using TaskFunction = void(const void *Context, uint64_t Begin, uint64_t End);

/// Calls Run on ranges that together make up [0, Count), from several threads,
/// and returns when all are done. The caller does it all alone if the workers
/// serve someone else, or if it is inside an OpenMP parallel region.
void runTasks(uint64_t Count, TaskFunction *Run, const void *Context);

/// For the child of a fork, where only the thread that forked lives on.
void forgetWorkers();

template <typename Body> void parallelFor(uint64_t Count, const Body &Run) {
  runTasks(
      Count,
      [](const void *Context, uint64_t Begin, uint64_t End) {
        (*static_cast<const Body *>(Context))(Begin, End);
      },
      &Run);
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
