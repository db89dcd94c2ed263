// How the threads that run kernels wait for each other.

#ifndef ACCEL_RUNTIME_CPU_WAITING_H
#define ACCEL_RUNTIME_CPU_WAITING_H

#include "support/Machine.h"

#include <atomic>
#include <climits>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace accel::runtime {

inline constexpr size_t CacheLine = 64;
/// Long enough to bridge the serial work between the regions of a time step.
inline constexpr int64_t SpinNanoseconds = 1'000'000;

/// std::atomic::wait would yield first, which on a busy machine gives away a
/// whole time slice.
inline void sleepWhile(std::atomic<uint32_t> &Word, uint32_t Value) {
  syscall(SYS_futex, &Word, FUTEX_WAIT_PRIVATE, Value, nullptr);
}

inline void wakeAll(std::atomic<uint32_t> &Word) {
  syscall(SYS_futex, &Word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Returns false if Ready has not come true after a short while.
template <typename Predicate> bool spinUntil(Predicate Ready) {
  for (int64_t Deadline = 0;;) {
    for (int I = 0; I < 128; ++I) {
      if (Ready())
        return true;
      relax();
    }
    if (!Deadline)
      Deadline = now() + SpinNanoseconds;
    else if (now() > Deadline)
      return false;
  }
}

} // namespace accel::runtime

#endif
