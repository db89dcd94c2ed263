// What this process may use of the machine that it runs on.

#ifndef ACCEL_RUNTIME_SUPPORT_MACHINE_H
#define ACCEL_RUNTIME_SUPPORT_MACHINE_H

#include "accel/abi.h"

#include <array>
#include <chrono>
#include <sched.h>

namespace accel::runtime {

/// An affinity mask, large enough for any Linux kernel.
struct CoreSet {
  std::array<cpu_set_t, 8> Words = {};

  /// That of a process's main thread; empty if it cannot be read.
  static CoreSet of(pid_t Process);
  unsigned count() const { return CPU_COUNT_S(sizeof Words, Words.data()); }
  void add(const CoreSet &Other);
  /// Leaves that core out, unless it is the only one.
  CoreSet without(int Core) const;
};

/// The cores that the process may run on. It is the same for every thread, and
/// includes those that OpenMP has taken from the main thread by binding it.
CoreSet allowedCores();

/// The number of allowed cores, within this rank's equal share of the job's
/// cores on this host and of a container's quota.
unsigned usableCores();

/// This process's number among its job's ranks on this host; 0 outside a job.
unsigned localRank();

accel_cpu_level cpuLevel();

/// Nanoseconds on a steady clock.
inline int64_t now() {
  return std::chrono::nanoseconds(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

} // namespace accel::runtime

#endif
