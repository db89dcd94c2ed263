// Where ACCEL_DEVICE=auto runs a region.

#ifndef ACCEL_RUNTIME_CHOICE_H
#define ACCEL_RUNTIME_CHOICE_H

#include "RegionState.h"

namespace accel::runtime {

struct Choice {
  /// Host, Cpu or Cuda.
  Target Where = Target::Host;
  const char *Reason = "";
  /// Where the run's time is to be recorded, if it is worth measuring.
  History *Record = nullptr;
  /// The work, or for a GPU the model's nanoseconds.
  float Scale = 1;
  bool IsTrial = false;

  void learn(int64_t Nanoseconds) const;
};

Choice choose(const accel_request &Request, RegionState &State);

} // namespace accel::runtime

#endif
