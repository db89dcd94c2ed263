// The runtime's locks, and all that happens at a fork.

#include "Locks.h"

#include "Blocks.h"
#include "Diagnostics.h"
#include "MappingTable.h"
#include "Startup.h"
#include "ThreadExit.h"
#include "WorkerPool.h"

#include <array>
#include <map>
#include <mutex>
#include <pthread.h>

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

/// What a thread has to undo after its fork.
static constinit thread_local struct {
  bool WereSignalsDeferred = false;
  bool TookDevices = false;
} Forking;

/// What only a GPU has, while a fork is under way. A child cannot use CUDA.
static auto &inheritance() {
  static auto *Instance = new std::map<std::shared_ptr<Mapping>, Cargo>;
  return *Instance;
}

static void beforeFork() {
  Forking = {setSignalsDeferred(true),
             ScopedLock::acquire(ScopedLock::Devices)};
  orFatal(NoSite, [] {
    emuDevice(); // The child must not find another thread creating it.
    for (const auto &Each : mappingsOnDevices())
      if (Each->home()->kind() == Target::Cuda)
        Each->unload(Each->span(), inheritance()[Each], NoSite);
  });
  ScopedLock::acquire(ScopedLock::Tables);
}

static void afterFork() {
  inheritance().clear();
  if (Forking.TookDevices)
    ScopedLock::release(ScopedLock::Devices);
  setSignalsDeferred(Forking.WereSignalsDeferred);
}

static void inParent() {
  ScopedLock::release(ScopedLock::Tables);
  afterFork();
}

/// The data goes to `emu`, which keeps it apart from the host's as a GPU does.
static void inChild() {
  ScopedLock::release(ScopedLock::Tables);
  forgetWorkers();
  forgetOtherUserThreads();
  freeOtherThreadsMemory();
  abandonCuda();
  for (const auto &[Each, Load] : inheritance())
    try {
      if (Load.Bytes.empty())
        Each->abandonDevice();
      else
        Each->moveTo(emuDevice(), Load, NoSite);
    } catch (const DeviceError &) { // NOLINT(bugprone-empty-catch)
      // It is in host memory instead.
    }
  afterFork();
}

[[gnu::constructor]] static void watchForks() {
  pthread_atfork(beforeFork, inParent, inChild);
}

} // namespace accel::runtime
