// The fork handlers.

#include "coherence/Fork.h"
#include "coherence/MappingTable.h"
#include "cpu/Blocks.h"
#include "cpu/UserThreads.h"
#include "cpu/WorkerPool.h"
#include "device/Startup.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"

#include <map>
#include <pthread.h>

namespace accel::runtime {

/// What the forking thread has to undo after the fork.
static constinit thread_local struct {
  bool WereSignalsDeferred = false;
  bool TookDevices = false;
} Forking;

/// The data that only a GPU has, downloaded for the child of a fork in
/// progress. The child cannot use CUDA.
static auto &inheritance() {
  static auto *Instance = new std::map<std::shared_ptr<Mapping>, StagedBytes>;
  return *Instance;
}

static void beforeFork() {
  Forking = {setSignalsDeferred(true),
             ScopedLock::acquire(ScopedLock::Devices)};
  orFatal(NoSite, [] {
    emuDevice(); // The child must not find another thread creating it.
    for (const auto &Mapped : mappingsOnDevices())
      if (Mapped->home()->kind() == Target::Cuda)
        Mapped->unload(Mapped->span(), inheritance()[Mapped], NoSite);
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

/// The inherited data goes to `emu`, which keeps it apart from the host's copy
/// as the GPU did.
static void inChild() {
  ScopedLock::release(ScopedLock::Tables);
  forgetWorkers();
  forgetOtherUserThreads();
  freeOtherThreadsMemory();
  abandonCuda();
  for (const auto &[Mapped, Staged] : inheritance())
    try {
      if (Staged.Bytes.empty())
        Mapped->abandonDevice();
      else
        Mapped->moveTo(emuDevice(), Staged, NoSite);
    } catch (const DeviceError &) { // NOLINT(bugprone-empty-catch)
      // moveTo has stored it in host memory instead.
    }
  afterFork();
}

[[gnu::constructor]] void watchForks() {
  pthread_atfork(beforeFork, inParent, inChild);
}

} // namespace accel::runtime
