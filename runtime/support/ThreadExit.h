// What happens when one of the program's threads ends.

#ifndef ACCEL_RUNTIME_SUPPORT_THREADEXIT_H
#define ACCEL_RUNTIME_SUPPORT_THREADEXIT_H

#include "support/Locks.h"

#include <pthread.h>

namespace accel::runtime {

/// Has Hook called once when this thread ends. Unlike a thread-local object's
/// destructor, it does run if `main` calls pthread_exit, and does not run ahead
/// of exit handlers that may still have regions.
template <void (*Hook)()> void atThreadExit() {
  static thread_local bool IsSet = false;
  if (IsSet)
    return;
  // The lock keeps a fork from happening while Key's guard is held.
  auto Lock = lockTables();
  static const pthread_key_t Key = [] {
    pthread_key_t Fresh;
    pthread_key_create(&Fresh, [](void *) {
      IsSet = false;
      Hook();
    });
    return Fresh;
  }();
  pthread_setspecific(Key, &IsSet);
  IsSet = true;
}

} // namespace accel::runtime

#endif
