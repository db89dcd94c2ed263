// OpenACC's functions for data, and the private copies of both standards.

#include "standards/OpenAccData.h"

#include "coherence/MappingTable.h"
#include "device/Startup.h"
#include "device/cuda/CudaDriver.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"

#include "accel.h"
#include "accel/openacc/openacc.h"

#include <cstdlib>
#include <cstring>
#include <map>

using namespace accel::runtime;

namespace {
struct Allocation {
  size_t Bytes;
  /// Empty for the host's memory.
  DeviceBuffer Buffer;
};
} // namespace

/// By address. Needs lockDevices().
static std::map<void *, Allocation> &allocations() {
  static auto *Instance = new std::map<void *, Allocation>;
  return *Instance;
}

size_t accel::runtime::allocatedBytes() {
  auto Lock = lockDevices();
  size_t Bytes = 0;
  for (const auto &[Start, Block] : allocations())
    Bytes += Block.Bytes;
  return Bytes;
}

void *acc_malloc(size_t Bytes) {
  const Selection Choice = settings().Device;
  const bool IsOnHost =
      Choice.Kind != Target::Emu && acc_get_device_type() == acc_device_host;
  return orFatal(NoSite, [&]() -> void * {
    auto Lock = lockDevices();
    Allocation Block = {Bytes};
    try {
      if (Bytes && !IsOnHost)
        Block.Buffer = DeviceBuffer(deviceFor(Choice), Bytes);
    } catch (const DeviceError &Error) {
      if (Error.Affects != DeviceError::Scope::Run)
        throw;
      return nullptr;
    }
    void *Start = !Bytes     ? nullptr
                  : IsOnHost ? std::malloc(Bytes)
                             : pointerTo(Block.Buffer.address());
    if (Start)
      allocations().emplace(Start, std::move(Block));
    return Start;
  });
}

void acc_free(void *Start) {
  if (!Start)
    return;
  auto Lock = lockDevices();
  auto Found = allocations().extract(Start);
  if (!Found)
    fatal(NoSite, "acc_free was given an address that is not from acc_malloc");
  if (!Found.mapped().Buffer.home())
    std::free(Start);
}

static void act(const char *Function, int64_t Action, void *Host,
                size_t Bytes) {
  const int64_t Shape[] = {int64_t(addressOf(Host)), 1, 1, int64_t(Bytes), 1};
  if (Host && Bytes)
    accel_data(ACCEL_ABI_VERSION, Function, 0, "data", Action, Shape);
}

// NOLINTBEGIN(readability-named-parameter): there is only one queue.
void acc_copyin_async(void *Host, size_t Bytes, int) {
  act("acc_copyin", ACCEL_DATA_ENTER_TO | ACCEL_DATA_DYNAMIC, Host, Bytes);
}

void *acc_copyin(void *Host, size_t Bytes) {
  acc_copyin_async(Host, Bytes, acc_async_sync);
  return acc_deviceptr(Host);
}

void acc_copyout(void *Host, size_t Bytes) {
  act(__func__, ACCEL_DATA_EXIT_FROM | ACCEL_DATA_DYNAMIC, Host, Bytes);
}

void acc_copyout_finalize(void *Host, size_t Bytes) {
  act(__func__, ACCEL_DATA_EXIT_FROM | ACCEL_DATA_DYNAMIC | ACCEL_DATA_FINAL,
      Host, Bytes);
}

void acc_delete(void *Host, size_t Bytes) {
  act(__func__, ACCEL_DATA_EXIT_RELEASE | ACCEL_DATA_DYNAMIC, Host, Bytes);
}

void acc_delete_finalize(void *Host, size_t Bytes) {
  act(__func__, ACCEL_DATA_EXIT_RELEASE | ACCEL_DATA_DYNAMIC | ACCEL_DATA_FINAL,
      Host, Bytes);
}

void acc_update_device(void *Host, size_t Bytes) {
  act(__func__, ACCEL_DATA_UPDATE_TO, Host, Bytes);
}

void acc_update_self(void *Host, size_t Bytes) {
  act(__func__, ACCEL_DATA_UPDATE_FROM, Host, Bytes);
}

int acc_is_present(void *Host, size_t Bytes) {
  auto Lock = lockDevices();
  const Address Start = addressOf(Host);
  return mappingOf(Range{Start, Start + std::max<size_t>(Bytes, 1)}) != nullptr;
}

void *acc_deviceptr(void *Host) { return accel_device_pointer(Host); }

