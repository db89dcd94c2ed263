// The threads that run CPU kernels.
//
// A job's tasks are dealt out in contiguous shares, so that a thread meets the
// same data in each launch. A thread takes from the front of its own share, and
// then from the back of the others'. The job is done when its tasks are: nobody
// waits for a worker that is asleep or has no core.
//
// To the program, the caller runs the whole loop. Workers take no signals. One
// that faults waits while the caller runs the program's handler. If any handler
// leaves the job, the workers are interrupted and end; they hold no locks and
// allocate nothing, so that is safe at any instruction.

#include "cpu/WorkerPool.h"

#include "cpu/FaultHandlers.h"
#include "cpu/OpenMpThreads.h"
#include "cpu/UserThreads.h"
#include "cpu/Waiting.h"
#include "support/BufferPool.h"
#include "support/Diagnostics.h"
#include "support/Machine.h"
#include "support/Settings.h"
#include "support/Signals.h"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <climits>
#include <csetjmp>
#include <csignal>
#include <cstdlib>
#include <fmt/format.h>
#include <pthread.h>
#include <span>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" [[gnu::weak]] int omp_in_parallel();

namespace accel::runtime {

static rlim_t limitOf(int Resource) {
  rlimit Limit = {};
  getrlimit(Resource, &Limit);
  return Limit.rlim_cur;
}

/// A worker runs code that had the caller's stack, so it gets at least as much.
/// But all together take only a sixteenth of a limited address space.
static size_t stackBytes(size_t Workers) {
  rlim_t Generous =
      std::clamp<rlim_t>(limitOf(RLIMIT_STACK), 16 << 20, 256 << 20);
  rlim_t Room = std::min(limitOf(RLIMIT_AS), limitOf(RLIMIT_DATA)) / 16;
  return std::clamp<rlim_t>(Room / Workers, 256 << 10, Generous) & -(64 << 10);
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
  /// How many of the caller's Count iterations make one task.
  uint64_t Grain = 1;
  uint64_t Count = 0;
  /// The caller's rounding, and whether it flushes subnormals.
  femode_t FloatMode = {};
};

/// One thread's share of the tasks. Each share has a copy of the job, so that a
/// worker starts after a single cache miss. The copy is valid for any thread
/// that has taken tasks from the share.
struct alignas(CacheLine) Share {
  std::atomic<Tasks> Left;
  Job Work;

  bool empty() const { return Left.load().size() == 0; }

  /// Takes an eighth of what is left, so that the last pieces are small and the
  /// threads finish together.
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

struct Worker {
  Worker() = default;
  Worker(const Worker &) = delete;
  Worker &operator=(const Worker &) = delete;
  ~Worker() { std::free(Scratch); }

  /// Null unless it has been started.
  std::atomic<pthread_t> Thread = {};
  void *Scratch = nullptr;
  /// Where the thread jumps to when it is interrupted; valid while CanExit is
  /// set.
  sigjmp_buf Exit;
  std::atomic<bool> CanExit = false;
  /// Set while the worker waits in its signal handler for the caller to handle
  /// Fault.
  std::atomic<uint32_t> HasFaulted = 0;
  CaughtSignal Fault;
};

class WorkerPool {
public:
  /// Returns false if someone else has the pool.
  bool acquire(const void *Who) {
    const void *Nobody = nullptr;
    return isHeldBy(Who) || Holder.compare_exchange_strong(Nobody, Who);
  }

  bool isHeldBy(const void *Who) const {
    return Holder.load(std::memory_order_relaxed) == Who;
  }

  void release() {
    stopInterceptingFaults();
    IsIntercepting = false;
    Holder.store(nullptr, std::memory_order_release);
  }

  void run(Job Work, std::span<std::byte> Scratch) {
    if (!IsStarted || Scratch.size() > ScratchBytes)
      prepare(Scratch.size());
    if (!std::exchange(IsIntercepting, true))
      interceptHandledFaults(onSignal);
    JobThread.store(pthread_self(), std::memory_order_relaxed);
    deal(Work);
    uint32_t Done = work(0, Scratch.data());
    if (Unfinished.fetch_sub(Done) != Done)
      join();
    JobThread.store({}, std::memory_order_relaxed);
  }

  /// Stops the job that this thread has left unfinished, if there is one.
  void cancel() {
    if (JobThread.load(std::memory_order_relaxed) != pthread_self())
      return;
    DeferSignals Deferred;
    interceptFault(Interrupt, onSignal);
    dismiss(/*Interrupts=*/true);
    for (Share &Dealt : Shares)
      Dealt.Left = Tasks();
    JobThread = {};
  }

