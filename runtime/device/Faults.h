// Decides whether a device's fault ends the program, or only moves the work to
// the CPU.

#ifndef ACCEL_RUNTIME_DEVICE_FAULTS_H
#define ACCEL_RUNTIME_DEVICE_FAULTS_H

#include "device/Device.h"

namespace accel::runtime {

/// Deals with a fault that has lost no data: ends the program if the user ruled
/// out running elsewhere, and otherwise warns, once for the process.
void tolerateFault(const accel_site &Site, Selection Choice,
                   const DeviceError &Error);

/// Ends the program after a fault that has lost the only current copy of Array.
[[noreturn]] void reportLoss(const accel_site &Site, const char *Array,
                             const DeviceError &Error);

} // namespace accel::runtime

#endif
