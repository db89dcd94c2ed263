// Keeps the program's signal handlers out of the runtime's bookkeeping.
//
// A handler may jump out of a plain loop at any instruction, but not out of
// malloc, the CUDA driver or a half-updated table. So signals and cancellation
// wait while the runtime is in those, and are let in wherever a run can take
// long: in kernels and scans on the CPU, between launches, and in the wait for
// a GPU. Faults cannot wait, so whatever a copy holds is released by a Finally.

#ifndef ACCEL_RUNTIME_SUPPORT_SIGNALS_H
#define ACCEL_RUNTIME_SUPPORT_SIGNALS_H

#include "support/Machine.h"
#include "support/Unwind.h"

#include <thread>

namespace accel::runtime {

bool areSignalsDeferred();
/// For this thread. A change takes a system call. Returns the old setting.
bool setSignalsDeferred(bool Defers);

/// Defers signals while it lives. Threads that are started meanwhile begin with
/// them blocked.
class DeferSignals {
public:
  explicit DeferSignals(bool Defers = true)
      : Cleanup({Defers && !setSignalsDeferred(true)}) {}

private:
  struct Resume {
    bool IsOutermost;
    void operator()() const {
      if (IsOutermost)
        setSignalsDeferred(false);
    }
  };
  Finally<Resume> Cleanup;
};

/// Calls Run with the program's own signal mask. A handler may then jump out,
/// so every enclosing frame of the runtime must be safe to abandon.
template <typename Body> void withSignals(Body Run) {
  Finally Restore([Was = areSignalsDeferred()] { setSignalsDeferred(Was); });
  setSignalsDeferred(false);
  Run();
}

/// Lets in the signals that are waiting, as withSignals does. It is cheap to
/// call often, as it acts once a millisecond.
void admitSignals();

/// The same for those without a handler, such as Ctrl-C in most programs. They
/// cannot jump, so this is safe anywhere.
void admitUnhandledSignals();

/// Calls Admit, one of those two, until IsBusy returns false. It spins at
/// first, as CUDA's own waits do, and naps once that delay no longer shows.
template <typename Predicate>
void pollWhile(Predicate IsBusy, void (*Admit)()) {
  for (int64_t Start = now(); IsBusy(); Admit())
    if (now() - Start > 10'000'000)
      std::this_thread::sleep_for(std::chrono::microseconds(20));
}

} // namespace accel::runtime

#endif
