// The runtime's two locks.

#include "support/Locks.h"

#include <array>
#include <mutex>

namespace accel::runtime {

static constinit std::array<std::mutex, 2> Mutexes;
static constinit thread_local std::array<bool, 2> IsHeld = {};
static constinit thread_local bool WorksForHolder = false;

bool ScopedLock::acquire(Kind Which) {
  if (IsHeld[Which])
    return false;
  Mutexes[Which].lock();
  return IsHeld[Which] = true;
}

bool ScopedLock::isAnyHeld() {
  return IsHeld[Devices] || IsHeld[Tables] || WorksForHolder;
}

void ScopedLock::setWorksForHolder(bool Works) { WorksForHolder = Works; }

void ScopedLock::release(Kind Which) {
  IsHeld[Which] = false;
  Mutexes[Which].unlock();
}

} // namespace accel::runtime
