// All live mappings, by host address. Callers hold lockDevices().

#ifndef ACCEL_RUNTIME_COHERENCE_MAPPINGTABLE_H
#define ACCEL_RUNTIME_COHERENCE_MAPPINGTABLE_H

#include "coherence/Mapping.h"

#include <atomic>
#include <memory>
#include <vector>

namespace accel::runtime {

using Mappings = std::vector<std::shared_ptr<Mapping>>;

/// Those whose spans meet Window, in order.
Mappings mappingsIn(Range Window);
/// The one that holds every byte of a box, or null.
Mapping *mappingOf(const Box &Shape);
/// Those that have a device buffer.
Mappings mappingsOnDevices();

void mapSection(const Box &Section, const char *Name, size_t ElementBytes,
                int64_t Action, const accel_site &Site);
void unmapSection(const RangeSet &Bytes, int64_t Action,
                  const accel_site &Site);

/// Ends the sections in memory that is freed, or whose life starts.
void forgetMemory(Range Memory);
/// Window, grown until it would meet another mapping.
Range shortOfOtherMappings(Range Window);

/// Changes whenever something is mapped or may have become current on a device.
/// It may be read without the lock.
inline std::atomic<uint64_t> Generation = 1;
void noteDeviceUse();

/// Mapping calls this when it gains or loses its buffer.
void noteOnDevice(Mapping &Which, bool HasBuffer);

/// Whether mappingsOnDevices has any. While it has none, the host is current
/// everywhere. This may be read without the lock.
inline std::atomic<bool> AnyOnDevice = false;

/// How often a mapping has gained a buffer. This too may be read without it.
inline std::atomic<uint64_t> Placements = 0;

/// Makes a box current on the host.
void fetchToHost(const Box &Shape, const accel_site &Site);
/// Says that the host writes a box. If that is too fine to list, it must have
/// been fetched. Throws DeviceError.
void invalidateOnDevice(const Box &Shape, const accel_site &Site);

} // namespace accel::runtime

#endif
