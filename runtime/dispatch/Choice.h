// The policy of ACCEL_DEVICE=auto: whether a run uses the original code, the
// CPU kernels or a GPU.

#ifndef ACCEL_RUNTIME_DISPATCH_CHOICE_H
#define ACCEL_RUNTIME_DISPATCH_CHOICE_H

#include "region/RegionState.h"

namespace accel::runtime {

struct Choice {
  /// Host, Cpu or Cuda.
  Target Where = Target::Host;
  const char *Reason = "";
  /// Where the run's time is to be recorded, if it is worth measuring.
  History *Record = nullptr;
  /// What the measured time is divided by: the work, or on a GPU the estimated
  /// nanoseconds.
  float Scale = 1;
  bool IsTrial = false;

  void learn(int64_t Nanoseconds) const;
};

/// Whether a run is over before other threads could help with it.
bool isTooSmallToShare(const accel_request &Request);

/// Whether an inspection is worth making before `choose`, which would otherwise
/// not know what data a run moves.
bool needsBoxesToChoose(const accel_request &Request, RegionState &State);

Choice choose(const accel_request &Request, RegionState &State);

} // namespace accel::runtime

#endif
