// Keeps mapped data coherent with code that runs in host memory.

#include "coherence/HostAccess.h"

#include "region/RegionState.h"
#include "support/Locks.h"

#include <span>

namespace accel::runtime {

static thread_local unsigned Depth = 0;

bool isInsideOriginalCode() { return Depth; }

void fetchInputs(const Footprint &Array, const accel_site &Site) {
  fetchToHost(Array.LiveIn, Site);
  if (!Array.replacesWritten())
    fetchToHost(Array.Written, Site);
}

void forgetCopies() {
  auto Lock = lockDevices();
  for (const auto &Mapped : mappingsOnDevices())
    Mapped->forgetCopies();
}

/// Such a routine may use any variable of its own file.
static bool callsUncheckedRoutine(const accel_request &Request) {
  return RegionState::of(*Request.region).Called.unchecked();
}

/// Whether a run with no boxes might touch a mapping. A base pointer may lie
/// outside the mapping that its subscripts reach, so it rules none out. The
/// exception is a mapping that only another thread uses, which must be left
/// alone unless a base points into it.
static bool mayReach(const accel_request &Request, const Mapping &Which) {
  std::span Arrays(Request.arrays, Request.region->array_count);
  if (Request.region->flags & ACCEL_REGION_TOUCHES_ANYTHING ||
      callsUncheckedRoutine(Request))
    return true;
  return std::ranges::any_of(Arrays, [&](const accel_array &Array) {
    Address Base = addressOf(Array.base);
    return !Which.belongsToAnotherThread() ||
           Which.span().contains({Base, Base + 1});
  });
}

bool canGoByBoxes(const accel_request &Request) {
  if (!knowsBoxes(Request) || speculates(Request) ||
      callsUncheckedRoutine(Request))
    return false;
  for (int64_t I = 0; I < Request.region->array_count; ++I) {
    const accel_array &Array = Request.arrays[I];
    Range Hull = hullOf(Array, Array.touched, Request.region->arrays[I].rank);
    // Mappings cannot be looked up by a box that starts below address 0.
    if (Hull.Begin > Hull.End)
      return false;
  }
  // The boxes are only valid if the region does not overwrite the loop bounds
  // and base pointers from which they were computed.
  return !findOverlap(Request, ACCEL_ARRAY_HOST_ONLY);
}

HostAccess::HostAccess(const accel_request &Request, By Code)
    : Site(Request.region->site) {
  ++Depth;
  if (!AnyOnDevice)
    return;
  auto Lock = lockDevices();
  bool IsConfined = Code == By::Kernels && speculates(Request);
  if (!IsConfined && !canGoByBoxes(Request)) {
    for (auto &Mapped : mappingsOnDevices())
      if (mayReach(Request, *Mapped)) {
        Mapped->lend(Site);
        Borrowed.push_back(std::move(Mapped));
      }
    return;
  }
  PlacementsSeen.reset();
  for (Footprint &Array : footprintsOf(Request)) {
    fetchInputs(Array, Site);
    if (!Array.Written.empty())
      Written.push_back(std::move(Array.Written));
  }
  for (const Box &Part : Written)
    invalidateOnDevice(Part, Site);
}

void HostAccess::finish() {
  if (std::exchange(IsFinished, true))
    return;
  --Depth;
  if (PlacementsSeen && *PlacementsSeen != Placements)
    forgetCopies();
  if (Written.empty() && Borrowed.empty())
    return;
  auto Lock = lockDevices();
  // Again, as another thread may have sent these bytes along with its own.
  for (const Box &Part : std::exchange(Written, {}))
    invalidateOnDevice(Part, Site);
  for (const auto &Mapped : std::exchange(Borrowed, {}))
    Mapped->reclaim(Site);
}

} // namespace accel::runtime
