// Starts devices.

#include "device/Startup.h"

#include "cpu/UserThreads.h"
#include "device/cuda/CudaDriver.h"
#include "support/Machine.h"
#include "support/Signals.h"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <exception>
#include <map>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace accel::runtime {
namespace {

struct Attempt {
  Device *Started = nullptr;
  std::exception_ptr Failure;
};

struct Gpus {
  /// Held while a GPU starts. A child that has abandoned CUDA never takes it.
  std::mutex Mutex;
  /// By the ordinal that was asked for. A negative ordinal has a copy of the
  /// entry for this rank's GPU.
  std::map<int, Attempt> Attempts;
  /// Includes those that have been reset, to which mappings and modules may
  /// still refer. Its own mutex lets others look at it during a start.
  std::mutex AllMutex;
  std::vector<std::unique_ptr<Device>> All;
};

} // namespace

static std::atomic<CudaStatus> Status = CudaStatus::Untried;

static std::atomic<const Device *> RanksGpu = nullptr;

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

static Device &keep(std::unique_ptr<Device> Started) {
  std::scoped_lock Lock(gpus().AllMutex);
  return *gpus().All.emplace_back(std::move(Started));
}

static const Attempt &attemptOn(int Ordinal) {
  auto [Entry, IsNew] = gpus().Attempts.try_emplace(Ordinal);
  Attempt &Result = Entry->second;
  if (!IsNew && !(Result.Started && Result.Started->wasReset()))
    return Result;
  Result = {};
  try {
    if (Ordinal < 0)
      Result = attemptOn(int(localRank() % std::max(countCudaDevices(), 1)));
    else
      Result.Started = &keep(createCudaDevice(Ordinal));
  } catch (const DeviceError &) {
    Result.Failure = std::current_exception();
  }
  if (Ordinal < 0 && Result.Started)
    RanksGpu = Result.Started;
  if (Ordinal < 0)
    setStatus(CudaStatus::Finished);
  return Result;
}

static void claimCuda() {
  if (CudaAbandoned)
    throw CudaIsGone("CUDA does not survive fork");
  CudaTried = true;
}

/// The threads that the driver starts must not get the program's signals.
static Attempt startCuda(int Ordinal) {
  DeferSignals Deferred;
  claimCuda();
  std::scoped_lock Lock(gpus().Mutex);
  return attemptOn(Ordinal);
}

int countGpus() {
  DeferSignals Deferred;
  countUserThread();
  claimCuda();
  return countCudaDevices();
}

Device &deviceFor(Selection Choice) {
  if (Choice.Kind == Target::Emu)
    return emuDevice();
  countUserThread();
  Attempt Result = startCuda(Choice.Ordinal);
  if (Result.Started)
    return *Result.Started;
  if (Choice.Ordinal < 0)
    Status = CudaStatus::Unusable;
  std::rethrow_exception(Result.Failure);
}

CudaStatus cudaStatus() { return Status.load(std::memory_order_relaxed); }

static std::atomic<bool> IsExiting = false;

/// The driver's exit handlers must not tear it down under a thread that is
/// inside it, and nothing can keep them from running. So exit waits for the
/// step in progress, and cancels the rest.
static void awaitStart() {
  IsExiting = true;
  Status.wait(CudaStatus::Starting);
}

/// Loads the driver, starts it and creates a context, for as long as the
/// process is not exiting.
static void startInSteps() {
  DeferSignals Deferred;
  try {
    cuda();
    if (!IsExiting)
      countCudaDevices();
  } catch (const DeviceError &) {
    std::scoped_lock Lock(gpus().Mutex);
    gpus().Attempts.try_emplace(-1, nullptr, std::current_exception());
    return setStatus(CudaStatus::Finished);
  }
  if (!IsExiting) {
    startCuda(-1);
  } else if (CudaStatus Expected = CudaStatus::Starting;
             Status.compare_exchange_strong(Expected, CudaStatus::Untried)) {
    Status.notify_all();
  }
}

/// Waits for a background start when the process exits. The driver registers
/// its exit handler after ours, so it runs earlier; but the main thread's
/// thread-local destructors run before any exit handler.
[[gnu::constructor]] static void watchExit() {
  static thread_local struct Watcher {
    ~Watcher() { awaitStart(); }
  } AtExit;
}

void startCudaInBackground() {
  if (IsExiting)
    return;
  CudaTried = true;
  CudaStatus Expected = CudaStatus::Untried;
  if (!Status.compare_exchange_strong(Expected, CudaStatus::Starting))
    return;
  DeferSignals Deferred;
  countUserThread();
  std::atexit(awaitStart);
  try {
    std::thread(startInSteps).detach();
  } catch (const std::system_error &) {
    setStatus(CudaStatus::Unusable);
  }
}

bool awaitCuda(int64_t Nanoseconds) {
  for (const int64_t Deadline = now() + Nanoseconds;
       Status == CudaStatus::Starting && now() < Deadline;)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  return Status == CudaStatus::Finished;
}

Speed speedOfGpu() {
  const Device *Started = RanksGpu;
  return Started ? Started->speed() : Speed();
}

void abandonCuda() {
  if (!CudaTried)
    return;
  CudaAbandoned = true;
  Status = CudaStatus::Unusable;
}

void synchronizeDevices() {
  if (!emuDevice().Retired)
    emuDevice().synchronize();
  if (!hasStartedCuda())
    return;
  std::scoped_lock Lock(gpus().AllMutex);
  try {
    for (const auto &Gpu : gpus().All)
      if (!Gpu->Retired && !Gpu->wasReset())
        Gpu->synchronize();
  } catch (const CudaIsGone &) { // NOLINT(bugprone-empty-catch)
    // Nothing is left to wait for.
  }
}

} // namespace accel::runtime
