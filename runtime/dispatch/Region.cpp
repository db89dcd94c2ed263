// The entry points that generated code calls around each run of a region.
//
// Most small runs go straight back to the original code, and must cost only
// tens of nanoseconds. Any other run gets a RegionRun, which does the rest.

#include "coherence/HostAccess.h"
#include "coherence/Residence.h"
#include "dispatch/Choice.h"
#include "dispatch/RegionRun.h"
#include "region/CudaArrays.h"
#include "support/Diagnostics.h"
#include "support/Signals.h"

#include <optional>

using namespace accel::runtime;

/// The state word of a run that took the fast path points to one of these: the
/// second if the run is too small to share among threads.
static char FastPath, FastPathSmall;

/// Whether the original code is to run, with nothing to time, report or count.
static bool goesToOriginal(const accel_request &Request, Selection Wanted,
                           const std::optional<Choice> &Chosen) {
  if (Chosen)
    return Chosen->Where == Target::Host && !Chosen->Record;
  return Wanted.Kind == Target::Host || Request.region->refusal ||
         Request.if_clause_false ||
         (Request.failed_test && !settings().Strict &&
          !mayWarnOfFallback(Request) &&
          !(Request.region->flags & ACCEL_REGION_HAS_NEXT_RUNG));
}

/// Whether the run needs no deferral of signals, which takes two system calls.
/// That holds for CPU kernels and original code with nothing to allocate or
/// print.
static bool isPlainRun(const accel_request &Request, Selection Wanted,
                       const std::optional<Choice> &Chosen) {
  Target Where = Chosen ? Chosen->Where : Wanted.Kind;
  return !isObserved() && !RegionRun::needsHeap() && knowsBoxes(Request) &&
         !speculates(Request) &&
         (Where == Target::Host ||
          (Where == Target::Cpu && !doHullsOverlap(Request)));
}

/// The slow path. It is out of line to keep accel_region_enter small.
[[gnu::noinline]] static bool enterSlowPath(const accel_request &Request,
                                            void **State, Selection Wanted,
                                            const std::optional<Choice> &Chosen,
                                            bool TouchesCuda) {
  OpenRun::sweep();
  DeferSignals Deferred(TouchesCuda || !isPlainRun(Request, Wanted, Chosen));
  auto *Run = new RegionRun(*Request.region, TouchesCuda);
  Finally Cleanup([&] {
    if (!*State)
      Run->dispose();
  });
  if (!Run->enter(Request, Wanted, Chosen)) {
    if (!Run->stepsDown())
      Run->open(State);
    return false;
  }
  Run->leave();
  return true;
}

[[gnu::noinline]] static void enterHostCode(const accel_request &Request,
                                            void **State) {
  const bool TouchesCuda = mayTouchCudaMemory(Request);
  if (Request.region->flags & ACCEL_REGION_ANNOUNCES && !TouchesCuda)
    return beginResidence(Request.region->site, State);
  OpenRun::sweep();
  DeferSignals Deferred;
  auto *Run = new RegionRun(*Request.region, TouchesCuda);
  Finally Cleanup([&] {
    if (!*State)
      Run->dispose();
  });
  Run->enterHostCode(Request);
  Run->open(State);
}

/// Exponential back-off: each consecutive request that is too small doubles the
/// number of runs for which generated code skips the runtime.
static void setPace(const accel_request &Request, bool GoesToOriginal) {
  constexpr int64_t SmallWork = 20'000, MostSkips = 255;
  std::atomic_ref Skips(Request.pace->skips), Last(Request.pace->last_skips);
  const int64_t Count =
      GoesToOriginal && Request.work < SmallWork
          ? std::min(2 * Last.load(std::memory_order_relaxed) + 1, MostSkips)
          : 0;
  Skips.store(Count, std::memory_order_relaxed);
  Last.store(Count, std::memory_order_relaxed);
}

void accel_region_yield(const accel_request *Request, void **State) {
  Request->inspection->owners = nullptr;
  orFatal(Request->region->site, [&] { enterHostCode(*Request, State); });
}

void *accel_idle_state(int64_t Version) {
  if (Version != ACCEL_ABI_VERSION)
    return nullptr;
  const bool IsIdle = orFatal(NoSite, [] {
    return settings().Device.load(std::memory_order_relaxed).Kind ==
               Target::Auto &&
           !isObserved() && !mayHaveCudaMemory();
  });
  return IsIdle ? &FastPathSmall : nullptr;
}

int accel_region_enter(const accel_request *Request, void **State) {
  const accel_region &Region = *Request->region;
  checkVersion(Region.site);
  *State = nullptr;
  return orFatal(Region.site, [&] {
    if (Region.flags & ACCEL_REGION_IS_HOST_CONTROL) {
      enterHostCode(*Request, State);
      return false;
    }
    // Other code may have written the host's copy of mapped data, as it may
    // before any host code, and a region would take the device's.
    if (Region.flags & ACCEL_REGION_IS_HOST_LOOP && AnyOnDevice) {
      if (settings().Log)
        note(Region.site, "ran on host: mapped data is on the device");
      *State = &FastPath;
      return false;
    }
    Selection Wanted = settings().Device.load(std::memory_order_relaxed);
    std::optional<Choice> Chosen;
    if (Wanted.Kind == Target::Auto && !Region.refusal &&
        !Request->failed_test && !Request->if_clause_false &&
        !(Request->inspection &&
          needsBoxesToChoose(*Request, RegionState::of(Region))))
      Chosen = choose(*Request, RegionState::of(Region));
    // If `choose` was called, it has already looked for the driver.
    bool TouchesCuda = (CudaWasSeen || !Chosen) && mayTouchCudaMemory(*Request);
    const bool IsSlowPath = TouchesCuda || isObserved() ||
                            !goesToOriginal(*Request, Wanted, Chosen);
    if (Request->pace)
      setPace(*Request, !IsSlowPath);
    if (IsSlowPath)
      return enterSlowPath(*Request, State, Wanted, Chosen, TouchesCuda);
    *State = Chosen && isTooSmallToShare(*Request) ? &FastPathSmall : &FastPath;
    return false;
  });
}

int accel_region_declines(void **State) {
  if (!*State || *State == &FastPath)
    return true;
  return *State != &FastPathSmall && !OpenRun::find(State)->isSerial();
}

void accel_region_leave(void **State) {
  if (*State == &FastPath || *State == &FastPathSmall) {
    if (AnyOnDevice)
      orFatal(NoSite, forgetCopies);
    return;
  }
  if (OpenRun *Run = *State ? OpenRun::find(State) : nullptr)
    Run->end();
}
