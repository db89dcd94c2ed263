// Lets the CPU kernels and the original code work on CUDA's own memory.
//
// CUDA reserves each allocation's addresses in the host's address space too,
// with no access allowed. For the length of a run, those pages are opened and
// hold a copy, the allocation's mirror, so that no pointer has to change. What
// the run changes there is then written back.

#ifndef ACCEL_RUNTIME_COHERENCE_MIRRORS_H
#define ACCEL_RUNTIME_COHERENCE_MIRRORS_H

#include "support/Box.h"

#include <vector>

namespace accel::runtime {

class Mirror;

/// The mirrors that one run uses. A fault of the device ends the program.
class MirroredArrays {
public:
  /// Waits for the user's work on the GPU, and opens the mirrors. Managed
  /// memory needs no mirror.
  explicit MirroredArrays(const accel_request &Request);
  /// Writes the changes back, and lets go of the mirrors.
  void finish();

  /// What to add to an array's address to get its mirror's. It is 0 unless the
  /// driver gives out addresses that the host cannot map, as a simulator may.
  Address shiftOf(int64_t Array) const;
  /// Checks that no mirror is shifted, for code that uses the arrays' own
  /// addresses. Ends the program if that code would crash, and warns if it
  /// might. Why says why the region runs on the host.
  void requireInPlace(const accel_request &Request, const char *Why) const;

private:
  struct Use {
    int64_t Array;
    Mirror *Of;
    Range Part;
  };

  void add(const accel_request &Request, int64_t Array, Address Inside,
           bool HasBoxes);

  const accel_region &Region;
  std::vector<Use> Uses;
};

/// The original code may call regions that run on the GPU while mirrors are
/// open. Flush before using the device's own bytes, and refresh after changing
/// them. Both need lockDevices(), and throw DeviceError.
void flushMirrors(Range Part);
void refreshMirrors(Range Part);

} // namespace accel::runtime

#endif
