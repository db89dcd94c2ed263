// The runs whose original code this thread is executing.

#include "region/OpenRuns.h"

#include "support/Box.h"
#include "support/ThreadExit.h"

namespace accel::runtime {

static thread_local OpenRun *Innermost = nullptr;

void OpenRun::open(void **Word) {
  atThreadExit<disposeOfAll>();
  State = Word;
  Outer = Innermost;
  *State = this;
  Innermost = this;
}

/// Unlinks this run. It is the innermost, unless the program switches stacks.
void OpenRun::close() {
  OpenRun **Link = &Innermost;
  while (*Link != this)
    Link = &(*Link)->Outer;
  *Link = Outer;
}

void OpenRun::end() {
  DeferSignals Deferred;
  close();
  dispose();
}

OpenRun *OpenRun::find(void **State) {
  OpenRun *Run = Innermost;
  while (Run && (Run != *State || Run->State != State))
    Run = Run->Outer;
  return Run;
}

static bool isOnThreadStack(Range Span) {
  DeferSignals Deferred;
  pthread_attr_t Attributes;
  if (pthread_getattr_np(pthread_self(), &Attributes) != 0)
    return false;
  void *Lowest = nullptr;
  size_t Bytes = 0;
  pthread_attr_getstack(&Attributes, &Lowest, &Bytes);
  pthread_attr_destroy(&Attributes);
  return Range{addressOf(Lowest), addressOf(Lowest) + Bytes}.contains(Span);
}

/// Compares addresses only within the thread's own stack, since the order of
/// two coroutines' stacks means nothing.
[[gnu::no_sanitize_address]] bool
OpenRun::isFrameGone(const void *Frame) const {
  Range Between = {addressOf(static_cast<void *>(State)), addressOf(Frame)};
  return (!Between.empty() && isOnThreadStack(Between)) || *State != this;
}

void OpenRun::sweep(const void *Frame) {
  for (OpenRun **Link = &Innermost; *Link;) {
    if (!(*Link)->isFrameGone(Frame)) {
      Link = &(*Link)->Outer;
      continue;
    }
    DeferSignals Deferred;
    std::exchange(*Link, (*Link)->Outer)->dispose();
  }
}

void OpenRun::disposeOfAll() {
  while (Innermost)
    std::exchange(Innermost, Innermost->Outer)->dispose();
}

} // namespace accel::runtime
