// Runs a region on a device that has memory of its own.
//
// A run binds each array to a mapping or a temporary buffer, uploads the
// inputs, launches the kernels, downloads the results, and only then commits
// them to host memory. Until the commit the run can be repeated elsewhere.

#ifndef ACCEL_RUNTIME_DISPATCH_OFFLOAD_H
#define ACCEL_RUNTIME_DISPATCH_OFFLOAD_H

#include "device/Device.h"
#include "dispatch/Verify.h"

namespace accel::runtime {

/// Moves the data, runs the program, and brings back what is not resident.
/// Returns false, with nothing done, if too much of an array is unreadable.
/// If there is a Check, the results go to it instead, and the data stays as it
/// was.
///
/// If it throws DeviceError or WrongGuess, the region can still be run
/// elsewhere. A fault that has lost data ends the program instead.
bool offload(const accel_request &Request, const accel_program &Program,
             Device &Target, Verifier *Check);

} // namespace accel::runtime

#endif
