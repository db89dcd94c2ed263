// Keeps the program's signal handlers out of the runtime's bookkeeping.

#include "support/Signals.h"

#include <csignal>

namespace accel::runtime {
namespace {

struct Deferral {
  bool IsActive = false;
  /// The program's own settings.
  int CancelState = PTHREAD_CANCEL_ENABLE;
  sigset_t Mask = {};
};

} // namespace

static constinit thread_local Deferral ThisThread;

bool areSignalsDeferred() { return ThisThread.IsActive; }

bool setSignalsDeferred(bool Defers) {
  Deferral &Own = ThisThread;
  if (Own.IsActive == Defers)
    return Defers;
  if (Defers) {
    sigset_t Blocked;
    sigfillset(&Blocked);
    for (int Fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
      sigdelset(&Blocked, Fault);
    pthread_sigmask(SIG_BLOCK, &Blocked, &Own.Mask);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &Own.CancelState);
    Own.IsActive = true;
  } else {
    Own.IsActive = false;
    pthread_setcancelstate(Own.CancelState, nullptr);
    pthread_sigmask(SIG_SETMASK, &Own.Mask, nullptr);
  }
  return !Defers;
}

/// Whether a millisecond has passed since this last returned true.
static bool isDue(int64_t &Last) {
  int64_t Now = now();
  if (Now - Last < 1'000'000)
    return false;
  Last = Now;
  return true;
}

void admitSignals() {
  static thread_local int64_t Last = 0;
  if (isDue(Last))
    withSignals([] {});
}

void admitUnhandledSignals() {
  static thread_local int64_t Last = 0;
  sigset_t Pending;
  if (!ThisThread.IsActive || !isDue(Last) || sigpending(&Pending) != 0)
    return;
  for (int Signal = 1; Signal < NSIG; ++Signal) {
    struct sigaction Action = {};
    if (sigismember(&Pending, Signal) != 1 ||
        sigismember(&ThisThread.Mask, Signal) ||
        sigaction(Signal, nullptr, &Action) != 0 ||
        Action.sa_handler != SIG_DFL)
      continue;
    sigset_t Only;
    sigemptyset(&Only);
    sigaddset(&Only, Signal);
    pthread_sigmask(SIG_UNBLOCK, &Only, nullptr);
    pthread_sigmask(SIG_BLOCK, &Only, nullptr);
  }
}

} // namespace accel::runtime
