// The threads that run CPU kernels.
//
// A job's tasks are dealt out in contiguous shares, so that a thread meets the
// same data in each launch. A thread takes from the front of its own share, and
// then from the back of the others'. The job is done when its tasks are: nobody
// waits for a worker that is asleep or has no core.

#include "WorkerPool.h"

#include "Machine.h"
#include "Settings.h"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <climits>
#include <csignal>
#include <linux/futex.h>
#include <pthread.h>
#include <span>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak]] int omp_in_parallel();

namespace accel::runtime {

static constexpr size_t CacheLine = 64;
static constexpr int64_t SpinNanoseconds = 100'000;

/// std::atomic::wait would yield first, which on a busy machine gives away a
/// whole time slice.
static void sleepWhile(std::atomic<uint32_t> &Word, uint32_t Value) {
  syscall(SYS_futex, &Word, FUTEX_WAIT_PRIVATE, Value, nullptr);
}

static void wakeAll(std::atomic<uint32_t> &Word) {
  syscall(SYS_futex, &Word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Returns false if Ready has not come true after a short while.
template <typename Predicate> static bool spinUntil(Predicate Ready) {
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

/// A kernel's private arrays were on the stack of the original code too.
static size_t stackBytes() {
  rlimit Limit = {};
  getrlimit(RLIMIT_STACK, &Limit);
  return std::clamp<rlim_t>(Limit.rlim_cur, 16 << 20, 256 << 20);
}

namespace {

struct alignas(8) Tasks {
  uint32_t Begin = 0;
  uint32_t End = 0;
  uint32_t size() const { return End - Begin; }
};

struct Job {
  TaskFunction *Run = nullptr;
  const void *Context = nullptr;
  /// A task stands for this many of the Count that the caller asked for.
  uint64_t Grain = 1;
  uint64_t Count = 0;
  /// The caller's rounding, and whether it flushes subnormals.
  femode_t FloatMode = {};
};

class WorkerPool;

/// One thread's share. The job is repeated in each, so that a worker starts
/// after a single cache miss; it is valid for whoever has taken tasks.
struct alignas(CacheLine) Share {
  std::atomic<Tasks> Left;
  Job Work;
  WorkerPool *Pool = nullptr;

  bool empty() const { return Left.load().size() == 0; }

  /// Takes an eighth, so that the last pieces are small and even out.
  Tasks take(bool FromFront) {
    Tasks Old = Left.load(std::memory_order_relaxed);
    while (Old.size()) {
      uint32_t Count = (Old.size() + 7) / 8;
      uint32_t Cut = FromFront ? Old.Begin + Count : Old.End - Count;
      Tasks Front = {Old.Begin, Cut}, Back = {Cut, Old.End};
      if (Left.compare_exchange_weak(Old, FromFront ? Back : Front,
                                     std::memory_order_acquire,
                                     std::memory_order_relaxed))
        return FromFront ? Front : Back;
    }
    return {};
  }
};

class WorkerPool {
public:
  /// Returns false, with nothing done, if the pool is in use.
  bool tryRun(Job Work) {
    if (Busy.exchange(true, std::memory_order_acquire))
      return false;
    if (Shares.empty())
      start();
    deal(Work);
    if (uint32_t Done = work(0); Unfinished.fetch_sub(Done) != Done)
      join();
    Busy.store(false, std::memory_order_release);
    return true;
  }

  void forgetWorkers() {
    delete[] Shares.data();
    Shares = {};
    Busy = false;
    WorkersAsleep = 0;
  }

private:
  /// Set in Unfinished while the caller sleeps.
  static constexpr uint32_t CallerAsleep = 1U << 31;
  static constexpr uint64_t MostTasks = 1U << 30;

  /// The share of a thread that fails to start is taken by the others.
  void start() {
    Shares = {new Share[settings().Threads], settings().Threads};
    pthread_attr_t Attributes;
    pthread_attr_init(&Attributes);
    pthread_attr_setstacksize(&Attributes, stackBytes());
    pthread_attr_setdetachstate(&Attributes, PTHREAD_CREATE_DETACHED);
    // Signals sent to the process are for the user's threads.
    sigset_t Blocked, Before;
    sigfillset(&Blocked);
    for (int Fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPROF})
      sigdelset(&Blocked, Fault);
    pthread_sigmask(SIG_BLOCK, &Blocked, &Before);
    for (size_t I = 1; I < Shares.size(); ++I) {
      Shares[I].Pool = this;
      auto Main = [](void *Argument) -> void * {
        auto *Own = static_cast<Share *>(Argument);
        pthread_setname_np(pthread_self(), "accel worker");
        Own->Pool->serve(*Own);
      };
      pthread_t Thread;
      pthread_create(&Thread, &Attributes, Main, &Shares[I]);
    }
    pthread_sigmask(SIG_SETMASK, &Before, nullptr);
    pthread_attr_destroy(&Attributes);
  }

  void deal(Job Work) {
    fegetmode(&Work.FloatMode);
    uint64_t Count = Work.Count;
    if (Count > MostTasks) {
      Work.Grain = Count / MostTasks + 1;
      Count = (Count + Work.Grain - 1) / Work.Grain;
    }
    Unfinished.store(Count, std::memory_order_relaxed);
    size_t Takers = std::min<uint64_t>(Shares.size(), Count);
    for (size_t I = Takers; I-- > 0;) {
      Tasks Part = {uint32_t(Count * I / Takers),
                    uint32_t(Count * (I + 1) / Takers)};
      Shares[I].Work = Work;
      Shares[I].Left.store(Part, std::memory_order_release);
    }
    // A worker that falls asleep just now sees its share, or is seen here.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (WorkersAsleep.load(std::memory_order_relaxed)) {
      WorkersAsleep = 0;
      wakeAll(WorkersAsleep);
    }
  }

  /// Runs tasks until none is left, and returns how many.
  uint32_t work(size_t Self) {
    uint32_t Done = 0;
    for (size_t Step = 0, I = Self; Step < Shares.size(); ++Step) {
      for (Tasks Next; (Next = Shares[I].take(Step == 0)).size();) {
        const Job &Work = Shares[I].Work;
        if (Self && !Done)
          fesetmode(&Work.FloatMode);
        Work.Run(Work.Context, Next.Begin * Work.Grain,
                 std::min(Next.End * Work.Grain, Work.Count));
        Done += Next.size();
      }
      I = I + 1 == Shares.size() ? 0 : I + 1;
    }
    return Done;
  }

  void join() {
    if (spinUntil([&] { return Unfinished.load() == 0; }))
      return;
    for (uint32_t Seen; (Seen = Unfinished |= CallerAsleep) != CallerAsleep;)
      sleepWhile(Unfinished, Seen);
  }

  [[noreturn]] void serve(Share &Own) {
    for (;;) {
      if (!spinUntil([&] { return !Own.empty(); })) {
        WorkersAsleep = 1;
        if (Own.empty())
          sleepWhile(WorkersAsleep, 1);
      }
      uint32_t Done = work(&Own - Shares.data());
      if (Done && Unfinished.fetch_sub(Done) == (CallerAsleep | Done))
        wakeAll(Unfinished);
    }
  }

  /// The first is the caller's.
  std::span<Share> Shares;
  std::atomic<uint32_t> WorkersAsleep = 0;
  alignas(CacheLine) std::atomic<uint32_t> Unfinished = 0;
  alignas(CacheLine) std::atomic<bool> Busy = false;
};

} // namespace

static constinit WorkerPool Pool;

void forgetWorkers() { Pool.forgetWorkers(); }

void runTasks(uint64_t Count, TaskFunction *Run, const void *Context) {
  bool Alone = Count < 2 || settings().Threads == 1 ||
               (omp_in_parallel && omp_in_parallel());
  if (Alone || !Pool.tryRun({Run, Context, 1, Count}))
    Run(Context, 0, Count);
}

} // namespace accel::runtime
