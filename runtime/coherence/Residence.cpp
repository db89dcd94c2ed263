// Keeps arrays on a device from one of a region's loop nests to the next.

#include "coherence/Residence.h"

#include "coherence/HostAccess.h"
#include "coherence/Readable.h"
#include "device/Startup.h"
#include "region/OpenRuns.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"
#include "support/Settings.h"

#include <pthread.h>

namespace accel::runtime {
namespace {
class Residence;
} // namespace

/// The outermost residence on this thread. It serves nested regions too.
static thread_local Residence *Current = nullptr;

/// The record of the outermost scope that the compiler has found. Most use no
/// device, so they get their Residence only when they do.
static thread_local struct Scope {
  int64_t IsOpen;
  UnwindRecord OnJump;
} *Implicit = nullptr;

static_assert(sizeof(Scope) <= ACCEL_RESIDENCE_WORDS * sizeof(int64_t));

/// The residences of all threads. Needs lockDevices().
static std::vector<const Residence *> &residences() {
  static auto &All = *new std::vector<const Residence *>;
  return All;
}

namespace {
class Residence final : public OpenRun {
public:
  explicit Residence(const accel_site &Site) : Site(Site) { Current = this; }

  std::vector<Range> Sections;
  /// The union of Sections.
  RangeSet Kept;

  void dispose() override {
    Current = nullptr;
    orFatal(Site, [&] {
      auto Lock = lockDevices();
      std::erase(residences(), this);
      for (Range Section : Sections)
        unmapSection(Section, ACCEL_DATA_EXIT_FROM, Site);
    });
    delete this;
  }

private:
  accel_site Site;
};
} // namespace

/// Stack arrays are never made resident: their frame may end before the region
/// does, and the runtime would not be told.
static bool isOnOwnStack(Range Bytes) {
  static thread_local const Range Stack = [] {
    pthread_attr_t Attributes;
    if (pthread_getattr_np(pthread_self(), &Attributes))
      return Range{0, UINTPTR_MAX};
    void *Lowest = nullptr;
    size_t Size = 0;
    pthread_attr_getstack(&Attributes, &Lowest, &Size);
    pthread_attr_destroy(&Attributes);
    return Range{addressOf(Lowest), addressOf(Lowest) + Size};
  }();
  return !(Stack & Bytes).empty();
}

bool mayReside(const Footprint &Array) {
  // Copying less than this with each launch costs nothing measurable.
  constexpr size_t LeastBytes = 256;
  Range Hull = Array.Touched.hull();
  if ((!Current && !Implicit) || isInsideOriginalCode() || settings().Verify ||
      Array.is(ACCEL_ARRAY_HOST_ONLY) || Hull.empty() ||
      Hull.size() < LeastBytes || isOnOwnStack(Hull))
    return false;
  // Copying back what was not written could undo another thread's store.
  return (Array.Written.empty() || Array.replacesWritten()) &&
         std::ranges::all_of(mappingsIn(Hull), [](const auto &Mapped) {
           return Current && Current->Kept.contains(Mapped->span());
         });
}

void reside(const Footprint &Array, const accel_site &Site) {
  Range Hull = Array.Touched.hull();
  if (!isReadable(Hull))
    return;
  if (!Current)
    Current = new Residence(Site);
  mapSection(Hull, Array.Info->name, Array.Info->element_bytes,
             ACCEL_DATA_ENTER_TO, Site);
  if (Current->Sections.empty())
    residences().push_back(Current);
  Current->Sections.push_back(Hull);
  Current->Kept |= Hull;
}

bool isResident(Range Bytes) {
  return std::ranges::any_of(residences(), [&](const Residence *Open) {
    return !(Open->Kept & Bytes).empty();
  });
}

bool isResidentElsewhere(Range Bytes) {
  return std::ranges::any_of(residences(), [&](const Residence *Open) {
    return Open != Current && !(Open->Kept & Bytes).empty();
  });
}

bool isResidenceImplicit() { return Implicit; }

void beginResidence(const accel_site &Site, void **State) {
  OpenRun::sweep();
  DeferSignals Deferred;
  if (!Current && !Implicit)
    (new Residence(Site))->open(State);
}

} // namespace accel::runtime

using namespace accel::runtime;

void accel_residence_begin(int64_t *Record) {
  if (Current || Implicit)
    return;
  auto *Begun = new (Record) Scope{.IsOpen = true};
  Begun->OnJump.arm([](void *) { accel_residence_end(nullptr); }, nullptr);
  std::atomic_signal_fence(std::memory_order_seq_cst);
  Implicit = Begun;
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is written as a Scope.
void accel_residence_end(int64_t *Record) {
  if (!Implicit || (Record && !*Record))
    return;
  DeferSignals Deferred(Current != nullptr);
  Implicit->IsOpen = false;
  std::exchange(Implicit, nullptr)->OnJump.disarmInAnyOrder();
  if (Current)
    Current->dispose();
}

void accel_residence_wait(void) {
  if (!Current)
    return;
  auto Lock = lockDevices();
  orFatal(NoSite, synchronizeDevices);
}
