// The entry points that instrumented host code calls; clang-plugin/coherence
// inserts the calls.
//
// A loop may announce each of its loads and stores, and nearly all of them need
// no transfer. So each thread caches a few windows of memory that are known to
// need none. The cache is dropped when a device next gains data.

#include "coherence/HostAccess.h"
#include "coherence/MappingTable.h"
#include "coherence/MissingUpdates.h"
#include "region/OpenRuns.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"
#include "support/Settings.h"

#include <malloc.h>

using namespace accel::runtime;

namespace {

/// A range of memory in which the action Allows needs no work. Neither do the
/// weaker actions, which precede it in accel_host_action.
struct Window {
  Range Bytes;
  accel_host_action Allows = ACCEL_HOST_READ;
};

struct KnownWindows {
  uint64_t SeenGeneration = 0;
  std::array<Window, 8> Recent;
  unsigned Next = 0;

  bool allow(Range Bytes, accel_host_action Action) const {
    return SeenGeneration == Generation.load(std::memory_order_acquire) &&
           std::ranges::any_of(Recent, [&](const Window &Known) {
             return Known.Bytes.contains(Bytes) && Known.Allows >= Action;
           });
  }

  /// Needs lockDevices().
  void remember(Window Found) {
    if (std::exchange(SeenGeneration, Generation) != Generation)
      Recent = {};
    Recent[Next++ % Recent.size()] = Found;
  }
};

} // namespace

static constinit thread_local KnownWindows Known;

/// The largest window around Hull in which Action, just carried out, needs no
/// further work.
static Window windowAround(Range Hull, accel_host_action Action) {
  Mappings Met = mappingsIn(Hull);
  Window Found = {shortOfOtherMappings(Hull), Met.empty() ? ACCEL_HOST_RELEASE
                                              : Action == ACCEL_HOST_READ
                                                  ? ACCEL_HOST_READ
                                                  : ACCEL_HOST_MODIFY};
  for (const auto &Mapped : Met)
    Found.Bytes = Found.Bytes & Mapped->settledAround(Hull, Found.Allows);
  return Found;
}

[[gnu::noinline]] static void carryOut(Address Start, int64_t Bytes,
                                       Box::Dimension Runs,
                                       accel_host_action Action) {
  auto Lock = lockDevices();
  if (Bytes == ACCEL_REST_OF_MAPPING) {
    const Mapping *Mapped = mappingOf(Range{Start, Start + 1});
    Bytes = Mapped ? int64_t(Mapped->span().End - Start) : 1;
    Runs = {};
  }
  Box Shape(Start, Bytes, {Runs});
  if (Action == ACCEL_HOST_RELEASE)
    forgetMemory(Shape.hull());
  else
    for (const auto &Mapped : mappingsIn(Shape.hull())) {
      Mapped->follow(Shape, Action);
      if (settings().Verify)
        noteUpdate(*Mapped, RangeSet(Shape), /*ToDevice=*/false);
    }
  Window Found = windowAround(Shape.hull(), Action);
  if (!settings().Verify || Found.Allows == ACCEL_HOST_RELEASE)
    Known.remember(Found);
}

void accel_host_access(const void *Pointer, int64_t Bytes, int64_t Count,
                       int64_t Stride, int64_t Kind) {
  auto Action = accel_host_action(Kind);
  if (Pointer && Bytes == ACCEL_HEAP_BLOCK)
    Bytes = int64_t(malloc_usable_size(const_cast<void *>(Pointer)));
  if (!Pointer || Count <= 0 || Bytes == 0 || Bytes < ACCEL_REST_OF_MAPPING)
    return;
  Address Start = addressOf(Pointer), Last = Start + (Count - 1) * Stride;
  Range Hull = {std::min(Start, Last),
                std::max(Start, Last) + std::max<int64_t>(Bytes, 1)};
  // An access of unknown length is only known to need no work in memory that is
  // not mapped at all.
  if (Known.allow(Hull, Bytes < 0 ? ACCEL_HOST_RELEASE : Action))
    return;
  // The runtime has called the program's own allocator, which is instrumented.
  if (ScopedLock::isAnyHeld())
    return;
  OpenRun::sweep();
  // HostAccess has already fetched whatever a region's original code touches.
  if (Action != ACCEL_HOST_RELEASE && isInsideOriginalCode())
    return;
  orFatal(NoSite, [&] { carryOut(Start, Bytes, {Count, Stride}, Action); });
}

void accel_host_handed(const char *File, int64_t Line, const char *Callee,
                       const void *Pointer, int64_t Devices,
                       int64_t AwaitsUpdate) {
  if ((!AwaitsUpdate && !settings().Verify) || isInsideOriginalCode() ||
      ScopedLock::isAnyHeld())
    return;
  orFatal(NoSite, [&] {
    auto Lock = lockDevices();
    Address First = addressOf(Pointer);
    Mapping *Mapped = mappingOf(Range{First, First + 1});
    if (!Mapped || Mapped->isPinned() || Devices != accel_watch.devices)
      return;
    if (AwaitsUpdate)
      Mapped->awaitUpdate(First);
    if (settings().Verify)
      noteHandover(*Mapped, First, Callee, {ACCEL_ABI_VERSION, File, Line});
  });
}
