// Keeps mapped data coherent around a run in host memory: CPU kernels, or a
// region's original code.
//
// If the run's footprint is known, its inputs are fetched first and the
// device's copy of its outputs is invalidated. Otherwise the run borrows every
// mapping that it might reach; see Mapping::lend.

#ifndef ACCEL_RUNTIME_COHERENCE_HOSTACCESS_H
#define ACCEL_RUNTIME_COHERENCE_HOSTACCESS_H

#include "coherence/MappingTable.h"
#include "region/Footprint.h"

#include <vector>

namespace accel::runtime {

/// Whether this thread is in the original code of a region. That code reads the
/// host's copy, so the regions that it calls leave nothing on a device.
bool isInsideOriginalCode();

/// Makes current on the host the bytes that a run reads, and those of its
/// outputs that it might not overwrite. Needs lockDevices().
void fetchInputs(const Footprint &Array, const accel_site &Site);

/// Invalidates all device data that the host also has. This follows host code
/// whose writes were not recorded, if another thread put a mapping on a device
/// meanwhile: that thread may have uploaded bytes that were then overwritten.
void forgetCopies();

/// Whether the request's boxes cover all that the original code touches. That
/// is not so if they rest on a guess: kernels stop at a guessed bound, but the
/// original code does not.
bool canGoByBoxes(const accel_request &Request);

/// Lives for the length of a run of CPU kernels or of the original code.
class HostAccess {
public:
  enum class By : bool { OriginalCode, Kernels };

  /// If the boxes are unknown, borrows every mapping that the code might reach.
  HostAccess(const accel_request &Request, By Code);
  /// Must be called even if the run was cut short. A second call does nothing.
  void finish();

private:
  const accel_site &Site;
  std::vector<Box> Written;
  Mappings Borrowed;
  /// The value of Placements when the run began. Unset if Written covers all
  /// that the code writes.
  std::optional<uint64_t> PlacementsSeen = Placements.load();
  bool IsFinished = false;
};

} // namespace accel::runtime

#endif
