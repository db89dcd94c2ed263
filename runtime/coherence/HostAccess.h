// Keeps mapped data coherent with code that runs in host memory.

#ifndef ACCEL_RUNTIME_COHERENCE_HOSTACCESS_H
#define ACCEL_RUNTIME_COHERENCE_HOSTACCESS_H

#include "coherence/MappingTable.h"
#include "region/Footprint.h"

#include <vector>

namespace accel::runtime {

/// Whether this thread is in the original code of a region. That code reads the
/// host's copy, so the regions that it calls leave nothing on a device.
bool isInsideOriginalCode();

/// Makes current on the host what a run reads or may leave unwritten. Needs
/// lockDevices().
void fetchInputs(const Footprint &Array, const accel_site &Site);

/// Ends host code whose writes were not recorded, if another thread has put a
/// mapping on a device meanwhile: it may have sent those bytes with its own.
void forgetCopies();

/// Whether the boxes hold all that the original code touches. Kernels keep
/// within a guess, but that code may not.
bool canGoByBoxes(const accel_request &Request);

/// Spans a run on the CPU, or of the original code.
class HostAccess {
public:
  enum class By : bool { OriginalCode, Kernels };

  /// Without boxes, it borrows every mapping that the code might reach.
  HostAccess(const accel_request &Request, By Code);
  /// Also for a run that was cut short. A second call does nothing.
  void finish();

private:
  const accel_site &Site;
  std::vector<Box> Written;
  Mappings Borrowed;
  /// Placements at the start, unless Written has all that the code writes.
  std::optional<uint64_t> PlacementsSeen = Placements.load();
  bool IsFinished = false;
};

} // namespace accel::runtime

#endif
