// The runtime's two locks, which are safe across fork and longjmp.

#ifndef ACCEL_RUNTIME_SUPPORT_LOCKS_H
#define ACCEL_RUNTIME_SUPPORT_LOCKS_H

#include "support/Signals.h"

namespace accel::runtime {

/// Holds a lock, and defers signals meanwhile. A thread may take a lock that it
/// has, as it does if a signal handler forks, exits or runs a region.
class ScopedLock {
public:
  enum Kind : bool { Devices, Tables };

  explicit ScopedLock(Kind Which) : Cleanup({Which, acquire(Which)}) {}

  /// Returns false if this thread has it already.
  static bool acquire(Kind Which);
  static void release(Kind Which);
  /// Whether this thread holds a lock, or is a worker for a thread that does;
  /// see setWorksForHolder.
  static bool isAnyHeld();
  static void setWorksForHolder(bool Works);

private:
  struct Release {
    Kind Which;
    bool IsOutermost;
    void operator()() const {
      if (IsOutermost)
        release(Which);
    }
  };
  DeferSignals Deferred;
  Finally<Release> Cleanup;
};

/// Guards every device and mapping. A region holds it while it uses a device,
/// which also keeps another thread from changing its constants.
[[nodiscard]] inline ScopedLock lockDevices() {
  return ScopedLock(ScopedLock::Devices);
}

/// Guards small tables. No other lock is taken while it is held.
[[nodiscard]] inline ScopedLock lockTables() {
  return ScopedLock(ScopedLock::Tables);
}

} // namespace accel::runtime

#endif
