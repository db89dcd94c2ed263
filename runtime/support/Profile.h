// ACCEL_PROFILE: a Chrome trace, and a table by source line at exit.

#ifndef ACCEL_RUNTIME_SUPPORT_PROFILE_H
#define ACCEL_RUNTIME_SUPPORT_PROFILE_H

#include "support/Machine.h"
#include "support/Settings.h"

#include <string_view>

namespace accel::runtime {

inline bool isProfiling() { return !settings().Profile.empty(); }

/// The time to give as an event's Start. The event ends when it is recorded.
inline int64_t profileTime() { return isProfiling() ? now() : 0; }

enum class Direction : uint8_t { ToDevice, FromDevice };

struct Counts {
  uint64_t Launches = 0;
  uint64_t BytesTo = 0;
  uint64_t BytesFrom = 0;
};

/// Of all that this thread has recorded.
Counts threadCounts();

/// Before is threadCounts() at Start.
void recordRegion(const accel_site &Site, Target Where, int64_t Start,
                  Counts Before, std::string_view Reason);
void recordKernel(const accel_site &Site, Target Where, int64_t Start,
                  const accel_kernel &Kernel);
void recordCopy(const accel_site &Site, Target Where, int64_t Start,
                const char *Array, Direction Way, size_t Bytes);

} // namespace accel::runtime

#endif
