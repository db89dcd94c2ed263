// Runs the kernels of OpenMP's loops on OpenMP's own threads.
//
// A loop that starts a team has one forked for each launch. For a loop in a
// team, its threads meet: the first leads, and enters the region, while the
// others wait here for its launches and then for its verdict.

#include "cpu/OpenMpThreads.h"

#include "accel/abi.h"
#include "cpu/Blocks.h"
#include "cpu/Waiting.h"
#include "support/Settings.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

// What Clang's own code calls in libomp. A program may also link GCC's runtime,
// which then defines the omp_ functions but knows nothing of the teams.
// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier)
extern "C" {
using Microtask = void(int32_t *Thread, int32_t *NumberInTeam, void *Argument);
[[gnu::weak]] void __kmpc_fork_call(const void *Site, int32_t, Microtask *,
                                    ...);
[[gnu::weak]] void *__kmpc_copyprivate_light(const void *Site, int32_t, void *);
[[gnu::weak]] int32_t __kmpc_omp_taskwait(const void *Site, int32_t Thread);
[[gnu::weak]] int32_t __kmpc_global_thread_num(const void *Site);
[[gnu::weak]] int32_t __kmpc_bound_thread_num(const void *Site);
[[gnu::weak]] int32_t __kmpc_bound_num_threads(const void *Site);
[[gnu::weak]] int32_t __kmpc_in_parallel(const void *Site);
[[gnu::weak]] int omp_get_cancellation();
[[gnu::weak]] int omp_get_level();
[[gnu::weak]] int omp_get_max_threads();
}
// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)

namespace accel::runtime {
namespace {

/// libomp's ident_t, for code that has no source line.
constexpr struct {
  int32_t Words[4] = {0, /*KMP_IDENT_KMPC=*/2, 0, 0};
  const char *Source = ";unknown;unknown;0;0;;";
} Site;

/// A launch. Each thread starts on a share of its own, so that it meets the
/// same data each time, and then helps with the others'.
struct Job {
  struct alignas(CacheLine) Share {
    std::atomic<uint64_t> Next;
    uint64_t End;
  };

  void work(size_t Self) const {
    std::byte *Scratch = threadScratch(ScratchBytes).data();
    for (size_t Step = 0; Step < Shares.size(); ++Step) {
      Share &Tasks = Shares[(Self + Step) % Shares.size()];
      for (uint64_t Begin;
           Tasks.Next.load(std::memory_order_relaxed) < Tasks.End &&
           (Begin = Tasks.Next.fetch_add(Grain)) < Tasks.End;)
        Run(Context, Begin, std::min(Begin + Grain, Tasks.End), Scratch);
    }
  }

  TaskFunction *Run;
  const void *Context;
  size_t ScratchBytes;
  uint64_t Grain;
  std::span<Share> Shares;
};

/// Waits until \p Word is not \p Old, and returns what it is.
uint32_t awaitChange(const std::atomic<uint32_t> &Word, uint32_t Old) {
  if (!spinUntil([&] { return Word.load() != Old; }))
    Word.wait(Old);
  return Word.load();
}

/// What the leader of a team shares with the other threads.
class Meeting {
public:
  /// Before the others hear of it. They may still be leaving the last one.
  void open(std::span<const int64_t> Own, unsigned Threads) {
    awaitOthers();
    Values = Own;
    Others = Threads - 1;
    Differs = false;
    Step = 0;
    Busy = Others;
  }

  /// Whether all threads have brought the same values.
  bool isUnanimous() {
    awaitOthers();
    return !Differs;
  }

  /// Has the others work on \p Next, or leave if that is null.
  void announce(const Job *Next) {
    Current = Next;
    Busy = Others;
    ++Step;
    Step.notify_all();
  }

  void awaitOthers() {
    for (uint32_t Left = Busy; Left;)
      Left = awaitChange(Busy, Left);
  }

  /// The part of a thread that does not lead. Returns the verdict.
  int attend(std::span<const int64_t> Own, size_t Self) {
    // Not by memcmp, in which ThreadSanitizer would not know of the barrier.
    for (size_t Index = 0; Index < Own.size(); ++Index)
      if (Own[Index] != Values[Index])
        Differs = true;
    for (uint32_t Seen = 0;; Current->work(Self)) {
      report();
      Seen = awaitChange(Step, Seen);
      if (!Current)
        break;
    }
    const int Verdict = Declined;
    report();
    return Verdict;
  }

  unsigned threads() const { return Others + 1; }
  int Declined = 1;

private:
  void report() {
    if (--Busy == 0)
      Busy.notify_one();
  }

