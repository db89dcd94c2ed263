// The functions of accel.h that choose and wait for devices.

#include "coherence/MappingTable.h"
#include "cpu/OpenMpThreads.h"
#include "device/Startup.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"

#include "accel.h"

using namespace accel::runtime;

int accel_device_count(void) {
  try {
    return countGpus();
  } catch (const DeviceError &) {
    return 0;
  }
}

int accel_set_device(const char *Name) {
  std::optional<Selection> Choice = Selection::parse(Name ? Name : "");
  if (!Choice)
    return -1;
  auto Lock = lockDevices();
  if (Choice->Kind == Target::Emu || Choice->Kind == Target::Cuda) {
    try {
      Device &Next = deviceFor(*Choice);
      for (const auto &Each : mappingsOnDevices())
        if (Each->isPinned() && Each->home() != &Next)
          return -1;
    } catch (const DeviceError &) {
      return -1;
    }
  }
  settings().Device = *Choice;
  return 0;
}

const char *accel_get_device(void) {
  return nameOf(settings().Device.load().Kind);
}

void accel_synchronize(void) {
  auto Lock = lockDevices();
  orFatal(NoSite, synchronizeDevices);
}

void accel_openmp_await_for_device(void) {
  if (AnyOnDevice)
    awaitOpenMpTasks();
}

void accel_openmp_fetch(void) {
  if (!AnyOnDevice)
    return;
  auto Lock = lockDevices();
  orFatal(NoSite, [] {
    for (const auto &Mapped : mappingsOnDevices())
      Mapped->follow(Mapped->span(), ACCEL_HOST_MODIFY);
  });
}

void *accel_get_stream(void) {
  Selection Choice = settings().Device;
  if (Choice.Kind != Target::Cuda && Choice.Kind != Target::Auto)
    return nullptr;
  try {
    return deviceFor(Choice).stream();
  } catch (const DeviceError &) {
    return nullptr;
  }
}
