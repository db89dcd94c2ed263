// Entering and leaving a region: decides where it runs, and recovers from
// faults.

#include "Choice.h"
#include "CpuRun.h"
#include "CudaArrays.h"
#include "Diagnostics.h"
#include "Faults.h"
#include "HostAccess.h"
#include "Offload.h"
#include "Profile.h"
#include "Startup.h"
#include "Verify.h"

#include <memory>
#include <optional>
#include <string>

using namespace accel::runtime;

static constexpr const char *HostWasNamed = "ACCEL_DEVICE=host";

namespace {

/// One run of a region, from accel_region_enter to accel_region_leave.
class Visit {
public:
  explicit Visit(const accel_region &Region) : Region(Region) {}

  const accel_site &site() const { return Region.site; }

  /// Returns whether the region is done. Chosen is what `auto` says, if it has
  /// been asked.
  bool enter(const accel_request &Request, Selection Wanted,
             const std::optional<Choice> &Chosen) {
    if (Chosen)
      Plan = *Chosen;
    if (isProfiling())
      Before = threadCounts();
    if (isProfiling() || Plan.Record)
      Start = now();

    if (Region.refusal)
      Reason = Region.refusal;
    else if (Request.if_clause_false)
      Reason = "the if clause is false";
    else if (Wanted.Kind == Target::Host)
      Reason = HostWasNamed;
    else if (Request.failed_test)
      giveUp(Request.failed_test);
    else
      dispatch(Request, Wanted);

    if (settings().Log)
      note(site(), format(*Reason ? "ran on %s: %s" : "ran on %s",
                          nameOf(RanOn), Reason));
    if (RanOn == Target::Host)
      Check.reset();
    else if (!Check)
      return true;
    checkReachableFromHost(Request, Reason);
    Original.emplace(Request);
    return false;
  }

  void leave() {
    if (Original)
      Original->finish();
    if (Plan.Record && Plan.Where == RanOn && !Check)
      Plan.learn(now() - Start);
    if (isProfiling())
      recordRegion(site(), RanOn, Start, Before, Reason);
    if (Check)
      Check->compare(nameOf(RanOn));
  }

private:
  void explain(std::string Text) {
    Explanation = std::make_unique<std::string>(std::move(Text));
    Reason = Explanation->c_str();
  }

  /// Leaves a mapped region to the original code, against the user's wish.
  void giveUp(std::string Cause) {
    if (settings().Strict)
      fatal(site(), "the region has to run as the original code, which "
                    "ACCEL_STRICT forbids: " +
                        Cause);
    explain(std::move(Cause));
  }

  void dispatch(const accel_request &Request, Selection Wanted) {
    Target Where = Wanted.Kind;
    if (Where == Target::Auto) {
      // The original code would leave nothing to verify.
      bool Insists = settings().Verify && Plan.Where == Target::Host &&
                     RegionState::of(Region).CpuProgram;
      Where = Insists ? Target::Cpu : Plan.Where;
      Reason = Insists ? "ACCEL_VERIFY" : Plan.Reason;
      Wanted.Recovers = !Plan.NeedsGpu;
    }
    if (Where == Target::Host)
      return;
    if (auto Overlap = findOverlap(Request))
      return giveUp(*Overlap);
    if (Where == Target::Cuda && isCudaAbandoned() && !Wanted.Recovers)
      return giveUp("CUDA does not survive fork");
    if (Where == Target::Cpu && !RegionState::of(Region).CpuProgram)
      refuseTarget(Where);
    if (Where == Target::Cpu || !tryDevice(Request, Wanted, Where))
      tryCpu(Request, Wanted);
  }

  [[noreturn]] void refuseTarget(Target Where) const {
    fatal(site(), format("the region has no kernels for %s; compile it with "
                         "that in --accel-targets",
                         nameOf(Where)));
  }

  /// Home is null if the device did not start.
  void survive(const DeviceError &Error, Selection Wanted, Device *Home) {
    tolerateFault(site(), Wanted, Error);
    if (Home && Error.Affects == DeviceError::Scope::Process)
      Home->Retired = true;
    explain(Error.what());
  }

