// Intercepts the program's handlers of SIGSEGV, SIGBUS and SIGFPE while workers
// run, and catches those faults in an inspection.
//
// Such a handler expects to be on the thread that ran the loop: it may read
// thread-local data, or jump to a frame of that thread. Only the thread that
// holds the worker pool may start and stop intercepting for workers.

#ifndef ACCEL_RUNTIME_CPU_FAULTHANDLERS_H
#define ACCEL_RUNTIME_CPU_FAULTHANDLERS_H

#include <csignal>

namespace accel::runtime {

/// The arguments of a signal handler.
struct CaughtSignal {
  int Number = 0;
  siginfo_t *Info = nullptr;
  void *Context = nullptr;
};

/// Runs in a signal handler. Returns false to pass the signal on.
using SignalFilter = bool(const CaughtSignal &);

/// Intercepts those of SIGSEGV, SIGBUS and SIGFPE that the program handles.
void interceptHandledFaults(SignalFilter *Filter);
/// Intercepts one of them, handled or not.
void interceptFault(int Number, SignalFilter *Filter);
/// Puts back the program's handlers, except where it has set others since.
void stopInterceptingFaults();

/// Runs the program's own action for an intercepted signal, on this thread.
void deliverToProgram(const CaughtSignal &Signal);

/// Calls Run with the program's signal mask. Returns false if it faults, on
/// this thread or on a worker. It is then left as by a handler's jump.
bool runsWithoutFault(void (*Run)(const void *Context), const void *Context);

template <typename Body> bool runsWithoutFault(const Body &Run) {
  return runsWithoutFault(
      [](const void *Context) { (*static_cast<const Body *>(Context))(); },
      &Run);
}

} // namespace accel::runtime

#endif
