// Runs the kernels of OpenMP's loops on OpenMP's own threads.
//
// Those spin for a long time between its constructs, so other workers would
// fight with them over the cores. They also come in the number, and with the
// binding and the stacks, that the program has asked OpenMP for.

#ifndef ACCEL_RUNTIME_CPU_OPENMPTHREADS_H
#define ACCEL_RUNTIME_CPU_OPENMPTHREADS_H

#include "cpu/WorkerPool.h"

namespace accel::runtime {

/// Whether this thread is between accel_openmp_begin and accel_openmp_end.
bool isInOpenMpLoop();

/// The workers that this thread's kernels divide their work for.
unsigned workerCount();

/// As Team::run does, for a thread that isInOpenMpLoop.
void runOnOpenMpThreads(uint64_t Count, size_t ScratchBytes, TaskFunction *Run,
                        const void *Context);

/// Waits for the tasks that this thread's own task has made.
void awaitOpenMpTasks();

} // namespace accel::runtime

#endif