  /// Returns false, with the reason set, if the region must run elsewhere.
  bool tryDevice(const accel_request &Request, Selection Wanted, Target Where) {
    RegionState &State = RegionState::of(Region);
    auto Kind = Where == Target::Emu ? ACCEL_PROGRAM_EMU : ACCEL_PROGRAM_CUDA;
    auto Decline = [&](const char *Why) {
      Reason = Why;
      return false;
    };
    if (!programFor(Region, Kind, 0)) {
      if (!Region.gpu_refusal && !Wanted.Recovers)
        refuseTarget(Where);
      return Decline(Region.gpu_refusal ? Region.gpu_refusal
                                        : "no GPU kernels");
    }
    if (Where == Target::Cuda && isCudaAbandoned())
      return Decline("CUDA does not survive fork");

    Device *Home = nullptr;
    try {
      Home = &deviceFor(Wanted);
      if (Wanted.Recovers && (Home->Retired || State.Failed))
        return Decline("the device has failed before");
      if (settings().Verify)
        Check = Verifier::create(Request, *Home);
      if (!offload(Request, *programFor(Region, Kind, Home->level()), *Home,
                   Check.get()))
        return Decline("an array's box reaches unreadable memory");
      RanOn = Where;
      return true;
    } catch (const DeviceError &Error) {
      survive(Error, Wanted, Home);
      State.Failed = true;
      return false;
    }
  }

  void tryCpu(const accel_request &Request, Selection Wanted) {
    const accel_program *Program = RegionState::of(Region).CpuProgram;
    if (!Program)
      return giveUp(Reason);
    checkReachableFromHost(
        Request, Wanted.Kind == Target::Cpu ? "ACCEL_DEVICE=cpu" : Reason);
    if (!tryInSeparateMemory(Request, *Program, Wanted) &&
        !runOnCpu(Request, *Program))
      return giveUp("out of memory for the kernels' buffers");
    RanOn = Target::Cpu;
  }

  /// So ACCEL_VERIFY puts the data directives to the test on a CPU too.
  bool tryInSeparateMemory(const accel_request &Request,
                           const accel_program &Program, Selection Wanted) {
    if (settings().Verify && !emuDevice().Retired) {
      try {
        Check = Verifier::create(Request, emuDevice());
        if (offload(Request, Program, emuDevice(), Check.get()))
          return true;
      } catch (const DeviceError &Error) {
        survive(Error, Wanted, &emuDevice());
      }
    }
    Check.reset();
    return false;
  }

  const accel_region &Region;
  Choice Plan;
  Target RanOn = Target::Host;
  const char *Reason = "";
  /// Holds Reason if that is not a literal.
  std::unique_ptr<std::string> Explanation;
  int64_t Start = 0;
  Counts Before;
  std::optional<HostAccess> Original;
  std::unique_ptr<Verifier> Check;
};

} // namespace

/// Its address is the state of a run that has no Visit.
static char Unvisited;

/// Whether the original code can run with nothing done before it.
static bool needsNoVisit(Selection Wanted,
                         const std::optional<Choice> &Chosen) {
  const Settings &Options = settings();
  if (Options.Log || Options.Verify || isProfiling() || AnyOnDevice)
    return false;
  if (Chosen)
    return Chosen->Where == Target::Host && !Chosen->Record;
  return Wanted.Kind == Target::Host;
}

int accel_region_enter(const accel_request *Request, void **State) {
  const accel_region &Region = *Request->region;
  checkVersion(Region.site);
  *State = nullptr;
  return orFatal(Region.site, [&] {
    Selection Wanted = settings().Device.load(std::memory_order_relaxed);
    std::optional<Choice> Chosen;
    if (Wanted.Kind == Target::Auto && !Region.refusal &&
        !Request->failed_test && !Request->if_clause_false)
      Chosen = choose(*Request, RegionState::of(Region));
    if (needsNoVisit(Wanted, Chosen)) {
      if (!Chosen)
        checkReachableFromHost(*Request, HostWasNamed);
      *State = &Unvisited;
      return 0;
    }
    Visit Run(Region);
    if (!Run.enter(*Request, Wanted, Chosen)) {
      *State = new Visit(std::move(Run));
      return 0;
    }
    Run.leave();
    return 1;
  });
}

void accel_region_leave(void **State) {
  if (*State == &Unvisited) {
    if (AnyOnDevice)
      orFatal(NoSite, forgetCopies);
    return;
  }
  std::unique_ptr<Visit> Run(static_cast<Visit *>(*State));
  if (Run)
    orFatal(Run->site(), [&] { Run->leave(); });
}
