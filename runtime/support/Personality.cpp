// Makes a thread's exit leave the runtime's frames just as longjmp does.
//
// pthread_exit and cancellation unwind the stack. From a signal handler they
// may start at any instruction, but C++ has cleanups only for calls, and ends
// the program if it finds none. So the build gives the runtime's functions this
// personality routine instead of the usual one. It skips their destructors in
// such an unwinding; what must be undone is in a Finally, which glibc runs.

#include <unwind.h>

// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" {

_Unwind_Reason_Code __real___gxx_personality_v0(int, _Unwind_Action,
                                                _Unwind_Exception_Class,
                                                _Unwind_Exception *,
                                                _Unwind_Context *);

_Unwind_Reason_Code __wrap___gxx_personality_v0(int Version,
                                                _Unwind_Action Actions,
                                                _Unwind_Exception_Class Class,
                                                _Unwind_Exception *Exception,
                                                _Unwind_Context *Context) {
  if (Actions & _UA_FORCE_UNWIND)
    return _URC_CONTINUE_UNWIND;
  return __real___gxx_personality_v0(Version, Actions, Class, Exception,
                                     Context);
}
}
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)
