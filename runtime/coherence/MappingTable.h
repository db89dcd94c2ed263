// The table of all live mappings, ordered by host address. Callers hold
// lockDevices().

#ifndef ACCEL_RUNTIME_COHERENCE_MAPPINGTABLE_H
#define ACCEL_RUNTIME_COHERENCE_MAPPINGTABLE_H

#include "coherence/Mapping.h"

#include <atomic>
#include <memory>
#include <vector>

namespace accel::runtime {

using Mappings = std::vector<std::shared_ptr<Mapping>>;

/// The mappings whose spans overlap Window, in order.
Mappings mappingsIn(Range Window);
/// The mapping that holds every byte of a box, or null.
Mapping *mappingOf(const Box &Shape);
/// The mappings that have a device buffer.
Mappings mappingsOnDevices();

void mapSection(const Box &Section, const char *Name, size_t ElementBytes,
                int64_t Action, const accel_site &Site);
void unmapSection(const RangeSet &Bytes, int64_t Action,
                  const accel_site &Site);

/// Ends the sections in memory that is being freed or newly allocated.
void forgetMemory(Range Memory);
/// Window, widened on both sides up to the nearest mappings that it does not
/// overlap.
Range shortOfOtherMappings(Range Window);

/// Changes whenever something is mapped or may have become current on a device.
/// It may be read without the lock.
inline std::atomic<uint64_t> Generation = 1;
void noteDeviceUse();

/// Mapping calls this when it gains or loses its buffer.
void noteOnDevice(Mapping &Which, bool HasBuffer);

/// Whether any mapping has a device buffer. If none has, all data is current on
/// the host. This may be read without the lock.
inline std::atomic<bool> AnyOnDevice = false;

/// How often a mapping has gained a buffer. This too may be read without it.
inline std::atomic<uint64_t> Placements = 0;

/// Makes a box current on the host.
void fetchToHost(const Box &Shape, const accel_site &Site);
/// Records that the host writes a box. If the box has too many runs for a
/// RangeSet, it must have been fetched first. Throws DeviceError.
void invalidateOnDevice(const Box &Shape, const accel_site &Site);

} // namespace accel::runtime

#endif
