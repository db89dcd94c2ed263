// Lets a process end when the last of the program's own threads does.

#ifndef ACCEL_RUNTIME_CPU_USERTHREADS_H
#define ACCEL_RUNTIME_CPU_USERTHREADS_H

namespace accel::runtime {

/// A process ends with its last thread, so the threads that exist only for the
/// sake of regions must not outlive the program's own. A thread calls this
/// before it uses the workers or CUDA.
void countUserThread();

/// For the child of a fork.
void forgetOtherUserThreads();

} // namespace accel::runtime

#endif
