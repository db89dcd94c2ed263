// Lets a process end when the last of the program's own threads does.

#include "cpu/UserThreads.h"

#include "cpu/WorkerPool.h"
#include "support/CudaUse.h"
#include "support/ThreadExit.h"

#include <algorithm>
#include <atomic>
#include <cctype>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <sys/syscall.h>
#include <thread>
#include <unistd.h>

namespace accel::runtime {

static std::atomic<unsigned> UserThreads = 0;
static thread_local bool IsCounted = false;
static std::atomic<bool> IsWatchingDriver = false;

/// Whether NVIDIA's driver gives this name to a thread of its own.
static bool isDriverThread(std::string_view Name) {
  return Name == "cuda-EvtHandlr" ||
         (Name.size() == 15 && Name.starts_with("cuda") &&
          std::ranges::all_of(Name.substr(4), [](unsigned char Digit) {
            return std::isxdigit(Digit);
          }));
}

/// Whether a thread is alive that is neither this one nor the driver's.
static bool hasOtherThreads() {
  std::error_code NoProc;
  for (const auto &Task :
       std::filesystem::directory_iterator("/proc/self/task", NoProc)) {
    // As in "1234 (name) S ...". The main thread stays listed, in state Z.
    std::string Line;
    std::getline(std::ifstream(Task.path() / "stat"), Line);
    size_t Open = Line.find('('), Close = Line.rfind(") ");
    // If this thread has just ended, it may have started one that is not
    // listed.
    if (Close == std::string::npos ||
        (std::stoi(Line) != syscall(SYS_gettid) && Line[Close + 2] != 'Z' &&
         !isDriverThread(Line.substr(Open + 1, Close - Open - 1))))
      return true;
  }
  return bool(NoProc);
}

/// The driver's threads never end. So this waits until only they remain, and
/// then exits as the end of the last thread would have.
static void *exitAfterLastThread(void * /*Unused*/) {
  {
    DeferSignals Deferred;
    while (hasOtherThreads())
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  std::exit(EXIT_SUCCESS);
}

/// Dismisses the workers when the last counted thread ends. Threads that have
/// run no region may remain; if one runs a region later, it starts new workers.
static void uncountUserThread() {
  IsCounted = false;
  if (--UserThreads)
    return;
  dismissWorkers();
  pthread_t Watcher;
  if (hasStartedCuda() && !IsWatchingDriver.exchange(true) &&
      pthread_create(&Watcher, nullptr, exitAfterLastThread, nullptr) == 0)
    pthread_detach(Watcher);
}

void countUserThread() {
  if (IsCounted)
    return;
  DeferSignals Deferred;
  IsCounted = true;
  ++UserThreads;
  atThreadExit<uncountUserThread>();
}

void forgetOtherUserThreads() {
  UserThreads = IsCounted;
  IsWatchingDriver = false;
}

/// Counting the main thread keeps the workers alive while `main` runs, however
/// other threads come and go.
[[gnu::constructor]] static void countMainThread() {
  if (syscall(SYS_gettid) == getpid())
    countUserThread();
}

} // namespace accel::runtime
