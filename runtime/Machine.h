// What this process may use of the machine that it runs on.

#ifndef ACCEL_RUNTIME_MACHINE_H
#define ACCEL_RUNTIME_MACHINE_H

#include "accel/abi.h"

#include <chrono>

namespace accel::runtime {

/// The cores that the affinity mask and a container's quota allow, and at most
/// an equal share of the machine for each MPI rank on it.
unsigned usableCores();

/// This process's number among the MPI ranks on this host; 0 outside MPI.
unsigned localRank();

accel_cpu_level cpuLevel();

/// Nanoseconds on a steady clock.
inline int64_t now() {
  return std::chrono::nanoseconds(
             std::chrono::steady_clock::now().time_since_epoch())
      .count();
}

} // namespace accel::runtime

#endif
