// Entering and leaving a region: decides where it runs, and recovers from
// faults.

#include "Choice.h"
#include "CpuRun.h"
#include "CudaArrays.h"
#include "Diagnostics.h"
#include "Faults.h"
#include "FloatMode.h"
#include "HostAccess.h"
#include "Offload.h"
#include "OpenRuns.h"
#include "Profile.h"
#include "Run.h"
#include "Signals.h"
#include "Startup.h"
#include "Verify.h"

#include <memory>
#include <optional>
#include <string>

using namespace accel::runtime;

static constexpr const char *HostWasNamed = "ACCEL_DEVICE=host";

/// Whether every run has more to do than to run.
static bool isObserved() {
  const Settings &Options = settings();
  return Options.Log || Options.Verify || isProfiling() || AnyOnDevice;
}

namespace {

/// One run of a region, from accel_region_enter to accel_region_leave.
class Visit final : public OpenRun {
public:
  Visit(const accel_region &Region, bool TouchesCuda)
      : Region(Region), TouchesCuda(TouchesCuda) {}

  /// A thread's outermost Visit needs no malloc, which a signal must not leave.
  static void *operator new(size_t Bytes);
  static void operator delete(void *Memory);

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
    mirrorInPlace(Request);
    Original.emplace(Request, HostAccess::By::OriginalCode);
    return false;
  }

  void leave() {
    finishAccess();
    if (Plan.Record && Plan.Where == RanOn && !Check)
      Plan.learn(now() - Start);
    if (isProfiling())
      recordRegion(site(), RanOn, Start, Before, Reason);
    if (Check)
      Check->compare(nameOf(RanOn));
  }

  void dispose() override {
    orFatal(site(), [&] { finishAccess(); });
    delete this;
  }

  /// Whether the rest of the run takes no lock and frees nothing.
  bool isPlain() const { return !Mirrored && !Explanation && !isObserved(); }

private:
  void finishAccess() {
    if (Original)
      Original->finish();
    if (Mirrored)
      Mirrored->finish();
  }

  /// Before anything but a GPU uses the arrays.
  void mirror(const accel_request &Request) {
    if (TouchesCuda && !Mirrored)
      Mirrored = std::make_unique<MirroredArrays>(Request);
  }

