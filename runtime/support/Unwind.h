// Cleanups that also run when longjmp or a thread's exit abandons a frame.
//
// glibc keeps a list of cleanup buffers for each thread. longjmp, siglongjmp,
// pthread_exit and cancellation call those whose frames they leave, innermost
// first, while the frames are still intact. They tell by address, so:
//
// - A record must be on the thread's real stack: not on the heap, and not in
//   one of AddressSanitizer's fake frames.
// - It must lie below the stack pointer that setjmp saved. In a function that
//   itself calls setjmp, only a later alloca or variable-length array does.
// - glibc calls none if the jump starts on an alternate signal stack that is a
//   local array of a frame further out.

#ifndef ACCEL_RUNTIME_SUPPORT_UNWIND_H
#define ACCEL_RUNTIME_SUPPORT_UNWIND_H

#include <pthread.h>
#include <utility>

// glibc exports these, but <pthread.h> declares only the buffer.
// NOLINTBEGIN(readability-identifier-naming, bugprone-reserved-identifier)
extern "C" void _pthread_cleanup_push(_pthread_cleanup_buffer *,
                                      void (*)(void *), void *) noexcept;
extern "C" void _pthread_cleanup_pop(_pthread_cleanup_buffer *, int) noexcept;
// NOLINTEND(readability-identifier-naming, bugprone-reserved-identifier)

namespace accel::runtime {

/// Four words that need no constructor, so generated code can provide them.
/// A thread disarms its records in the reverse order of arming them.
class UnwindRecord {
public:
  /// Until disarm, abandoning this record's frame calls Undo(Argument), perhaps
  /// from a signal handler. Undo may disarm the record, but need not.
  void arm(void (*Undo)(void *), void *Argument) {
    _pthread_cleanup_push(&Buffer, Undo, Argument);
  }
  void disarm() { _pthread_cleanup_pop(&Buffer, /*execute=*/0); }
  /// Disarms a record that need not be the innermost: the user's code may have
  /// switched to another fiber and armed more since.
  void disarmInAnyOrder() {
    // glibc shows the head of the list only to a newly armed record.
    UnwindRecord Head;
    Head.arm([](void *) {}, nullptr);
    for (auto *Link = &Head.Buffer; Link; Link = Link->__prev)
      if (Link->__prev == &Buffer)
        Link->__prev = Buffer.__prev;
    Head.disarm();
  }

private:
  _pthread_cleanup_buffer Buffer;
};

/// Calls a function once, however its scope is left: by a return, an exception,
/// longjmp or the thread's exit. Only a local variable can be or hold one.
template <typename Function> class [[nodiscard]] Finally {
public:
  explicit Finally(Function Cleanup) : Cleanup(std::move(Cleanup)) {
    Record.arm([](void *Self) { static_cast<Finally *>(Self)->run(); }, this);
  }
  Finally(const Finally &) = delete;
  Finally &operator=(const Finally &) = delete;
  ~Finally() { run(); }

private:
  void run() {
    Record.disarm();
    Cleanup();
  }

  Function Cleanup;
  UnwindRecord Record;
};

} // namespace accel::runtime

#endif
