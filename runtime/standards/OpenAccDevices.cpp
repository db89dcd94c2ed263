// OpenACC's functions for devices and queues.
//
// `cpu`, `emu` and `host` are all acc_device_host, and `auto` is
// acc_device_nvidia where there is a GPU.

#include "device/Startup.h"
#include "device/cuda/CudaDriver.h"
#include "support/Diagnostics.h"
#include "support/Machine.h"

#include "accel.h"
#include "accel/abi.h"
#include "accel/openacc/openacc.h"
#include "standards/OpenAccData.h"

#include <fmt/format.h>
#include <unistd.h>

using namespace accel::runtime;

/// The type that \p Type stands for now.
static acc_device_t resolved(acc_device_t Type) {
  if (Type == acc_device_default || Type == acc_device_current)
    return acc_get_device_type();
  return Type == acc_device_not_host ? acc_device_nvidia : Type;
}

acc_device_t acc_get_device_type(void) {
  const Target Kind = settings().Device.load().Kind;
  return Kind == Target::Cuda || (Kind == Target::Auto && accel_device_count())
             ? acc_device_nvidia
             : acc_device_host;
}

int acc_get_num_devices(acc_device_t Type) {
  Type = resolved(Type);
  return Type == acc_device_nvidia ? accel_device_count()
                                   : Type == acc_device_host;
}

int acc_get_device_num(acc_device_t Type) {
  if (resolved(Type) != acc_device_nvidia || !accel_device_count())
    return 0;
  const int Chosen = settings().Device.load().Ordinal;
  return Chosen >= 0 ? Chosen : int(localRank() % accel_device_count());
}

/// A program that asks for a GPU on a machine without one runs on its CPU.
void acc_set_device_type(acc_device_t Type) {
  Type = resolved(Type);
  if (Type != acc_get_device_type() && acc_get_num_devices(Type) &&
      accel_set_device(Type == acc_device_host ? "cpu" : "cuda"))
    fatal(NoSite, "acc_set_device_type cannot use that device");
}

void acc_set_device_num(int Number, acc_device_t Type) {
  Type = resolved(Type == acc_device_none ? acc_device_current : Type);
  if (Type != acc_device_nvidia || Number < 0 || !accel_device_count())
    return acc_set_device_type(Type);
  if (Type == acc_get_device_type() && Number == acc_get_device_num(Type))
    return;
  if (accel_set_device(fmt::format("cuda:{}", Number).c_str()))
    fatal(NoSite,
          fmt::format("acc_set_device_num cannot use GPU {}: there is none, "
                      "or a device pointer into another is still held",
                      Number));
}

void acc_init(acc_device_t Type) {
  // Asking for the stream starts the GPU.
  if (resolved(Type) == acc_device_nvidia)
    accel_get_stream();
}

void acc_init_device(int /*Number*/, acc_device_t Type) { acc_init(Type); }
void acc_shutdown(acc_device_t /*Type*/) { accel_synchronize(); }
void acc_shutdown_device(int /*Number*/, acc_device_t Type) {
  acc_shutdown(Type);
}

/// Only the host can make this call; the front end answers for kernels.
int acc_on_device(acc_device_t Type) { return Type == acc_device_host; }

int accel_openacc_device_types(void) {
  const acc_device_t Type = acc_get_device_type();
  return 1 << Type | 1 << acc_device_current | 1 << acc_device_default |
         (Type != acc_device_host) << acc_device_not_host;
}

size_t acc_get_property(int Number, acc_device_t Type,
                        acc_device_property_t Property) {
  if (Number < 0 || Number >= acc_get_num_devices(Type))
    return 0;
  const bool IsHost = resolved(Type) == acc_device_host;
  if (Property == acc_property_shared_memory_support)
    return IsHost;
  if (Property != acc_property_memory && Property != acc_property_free_memory)
    return 0;
  const size_t Total =
      IsHost
          ? size_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE)
          : orFatal(NoSite, [&] { return CudaProperties(Number).MemoryBytes; });
  return Property == acc_property_memory
             ? Total
             : Total - std::min(Total, allocatedBytes());
}

const char *acc_get_property_string(int Number, acc_device_t Type,
                                    acc_device_property_t Property) {
  if (Number < 0 || Number >= acc_get_num_devices(Type))
    return nullptr;
  const bool IsHost = resolved(Type) == acc_device_host;
  if (Property == acc_property_vendor)
    return IsHost ? "accel" : "NVIDIA";
  if (Property == acc_property_driver)
    return IsHost ? "accel" : "CUDA";
  if (Property != acc_property_name)
    return nullptr;
  if (IsHost)
    return "CPU";
  static thread_local std::array<char, 256> Name;
  orFatal(NoSite, [&] {
    Name[CudaProperties(Number).Name.copy(Name.data(), Name.size() - 1)] = 0;
  });
  return Name.data();
}

static thread_local int DefaultQueue = 0;

int acc_get_default_async(void) { return DefaultQueue; }
void acc_set_default_async(int Queue) {
  if (Queue != acc_async_noval)
    DefaultQueue = Queue == acc_async_default ? 0 : Queue;
}

void acc_wait_all(void) {
  // Only mapped data lets a region return before its kernels have finished.
  if (std::atomic_ref(accel_watch.devices))
    accel_synchronize();
}

int acc_async_test_all(void) {
  acc_wait_all();
  return 1;
}

int acc_wait_any(int Count, int *Queues) {
  acc_wait_all();
  for (int Index = 0; Index < Count; ++Index)
    if (Queues[Index] != acc_async_sync)
      return Index;
  return -1;
}

// There is one queue, on one device, so their numbers do not matter.
// NOLINTBEGIN(readability-named-parameter)
void *acc_get_cuda_stream(int) { return accel_get_stream(); }
int acc_async_test(int) { return acc_async_test_all(); }
int acc_async_test_device(int, int) { return acc_async_test_all(); }
int acc_async_test_all_device(int) { return acc_async_test_all(); }
int acc_wait_any_device(int Count, int *Queues, int) {
  return acc_wait_any(Count, Queues);
}
void acc_wait(int) { acc_wait_all(); }
void acc_wait_device(int, int) { acc_wait_all(); }
void acc_wait_all_device(int) { acc_wait_all(); }
void acc_async_wait(int) { acc_wait_all(); }
void acc_async_wait_all(void) { acc_wait_all(); }
void acc_wait_async(int, int) {}
void acc_wait_device_async(int, int, int) {}
void acc_wait_all_async(int) {}
void acc_wait_all_device_async(int, int) {}
// NOLINTEND(readability-named-parameter)