void *acc_hostptr(void *OnDevice) {
  auto Lock = lockDevices();
  for (const auto &Mapped : mappingsOnDevices())
    if (const Address Host = addressOf(OnDevice) - Mapped->shift();
        Mapped->covers(Range{Host, Host + 1}))
      return pointerTo(Host);
  return acc_is_present(OnDevice, 1) ? OnDevice : nullptr;
}

void accel_copy(void *To, const void *From, int64_t Bytes) {
  if (Bytes <= 0 || To == From)
    return;
  const Range Source = {addressOf(From), addressOf(From) + Bytes};
  const Range Destination = {addressOf(To), addressOf(To) + Bytes};
  const bool ReadsGpu = isCudaMemory(Source.Begin);
  const bool WritesGpu = isCudaMemory(Destination.Begin);
  if (!ReadsGpu && !WritesGpu && !AnyOnDevice) {
    std::memmove(To, From, Bytes);
    return;
  }
  orFatal(NoSite, [&] {
    auto Lock = lockDevices();
    auto Gpu = [&]() -> Device & {
      const Selection Choice = settings().Device;
      Device &Found =
          deviceFor(Choice.Kind == Target::Cuda ? Choice : Selection());
      Found.awaitUser();
      return Found;
    };
    fetchToHost(Source, NoSite);
    if (ReadsGpu && WritesGpu)
      Gpu().copy(Destination.Begin, Source.Begin, Bytes);
    else if (ReadsGpu)
      Gpu().download(pointerTo(Destination.Begin), Source.Begin,
                     {size_t(Bytes)});
    else if (WritesGpu)
      Gpu().upload(Destination.Begin, pointerTo(Source.Begin), {size_t(Bytes)});
    else
      std::memmove(To, From, Bytes);
    if (WritesGpu)
      Gpu().synchronize();
    invalidateOnDevice(Destination, NoSite);
  });
}

void *accel_private_begin(const void *Original, int64_t Bytes) {
  void *Copy = std::malloc(std::max<int64_t>(Bytes, 1));
  if (!Copy)
    fatal(NoSite, "out of memory for a private copy of an array");
  if (Original)
    accel_copy(Copy, Original, Bytes);
  return Copy;
}

void accel_private_end(void **Copy) { std::free(*Copy); }

void acc_memcpy_to_device(void *To, const void *From, size_t Bytes) {
  accel_copy(To, From, int64_t(Bytes));
}
void acc_memcpy_from_device(void *To, const void *From, size_t Bytes) {
  accel_copy(To, From, int64_t(Bytes));
}
void acc_memcpy_device(void *To, const void *From, size_t Bytes) {
  accel_copy(To, From, int64_t(Bytes));
}

// A region follows the host's own pointers, so none has to be translated.
void acc_attach(void *) {}
void acc_detach(void *) {}
void acc_detach_finalize(void *) {}
void acc_attach_async(void *, int) {}
void acc_detach_async(void *, int) {}
void acc_detach_finalize_async(void *, int) {}

// Nothing is sent until a region reads it, so these are all alike.
#define ACCEL_ALIAS(Name, Of) extern "C" [[gnu::alias(#Of)]] decltype(Of) Name
ACCEL_ALIAS(acc_pcopyin, acc_copyin);
ACCEL_ALIAS(acc_present_or_copyin, acc_copyin);
ACCEL_ALIAS(acc_create, acc_copyin);
ACCEL_ALIAS(acc_pcreate, acc_copyin);
ACCEL_ALIAS(acc_present_or_create, acc_copyin);
ACCEL_ALIAS(acc_create_async, acc_copyin_async);

#define ACCEL_ASYNC(Name)                                                      \
  void Name##_async(void *Host, size_t Bytes, int) { Name(Host, Bytes); }
ACCEL_ASYNC(acc_copyout)
ACCEL_ASYNC(acc_copyout_finalize)
ACCEL_ASYNC(acc_delete)
ACCEL_ASYNC(acc_delete_finalize)
ACCEL_ASYNC(acc_update_device)
ACCEL_ASYNC(acc_update_self)

void acc_memcpy_to_device_async(void *To, const void *From, size_t Bytes, int) {
  accel_copy(To, From, int64_t(Bytes));
}
ACCEL_ALIAS(acc_memcpy_from_device_async, acc_memcpy_to_device_async);
ACCEL_ALIAS(acc_memcpy_device_async, acc_memcpy_to_device_async);
// NOLINTEND(readability-named-parameter)
