// The runtime's locks, and all that happens at a fork.

#include "Locks.h"

#include "Blocks.h"
#include "Diagnostics.h"
#include "MappingTable.h"
#include "Startup.h"
#include "WorkerPool.h"

#include <map>
#include <pthread.h>

namespace accel::runtime {

static std::mutex DeviceMutex, TableMutex;

std::unique_lock<std::mutex> lockDevices() {
  return std::unique_lock(DeviceMutex);
}

std::unique_lock<std::mutex> lockTables() {
  return std::unique_lock(TableMutex);
}

/// What only a GPU has, while a fork is under way. A child cannot use CUDA.
static auto &inheritance() {
  static auto *Instance = new std::map<std::shared_ptr<Mapping>, Cargo>;
  return *Instance;
}

static void beforeFork() {
  DeviceMutex.lock();
  orFatal(NoSite, [] {
    emuDevice(); // The child must not find another thread creating it.
    for (const auto &Each : mappingsOnDevices())
      if (Each->home()->kind() == Target::Cuda)
        Each->unload(Each->span(), inheritance()[Each], NoSite);
  });
  TableMutex.lock();
}

static void inParent() {
  TableMutex.unlock();
  inheritance().clear();
  DeviceMutex.unlock();
}

/// The data goes to `emu`, which keeps it apart from the host's as a GPU does.
static void inChild() {
  TableMutex.unlock();
  forgetWorkers();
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
  inheritance().clear();
  DeviceMutex.unlock();
}

[[gnu::constructor]] static void watchForks() {
  pthread_atfork(beforeFork, inParent, inChild);
}

} // namespace accel::runtime