  void mirrorInPlace(const accel_request &Request) {
    mirror(Request);
    if (Mirrored)
      Mirrored->requireInPlace(Request, Reason);
  }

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
    }
    if (Where == Target::Host)
      return;
    if (auto Overlap = findOverlap(Request))
      return giveUp(*Overlap);
    if (Where == Target::Cuda && isCudaAbandoned() && !Wanted.Recovers)
      return giveUp("CUDA does not survive fork");
    if (Where == Target::Cpu && !RegionState::of(Region).CpuProgram)
      refuseTarget(Where);
    if (Region.flags & ACCEL_REGION_USES_FLOATS)
      Mode = currentFloatMode();
    // Idle lanes compute too, and the math library rounds to nearest.
    if (Mode.Traps)
      return giveUp("floating-point traps are enabled");
    if (Mode.RoundsDirected && isInexact(Region))
      return giveUp("the rounding mode is not the default");
    try {
      if (Where == Target::Cpu || !tryDevice(Request, Wanted, Where))
        tryCpu(Request, Wanted);
    } catch (const WrongGuess &) {
      giveUp("a subscript is outside the size that its array is declared with");
    }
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
    if (Where == Target::Cuda &&
        (Mode.RoundsDirected ||
         (Mode.FlushesSubnormals && !(Region.flags & ACCEL_REGION_FAST_MATH))))
      return Decline("a GPU has only the default floating-point mode");

    Device *Home = nullptr;
    try {
      Home = &deviceFor(Wanted);
      if (Wanted.Recovers && (Home->Retired || State.Failed))
        return Decline("the device has failed before");
      if (Where == Target::Emu)
        mirrorInPlace(Request);
      if (settings().Verify)
        Check = Verifier::create(Request, *Home);
      if (!offload(Request, *programFor(Region, Kind, Home->level()), *Home,
                   Check.get()))
        return Decline("an array's box reaches unreadable memory");
      RanOn = Where;
      return true;
    } catch (const DeviceError &Error) {
      survive(Error, Wanted, Home);
      if (Error.Affects != DeviceError::Scope::Run)
        State.Failed = true;
      return false;
    }
  }

  void tryCpu(const accel_request &Request, Selection Wanted) {
    const accel_program *Program = RegionState::of(Region).CpuProgram;
    if (!Program)
      return giveUp(Reason);
    mirror(Request);
    if (!tryInSeparateMemory(Request, *Program, Wanted) &&
        !runOnCpu(Request, *Program, Mirrored.get()))
      return giveUp("out of memory for the kernels' buffers");
    RanOn = Target::Cpu;
  }

  /// So ACCEL_VERIFY puts the data directives to the test on a CPU too.
  bool tryInSeparateMemory(const accel_request &Request,
                           const accel_program &Program, Selection Wanted) {
    if (settings().Verify && !Mirrored && !emuDevice().Retired) {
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
  bool TouchesCuda;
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

} // namespace

static thread_local struct {
  alignas(Visit) std::byte Room[sizeof(Visit)];
  bool IsTaken;
} Outermost;

void *Visit::operator new(size_t Bytes) {
  DeferSignals Deferred(Outermost.IsTaken);
  return std::exchange(Outermost.IsTaken, true) ? ::operator new(Bytes)
                                                : Outermost.Room;
}

void Visit::operator delete(void *Memory) {
  DeferSignals Deferred(Memory != Outermost.Room);
  if (Memory == Outermost.Room)
    Outermost.IsTaken = false;
  else
    ::operator delete(Memory);
}

/// Its address is the state of a run that has no Visit.
static char Unvisited;

/// Whether the original code is to run, and nobody needs to hear of it.
static bool goesToOriginal(const accel_request &Request, Selection Wanted,
                           const std::optional<Choice> &Chosen) {
  if (Chosen)
    return Chosen->Where == Target::Host && !Chosen->Record;
  return Wanted.Kind == Target::Host || Request.region->refusal ||
         Request.if_clause_false || (Request.failed_test && !settings().Strict);
}

/// Deferring signals takes two system calls. A run on the CPU or of the
/// original code does without, if it has nothing to allocate or to print.
static bool isPlainRun(const accel_request &Request, Selection Wanted,
                       const std::optional<Choice> &Chosen) {
  Target Where = Chosen ? Chosen->Where : Wanted.Kind;
  return !isObserved() && knowsBoxes(Request) && !speculates(Request) &&
         (Where == Target::Host ||
          (Where == Target::Cpu && !doHullsOverlap(Request)));
}

/// Apart from accel_region_enter, which stays small for the sake of tiny runs.
[[gnu::noinline]] static bool visit(const accel_request &Request, void **State,
                                    Selection Wanted,
                                    const std::optional<Choice> &Chosen,
                                    bool TouchesCuda) {
  OpenRun::sweep();
  DeferSignals Deferred(TouchesCuda || !isPlainRun(Request, Wanted, Chosen));
  auto *Run = new Visit(*Request.region, TouchesCuda);
  Finally Cleanup([&] {
    if (!*State)
      Run->dispose();
  });
  if (!Run->enter(Request, Wanted, Chosen)) {
    Run->open(State);
    return false;
  }
  Run->leave();
  return true;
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
    // `choose` has looked for the driver.
    bool TouchesCuda = (CudaWasSeen || !Chosen) && mayTouchCudaMemory(*Request);
    if (TouchesCuda || isObserved() ||
        !goesToOriginal(*Request, Wanted, Chosen))
      return visit(*Request, State, Wanted, Chosen, TouchesCuda);
    *State = &Unvisited;
    return false;
  });
}

[[gnu::noinline]] static void leaveOriginalCode(void **State) {
  auto *Run = static_cast<Visit *>(OpenRun::find(State));
  if (!Run)
    return;
  DeferSignals Deferred(!Run->isPlain());
  Run->close();
  Finally Cleanup([&] { Run->dispose(); });
  orFatal(Run->site(), [&] { Run->leave(); });
}

void accel_region_leave(void **State) {
  if (*State == &Unvisited) {
    if (AnyOnDevice)
      orFatal(NoSite, forgetCopies);
    return;
  }
  if (*State)
    leaveOriginalCode(State);
}
