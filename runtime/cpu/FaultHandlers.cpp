// Intercepts the program's fault handlers while workers run.

#include "cpu/FaultHandlers.h"

#include "support/Locks.h"
#include "support/Signals.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csetjmp>
#include <pthread.h>

namespace accel::runtime {
namespace {

struct Interception {
  int Number;
  std::atomic<bool> IsActive = false;
  struct sigaction OfProgram = {};
};

} // namespace

static constinit std::array<Interception, 3> Faults = {
    {{SIGSEGV}, {SIGBUS}, {SIGFPE}}};
/// Null unless the worker pool is intercepting.
static std::atomic<SignalFilter *> CurrentFilter = nullptr;
/// How many threads are in runsWithoutFault, and where this one leaves it.
static std::atomic<int> Catchers = 0;
static thread_local sigjmp_buf *Escape = nullptr;

static Interception &interceptionOf(int Number) {
  return *std::ranges::find(Faults, Number, &Interception::Number);
}

static bool hasHandler(const struct sigaction &Action) {
  return Action.sa_handler != SIG_DFL && Action.sa_handler != SIG_IGN;
}

void deliverToProgram(const CaughtSignal &Signal) {
  if (Catchers && Escape && Signal.Info->si_code > 0)
    siglongjmp(*Escape, 1);
  struct sigaction &Wanted = interceptionOf(Signal.Number).OfProgram;
  struct sigaction Action = Wanted;
  if (!hasHandler(Action)) {
    // With no handler, restore the default action. A fault recurs by itself on
    // return; a signal from `kill` has to be raised again.
    sigaction(Signal.Number, &Action, nullptr);
    if (Signal.Info->si_code <= 0)
      raise(Signal.Number);
    return;
  }
  if (Action.sa_flags & SA_RESETHAND)
    Wanted.sa_handler = SIG_DFL;
  if (!(Action.sa_flags & SA_NODEFER))
    sigaddset(&Action.sa_mask, Signal.Number);
  sigset_t Before;
  pthread_sigmask(SIG_BLOCK, &Action.sa_mask, &Before);
  if (Action.sa_flags & SA_SIGINFO)
    Action.sa_sigaction(Signal.Number, Signal.Info, Signal.Context);
  else
    Action.sa_handler(Signal.Number);
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
}

static void onSignal(int Number, siginfo_t *Info, void *Context) {
  CaughtSignal Signal = {Number, Info, Context};
  int SavedError = errno;
  SignalFilter *Filter = CurrentFilter;
  bool IsDone = Filter && Filter(Signal);
  errno = SavedError;
  if (!IsDone)
    deliverToProgram(Signal);
}

static void intercept(Interception &Fault, bool EvenUnhandled) {
  struct sigaction Action = {};
  sigaction(Fault.Number, nullptr, &Action);
  if (!EvenUnhandled && !hasHandler(Action))
    return;
  if (Action.sa_sigaction != onSignal)
    Fault.OfProgram = Action;
  Fault.IsActive = true;
  // SA_RESETHAND would let a second worker's fault end the process before the
  // handler of the first has jumped. deliverToProgram stands in for it.
  Action.sa_flags = (Action.sa_flags & ~SA_RESETHAND) | SA_SIGINFO;
  Action.sa_sigaction = onSignal;
  sigaction(Fault.Number, &Action, nullptr);
}

void interceptHandledFaults(SignalFilter *Filter) {
  CurrentFilter = Filter;
  for (Interception &Fault : Faults)
    intercept(Fault, /*EvenUnhandled=*/false);
}

void interceptFault(int Number, SignalFilter *Filter) {
  CurrentFilter = Filter;
  intercept(interceptionOf(Number), /*EvenUnhandled=*/true);
}

static void restoreUnlessInUse() {
  for (Interception &Fault : Faults) {
    if (!Fault.IsActive || CurrentFilter || Catchers)
      continue;
    struct sigaction Found = {};
    sigaction(Fault.Number, &Fault.OfProgram, &Found);
    if (Found.sa_sigaction != onSignal)
      sigaction(Fault.Number, &Found, nullptr);
    Fault.IsActive = false;
  }
}

void stopInterceptingFaults() {
  CurrentFilter = nullptr;
  restoreUnlessInUse();
}

static bool runOrEscape(void (*Run)(const void *), const void *Context) {
  sigjmp_buf Here;
  if (sigsetjmp(Here, /*savemask=*/1))
    return false;
  Escape = &Here;
  Run(Context);
  return true;
}

bool runsWithoutFault(void (*Run)(const void *), const void *Context) {
  DeferSignals Deferred;
  Finally Stop([Outer = Escape] {
    Escape = Outer;
    auto Lock = lockTables();
    --Catchers;
    restoreUnlessInUse();
  });
  {
    auto Lock = lockTables();
    ++Catchers;
    for (Interception &Fault : Faults)
      intercept(Fault, /*EvenUnhandled=*/true);
  }
  bool HasEnded = false;
  withSignals([&] { HasEnded = runOrEscape(Run, Context); });
  return HasEnded;
}

} // namespace accel::runtime
