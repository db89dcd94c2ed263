// Keeps the runtime usable in the child of a fork: its locks are free, it
// starts its own workers, and it has a copy of what only a GPU had.

#ifndef ACCEL_RUNTIME_COHERENCE_FORK_H
#define ACCEL_RUNTIME_COHERENCE_FORK_H

namespace accel::runtime {

/// Installs the fork handlers. It runs when the runtime is loaded.
void watchForks();

} // namespace accel::runtime

#endif
