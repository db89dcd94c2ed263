// Stands between a fault and the program's handler for it, while workers run.
//
// That handler expects the thread that ran the loop: it may read thread-local
// data, or jump to a frame of that thread. Only the holder of the workers may
// start and stop intercepting.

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

/// Does on this thread what the program has asked for an intercepted signal.
void deliverToProgram(const CaughtSignal &Signal);

} // namespace accel::runtime

#endif