  void dismiss(bool Interrupts) {
    IsDismissed = true;
    WorkersAsleep = 0;
    wakeAll(WorkersAsleep);
    resumeFaulted();
    for (Worker &Helper : Workers)
      if (Interrupts && Helper.Thread.load())
        pthread_kill(Helper.Thread, Interrupt);
    for (Worker &Helper : Workers)
      if (Helper.Thread.load()) {
        pthread_join(Helper.Thread, nullptr);
        Helper.Thread = {};
        Helper.HasFaulted = 0;
      }
    IsDismissed = IsStarted = false;
  }

  void forgetWorkers() {
    release();
    delete[] std::exchange(Shares, {}).data();
    delete[] std::exchange(Workers, {}).data();
    IsDismissed = IsStarted = false;
    ScratchBytes = WorkersAsleep = 0;
    JobThread = {};
  }

private:
  /// Set in Unfinished while the caller sleeps, and when a worker has faulted.
  static constexpr uint32_t CallerAsleep = 1U << 31, Faulted = 1U << 30;
  static constexpr uint64_t MostTasks = 1U << 29;
  /// The signal that stops a worker. It is a fault, so workers never block it.
  static constexpr int Interrupt = SIGBUS;

  static void *workerMain(void *Own);
  static bool onSignal(const CaughtSignal &Signal);

  /// The caller allocates for the workers. Their own calls of malloc would
  /// reserve an arena of 64 MB each.
  void prepare(size_t Bytes) {
    DeferSignals Deferred;
    if (!IsStarted)
      start();
    if (Bytes <= ScratchBytes)
      return;
    for (Worker &Helper : Workers.subspan(1)) {
      std::free(std::exchange(Helper.Scratch, nullptr));
      if (posix_memalign(&Helper.Scratch, BufferAlignment, Bytes))
        fatal(NoSite,
              fmt::format("out of memory for a worker's {} bytes", Bytes));
    }
    ScratchBytes = Bytes;
  }

  /// The share of a thread that fails to start is taken by the others.
  void start() {
    if (size_t Count = settings().PoolThreads; Shares.empty()) {
      Shares = {new Share[Count], Count};
      Workers = {new Worker[Count], Count};
    }
    pthread_attr_t Attributes;
    pthread_attr_init(&Attributes);
    pthread_attr_setstacksize(&Attributes, stackBytes(Workers.size()));
    // Set the workers' affinity, or they would inherit that of a caller that is
    // bound to one core. They start on the other cores: a new thread that Linux
    // queues behind its creator waits for milliseconds, even if a core is idle.
    CoreSet Cores = allowedCores(), Others = Cores.without(sched_getcpu());
    if (Others.count())
      pthread_attr_setaffinity_np(&Attributes, sizeof Others.Words,
                                  Others.Words.data());
    for (Worker &Helper : Workers.subspan(1))
      if (pthread_t Thread;
          pthread_create(&Thread, &Attributes, workerMain, &Helper) == 0) {
        Helper.Thread = Thread;
        pthread_setaffinity_np(Thread, sizeof Cores.Words, Cores.Words.data());
      }
    pthread_attr_destroy(&Attributes);
    IsStarted = true;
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
    // With this fence, a worker that is falling asleep either sees its share or
    // is seen to be asleep.
    std::atomic_thread_fence(std::memory_order_seq_cst);
    if (WorkersAsleep.load(std::memory_order_relaxed)) {
      WorkersAsleep = 0;
      wakeAll(WorkersAsleep);
    }
  }

  /// Runs tasks until none is left, and returns how many.
  uint32_t work(size_t Self, std::byte *Scratch = nullptr) {
    uint32_t Done = 0;
    for (size_t Step = 0, I = Self; Step < Shares.size(); ++Step) {
      for (Tasks Next; (Next = Shares[I].take(Step == 0)).size();) {
        const Job &Work = Shares[I].Work;
        if (Self && !Done) {
          fesetmode(&Work.FloatMode);
          Scratch = static_cast<std::byte *>(Workers[Self].Scratch);
        }
        Work.Run(Work.Context, Next.Begin * Work.Grain,
                 std::min(Next.End * Work.Grain, Work.Count), Scratch);
        Done += Next.size();
      }
      I = I + 1 == Shares.size() ? 0 : I + 1;
    }
    return Done;
  }

  void join() {
    if (spinUntil([&] { return Unfinished.load() == 0; }))
      return;
    // The caller's own handler may have fixed the cause of an earlier fault, so
    // the first time, the workers just retry.
    bool IsFresh = false;
    for (uint32_t Seen; (Seen = Unfinished |= CallerAsleep) != CallerAsleep;) {
      if (!(Seen & Faulted)) {
        sleepWhile(Unfinished, Seen);
        continue;
      }
      Unfinished &= ~Faulted;
      if (std::exchange(IsFresh, true))
        handleFirstFault();
      resumeFaulted();
    }
  }

