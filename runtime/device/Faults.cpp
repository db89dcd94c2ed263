// Reports the faults of devices.

#include "device/Faults.h"

#include "device/cuda/CudaDriver.h"
#include "support/Diagnostics.h"

#include <fmt/format.h>

namespace accel::runtime {

void tolerateFault(const accel_site &Site, Selection Choice,
                   const DeviceError &Error) {
  if (dynamic_cast<const CudaIsGone *>(&Error) ||
      (Choice.Kind == Target::Auto &&
       dynamic_cast<const NoCudaDriver *>(&Error)))
    return;
  if (!Choice.Recovers || settings().Strict)
    fatal(Site, Error.what());
  static std::atomic<bool> Warned = false;
  if (!Warned.exchange(true))
    warn(Site, fmt::format("{}; continuing on the CPU", Error.what()));
}

void reportLoss(const accel_site &Site, const char *Array,
                const DeviceError &Error) {
  fatal(Site, fmt::format("{}; the only current copy of '{}' was on the device",
                          Error.what(), Array));
}

} // namespace accel::runtime
