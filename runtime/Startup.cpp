// Starts devices.

#include "Startup.h"

#include "CudaDriver.h"
#include "Machine.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <map>
#include <mutex>
#include <system_error>
#include <thread>

namespace accel::runtime {
namespace {

struct Attempt {
  Device *Started = nullptr;
  std::exception_ptr Failure;
};

struct Gpus {
  /// Held while one starts. A child that has abandoned CUDA never takes it.
  std::mutex Mutex;
  /// By the ordinal that was asked for. A negative one repeats its rank's.
  std::map<int, Attempt> Attempts;
};

} // namespace

static std::atomic<CudaStatus> Status = CudaStatus::Untried;
static std::atomic<bool> CudaTried = false, CudaAbandoned = false;

static void setStatus(CudaStatus Next) {
  Status = Next;
  Status.notify_all();
}

static Gpus &gpus() {
  static auto *Instance = new Gpus;
  return *Instance;
}

Device &emuDevice() {
  static Device *Instance = createEmuDevice().release();
  return *Instance;
}

static const Attempt &attemptOn(int Ordinal) {
  auto [Entry, IsNew] = gpus().Attempts.try_emplace(Ordinal);
  Attempt &Result = Entry->second;
  if (!IsNew)
    return Result;
  try {
    if (Ordinal < 0)
      Result = attemptOn(int(localRank() % std::max(countCudaDevices(), 1)));
    else
      Result.Started = createCudaDevice(Ordinal).release();
  } catch (const DeviceError &) {
    Result.Failure = std::current_exception();
  }
  if (Ordinal < 0)
    setStatus(CudaStatus::Finished);
  return Result;
}

static void claimCuda() {
  if (CudaAbandoned)
    throw CudaIsGone("CUDA does not survive fork");
  CudaTried = true;
}

static const Attempt &startCuda(int Ordinal) {
  claimCuda();
  std::scoped_lock Lock(gpus().Mutex);
  return attemptOn(Ordinal);
}

int countGpus() {
  claimCuda();
  return countCudaDevices();
}

Device &deviceFor(Selection Choice) {
  if (Choice.Kind == Target::Emu)
    return emuDevice();
  const Attempt &Result = startCuda(Choice.Ordinal);
  if (Result.Started)
    return *Result.Started;
  if (Choice.Ordinal < 0)
    Status = CudaStatus::Unusable;
  std::rethrow_exception(Result.Failure);
}

CudaStatus cudaStatus() { return Status.load(std::memory_order_relaxed); }

/// The driver must not be torn down under a thread that is still starting it.
static void awaitStart() { Status.wait(CudaStatus::Starting); }

/// The driver's exit handler is newer than any of ours, and so runs earlier.
/// But the main thread's destructors come before them all.
[[gnu::constructor]] static void watchExit() {
  static thread_local struct Watcher {
    ~Watcher() { awaitStart(); }
  } AtExit;
}

void startCudaInBackground() {
  CudaTried = true;
  CudaStatus Expected = CudaStatus::Untried;
  if (!Status.compare_exchange_strong(Expected, CudaStatus::Starting))
    return;
  std::atexit(awaitStart);
  try {
    std::thread([] { startCuda(-1); }).detach();
  } catch (const std::system_error &) {
    setStatus(CudaStatus::Unusable);
  }
}

bool isCudaAbandoned() { return CudaAbandoned; }

void abandonCuda() {
  if (!CudaTried)
    return;
  CudaAbandoned = true;
  Status = CudaStatus::Unusable;
}

void synchronizeDevices() {
  if (!emuDevice().Retired)
    emuDevice().synchronize();
  if (!CudaTried || CudaAbandoned)
    return;
  std::scoped_lock Lock(gpus().Mutex);
  try {
    for (auto &[Ordinal, Each] : gpus().Attempts)
      if (Each.Started && !Each.Started->Retired)
        Each.Started->synchronize();
  } catch (const CudaIsGone &) { // NOLINT(bugprone-empty-catch)
    // Nothing is left to wait for.
  }
}

} // namespace accel::runtime
