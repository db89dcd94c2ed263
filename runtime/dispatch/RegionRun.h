// One run of a region that is not trivially left to the original code.
//
// It makes the remaining tests on entry, and then tries in turn the chosen
// device, the CPU kernels and the original code. Each step down has a reason,
// which ACCEL_LOG prints and ACCEL_STRICT may forbid.

#ifndef ACCEL_RUNTIME_DISPATCH_REGIONRUN_H
#define ACCEL_RUNTIME_DISPATCH_REGIONRUN_H

#include "coherence/HostAccess.h"
#include "coherence/Mirrors.h"
#include "dispatch/Choice.h"
#include "dispatch/Verify.h"
#include "inspection/Inspection.h"
#include "region/OpenRuns.h"
#include "support/FloatMode.h"
#include "support/Profile.h"

#include <memory>
#include <optional>
#include <string>

namespace accel::runtime {

/// The work that takes about a tenth of a second.
inline constexpr int64_t NotableWork = 500'000'000;

/// Whether a run that falls back counts toward the warning that a region keeps
/// running as the original code.
inline bool mayWarnOfFallback(const accel_request &Request) {
  constexpr int64_t LargeRun = 1'000'000;
  if (Request.work < LargeRun)
    return false;
  const RegionState &State = RegionState::of(*Request.region);
  return !State.HasRunKernels && State.WorkGivenUp < NotableWork;
}

/// Whether every run must be logged, verified, profiled or kept coherent, so
/// that none can take the fast path.
inline bool isObserved() {
  const Settings &Options = settings();
  return Options.Log || Options.Verify || isProfiling() || AnyOnDevice;
}

/// Lives from accel_region_enter to accel_region_leave.
class RegionRun final : public OpenRun {
public:
  RegionRun(const accel_region &Region, bool TouchesCuda)
      : Region(Region), TouchesCuda(TouchesCuda) {}

  /// A thread's outermost run is in thread-local storage. That avoids malloc,
  /// during which signals would have to be deferred.
  static void *operator new(size_t Bytes);
  static void operator delete(void *Memory);
  /// Whether the next run would be on the heap. A jump would then leak it,
  /// unless signals wait until it has a cleanup.
  static bool needsHeap();

  const accel_site &site() const { return Region.site; }

  /// Runs the kernels if it can. Returns true if the region is done, and false
  /// if the caller is to run the original code or step down a rung. Chosen is
  /// the choice of `auto`, if it has been made already.
  bool enter(const accel_request &Given, Selection Wanted,
             const std::optional<Choice> &Chosen);

  /// Prepares for original code that runs between kernels. That is not logged
  /// or profiled as a run.
  void enterHostCode(const accel_request &Request);

  void leave();

  void end() override;

  /// The serial code leaves its results where the verifier looks for them.
  bool isSerial() const override { return IsSmall || Check; }

  /// Whether nothing has run, and the caller is to try the next rung's kernels.
  bool stepsDown() const { return StepsDown; }

  void dispose() override;

  /// Whether the rest of the run takes no lock and frees nothing.
  bool isPlain() const;

private:
  void finishAccess();
  bool mayVerify() const;
  /// Gives the host a copy of the arrays that are in CUDA's memory.
  void mirror(const accel_request &Request);
  void mirrorInPlace(const accel_request &Request);
  void explain(std::string Text);
  /// Falls back to the original code, which ACCEL_STRICT makes an error.
  void giveUp(std::string Cause);
  /// Steps down a rung or falls back, after a test on entry has failed.
  void fail(const accel_request &Request, std::string Cause);
  /// Inspects first and chooses afterwards, since the cost model of a GPU needs
  /// the boxes.
  void inspectAndDispatch(const accel_request &Request, Selection Wanted);
  void dispatch(const accel_request &Request, Selection Wanted);
  [[noreturn]] void refuseTarget(Target Where) const;
  /// Handles a fault that has lost no data. Home is null if the device did not
  /// start.
  void survive(const DeviceError &Error, Selection Wanted, Device *Home);
  /// Returns false, with the reason set, if the region must run elsewhere.
  bool tryDevice(const accel_request &Request, Selection Wanted, Target Where);
  void tryCpu(const accel_request &Request, Selection Wanted);
  /// Under ACCEL_VERIFY, runs the CPU kernels in emu's memory, so that the data
  /// directives are tested too. Returns false if they have not run.
  bool tryInSeparateMemory(const accel_request &Request,
                           const accel_program &Program, Selection Wanted);

  const accel_region &Region;
  bool TouchesCuda;
  bool IsRun = true, StepsDown = false, HasFailed = false, IsSmall = false;
  std::unique_ptr<Inspection> Inspected;
  Choice Plan;
  FloatMode Mode;
  Target RanOn = Target::Host;
  const char *Reason = "";
  /// Holds Reason if that is not a literal.
  std::unique_ptr<std::string> Explanation;
  int64_t Start = 0;
  Counts Before;
  std::optional<HostAccess> Original;
  std::unique_ptr<MirroredArrays> Mirrored;
  std::unique_ptr<Verifier> Check;
};

} // namespace accel::runtime

#endif