  void handleFirstFault() {
    for (Worker &Helper : Workers)
      if (Helper.HasFaulted) {
        deliverToProgram(Helper.Fault);
        // The handler may have installed itself again.
        return interceptHandledFaults(onSignal);
      }
  }

  void resumeFaulted() {
    for (Worker &Helper : Workers)
      if (Helper.HasFaulted.exchange(0))
        wakeAll(Helper.HasFaulted);
  }

  /// In a worker's signal handler. Returning repeats the instruction.
  void awaitCaller(Worker &Own, const CaughtSignal &Fault) {
    Own.Fault = Fault;
    Own.HasFaulted = 1;
    Unfinished |= Faulted;
    wakeAll(Unfinished);
    while (Own.HasFaulted && !IsDismissed)
      sleepWhile(Own.HasFaulted, 1);
  }

  void serve(size_t Self) {
    const Share &Own = Shares[Self];
    while (!IsDismissed) {
      if (!spinUntil([&] { return !Own.empty() || IsDismissed; })) {
        WorkersAsleep = 1;
        if (Own.empty() && !IsDismissed)
          sleepWhile(WorkersAsleep, 1);
      }
      uint32_t Done = IsDismissed ? 0 : work(Self);
      if (Done && Unfinished.fetch_sub(Done) == (CallerAsleep | Done))
        wakeAll(Unfinished);
    }
  }

  /// Element 0 of each belongs to the calling thread.
  std::span<Share> Shares;
  std::span<Worker> Workers;
  std::atomic<uint32_t> WorkersAsleep = 0;
  std::atomic<bool> IsDismissed = false;
  alignas(CacheLine) std::atomic<uint32_t> Unfinished = 0;
  alignas(CacheLine) std::atomic<const void *> Holder = nullptr;
  /// The caller, while a job is under way.
  std::atomic<pthread_t> JobThread = {};
  bool IsStarted = false, IsIntercepting = false;
  size_t ScratchBytes = 0;
};

} // namespace

static constinit WorkerPool Pool;

void *WorkerPool::workerMain(void *Argument) {
  Worker &Own = *static_cast<Worker *>(Argument);
  pthread_setname_np(pthread_self(), "accel worker");
  // The caller may have had these blocked.
  sigset_t Faults;
  sigemptyset(&Faults);
  for (int Number : {SIGSEGV, SIGBUS, SIGFPE})
    sigaddset(&Faults, Number);
  pthread_sigmask(SIG_UNBLOCK, &Faults, nullptr);
  if (!sigsetjmp(Own.Exit, 0)) {
    Own.CanExit = true;
    Pool.serve(&Own - Pool.Workers.data());
  }
  Own.CanExit = false;
  return nullptr;
}

bool WorkerPool::onSignal(const CaughtSignal &Signal) {
  auto Own = std::ranges::find_if(Pool.Workers, [](const Worker &Helper) {
    return Helper.Thread == pthread_self();
  });
  if (Own == Pool.Workers.end())
    return false;
  if (!Pool.IsDismissed) {
    // A signal from `kill` is not a fault of the job.
    if (Signal.Info->si_code <= 0)
      return false;
    Pool.awaitCaller(*Own, Signal);
  }
  if (Pool.IsDismissed && Own->CanExit.exchange(false))
    siglongjmp(Own->Exit, 1);
  return true;
}

/// A signal handler may call `exit`, which frees what the workers are using.
/// The first thing that `exit` runs is this thread's destructors, so one of
/// them cancels the job.
static void cancelJobAtExit() {
  static thread_local bool IsSet = false;
  if (IsSet)
    return;
  DeferSignals Deferred;
  static thread_local struct Canceller {
    ~Canceller() { Pool.cancel(); }
  } AtExit;
  IsSet = true;
}

void Team::runTasks(uint64_t Count, std::span<std::byte> Scratch,
                    TaskFunction *Run, const void *Context) {
  if (Count > 1 && isInOpenMpLoop())
    return runOnOpenMpThreads(Count, Scratch.size(), Run, Context);
  bool Alone = Count < 2 || settings().PoolThreads == 1 ||
               (omp_in_parallel && omp_in_parallel());
  if (Alone || !Pool.acquire(this))
    return Run(Context, 0, Count, Scratch.data());
  countUserThread();
  cancelJobAtExit();
  Pool.run({Run, Context, 1, Count}, Scratch);
}

bool Team::staysAlone() {
  if (AloneUntil && now() > AloneUntil)
    AloneUntil = 0;
  return AloneUntil != 0;
}

void Team::release() {
  if (!Pool.isHeldBy(this))
    return;
  Pool.cancel();
  Pool.release();
}

void dismissWorkers() {
  DeferSignals Deferred;
  if (!Pool.acquire(&Deferred))
    return;
  Pool.dismiss(/*Interrupts=*/false);
  Pool.release();
}

void forgetWorkers() { Pool.forgetWorkers(); }

} // namespace accel::runtime