  std::span<const int64_t> Values;
  unsigned Others = 0;
  const Job *Current = nullptr;
  std::atomic<bool> Differs = false;
  std::atomic<uint32_t> Step = 0;
  alignas(CacheLine) std::atomic<uint32_t> Busy = 0;
};

/// A thread's part in the loop at hand.
enum class Role : uint8_t { None, Forks, Leads, Attends };

} // namespace

static thread_local Role OwnRole = Role::None;
static thread_local int Verdict = 1;
static thread_local Meeting OwnMeeting;

bool isInOpenMpLoop() {
  return OwnRole == Role::Forks || OwnRole == Role::Leads;
}

unsigned workerCount() {
  return OwnRole == Role::Forks   ? omp_get_max_threads()
         : OwnRole == Role::Leads ? OwnMeeting.threads()
                                  : settings().Threads;
}

void runOnOpenMpThreads(uint64_t Count, size_t ScratchBytes, TaskFunction *Run,
                        const void *Context) {
  // Taking a task costs a locked instruction, and a larger one balances worse.
  constexpr uint64_t TakesPerShare = 32;
  const unsigned Threads = workerCount();
  auto *Shares = static_cast<Job::Share *>(__builtin_alloca_with_align(
      Threads * sizeof(Job::Share), CacheLine * CHAR_BIT));
  for (uint64_t Index = 0; Index < Threads; ++Index)
    new (&Shares[Index])
        Job::Share{Count * Index / Threads, Count * (Index + 1) / Threads};
  Job Launch = {Run,
                Context,
                ScratchBytes,
                Count / Threads / TakesPerShare + 1,
                {Shares, Threads}};
  // What a kernel asks of the runtime is no part of the loop.
  const Role Played = std::exchange(OwnRole, Role::None);
  if (Played == Role::Forks) {
    __kmpc_fork_call(
        &Site, 1,
        [](int32_t *, int32_t *Self, void *Given) {
          static_cast<Job *>(Given)->work(*Self);
        },
        &Launch);
  } else {
    OwnMeeting.announce(&Launch);
    Launch.work(0);
    OwnMeeting.awaitOthers();
  }
  OwnRole = Played;
}

void awaitOpenMpTasks() {
  if (__kmpc_omp_taskwait)
    __kmpc_omp_taskwait(&Site, __kmpc_global_thread_num(&Site));
}

/// Whether the program has left itself one thread, which it may have done to
/// keep a loop in order.
static bool hasAskedForOneThread() {
  if (omp_get_max_threads() > 1 || settings().PoolThreads == 1)
    return false;
  const char *Default = std::getenv("OMP_NUM_THREADS");
  return !Default || std::strtol(Default, nullptr, 10) != 1;
}

/// Returns whether this thread leads, and can stand for all.
static bool meet(std::span<const int64_t> Values) {
  const int32_t Thread = __kmpc_global_thread_num(&Site);
  const unsigned Threads = __kmpc_bound_num_threads(&Site);
  // One thread cannot show that a pointer is not its own. An inner team may be
  // that of a task, which runs while an outer one meets. And a thread that has
  // been cancelled would never come.
  if (Threads == 1 || omp_get_level() > 1 || omp_get_cancellation())
    return false;
  const size_t Self = __kmpc_bound_thread_num(&Site);
  if (Self == 0)
    OwnMeeting.open(Values, Threads);
  // This is a barrier, after which all have the pointer that one has passed.
  void *Led =
      __kmpc_copyprivate_light(&Site, Thread, Self ? nullptr : &OwnMeeting);
  if (Self != 0)
    Verdict = static_cast<Meeting *>(Led)->attend(Values, Self);
  OwnRole = Self == 0 ? Role::Leads : Role::Attends;
  return Self == 0 && OwnMeeting.isUnanimous();
}

} // namespace accel::runtime

using namespace accel::runtime;

int accel_openmp_begin(int64_t Kind, const int64_t *Values, int64_t Count) {
  if (!__kmpc_fork_call)
    return Kind == ACCEL_OPENMP_TARGET;
  if (Kind == ACCEL_OPENMP_JOINS)
    return meet({Values, size_t(Count)});
  if (Kind == ACCEL_OPENMP_FORKS &&
      (__kmpc_in_parallel(&Site) || hasAskedForOneThread()))
    return false;
  OwnRole = Role::Forks;
  return true;
}

int accel_openmp_await_dependences(void) {
  if (__kmpc_in_parallel && __kmpc_in_parallel(&Site))
    return false;
  awaitOpenMpTasks();
  return true;
}

int accel_openmp_end(int Declined) {
  const Role Played = std::exchange(OwnRole, Role::None);
  if (Played == Role::Leads) {
    OwnMeeting.Declined = Declined;
    OwnMeeting.announce(nullptr);
  }
  return Played == Role::Attends ? Verdict : Declined;
}
