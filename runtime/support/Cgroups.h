// The limit that control groups put on a process's CPU time.

#ifndef ACCEL_RUNTIME_SUPPORT_CGROUPS_H
#define ACCEL_RUNTIME_SUPPORT_CGROUPS_H

#include <string>

namespace accel::runtime {

/// The cores' worth of time that this process is given, rounded up; UINT_MAX if
/// there is no limit. Process is its folder in /proc.
unsigned coreQuota(const std::string &Process = "/proc/self");

} // namespace accel::runtime

#endif
