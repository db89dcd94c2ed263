// Prepares the loads that are hoisted out of a region, such as those of its
// loop bounds. The value may be newer on a device, in CUDA's memory, or not
// readable at all, if the original code would never have loaded it.

#include "coherence/MappingTable.h"
#include "coherence/Mirrors.h"
#include "coherence/Readable.h"
#include "device/Startup.h"
#include "device/cuda/CudaDriver.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"

#include <cstring>

using namespace accel::runtime;

static bool isLoadFromCuda(Address Where) {
  static constinit std::atomic<Address> Seen[16];
  return firstInCuda({&Where, 1},
                     Seen[Where / CudaGranule % std::size(Seen)]) != 0;
}

const void *accel_prepare_load(const void *Pointer, int64_t Bytes, int Check,
                               void *Room) {
  Range Loaded = {addressOf(Pointer), addressOf(Pointer) + Bytes};
  return orFatal(NoSite, [&]() -> const void * {
    if (isLoadFromCuda(Loaded.Begin)) {
      auto Lock = lockDevices();
      Device &Home = deviceFor(
          {Target::Cuda, false, int16_t(CudaPointer(Loaded.Begin).Ordinal)});
      flushMirrors(Loaded);
      Home.awaitUser();
      Home.download(static_cast<std::byte *>(Room), Loaded.Begin,
                    {size_t(Bytes)});
      return Room;
    }
    if (Check && !isReadable(Loaded))
      return nullptr;
    if (AnyOnDevice) {
      auto Lock = lockDevices();
      fetchToHost(Loaded, NoSite);
    }
    if (Check && isPoisoned(Loaded))
      return std::memcpy(Room, peek(Loaded).get(), Bytes);
    return Pointer;
  });
}
