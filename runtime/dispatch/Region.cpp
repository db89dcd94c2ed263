// Entering and leaving a region: decides where it runs, and recovers from
// faults.

#include "coherence/HostAccess.h"
#include "device/Faults.h"
#include "device/Startup.h"
#include "dispatch/Choice.h"
#include "dispatch/CpuRun.h"
#include "dispatch/Offload.h"
#include "dispatch/Run.h"
#include "dispatch/Verify.h"
#include "inspection/Inspection.h"
#include "region/CudaArrays.h"
#include "region/OpenRuns.h"
#include "support/Diagnostics.h"
#include "support/FloatMode.h"
#include "support/Profile.h"
#include "support/Signals.h"

#include "coherence/Residence.h"
#include "support/Locks.h"
#include <memory>
#include <optional>
#include <string>

using namespace accel::runtime;

static constexpr const char *HostWasNamed = "ACCEL_DEVICE=host";

/// About a tenth of a second's.
static constexpr int64_t NotableWork = 500'000'000;

/// Whether a run that falls back counts toward the warning that all of them do.
static bool mayWarnOfFallback(const accel_request &Request) {
  constexpr int64_t LargeRun = 1'000'000;
  if (Request.work < LargeRun)
    return false;
  const RegionState &State = RegionState::of(*Request.region);
  return !State.HasRunKernels && State.WorkGivenUp < NotableWork;
}

/// Whether kernels on Home can use a surveyed loop's arrays where they are.
static bool canReach(Device &Home, const accel_request &Request) {
  auto Arrays = std::span(Request.arrays, Request.region->array_count)
                    .subspan(Request.inspection->survey->first_array);
  auto Lock = lockDevices();
  auto IsOwn = [&](const accel_array &Array) {
    return Home.owns(addressOf(Array.base));
  };
  // An array without a base is reached through a pointer in one of the others.
  return Home.reachesHost() ||
         (std::ranges::any_of(Arrays, IsOwn) &&
          std::ranges::all_of(Arrays, [&](const accel_array &Array) {
            return !Array.base || IsOwn(Array);
          }));
}

static bool namesArrayTwice(const accel_request &Request) {
  const std::span Arrays(Request.arrays, Request.region->array_count);
  return std::ranges::any_of(Arrays, [&](const accel_array &Each) {
    return std::ranges::count(Arrays, Each.base, &accel_array::base) > 1;
  });
}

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
  bool enter(const accel_request &Given, Selection Wanted,
             const std::optional<Choice> &Chosen) {
    if (Chosen)
      Plan = *Chosen;
    IsSmall = Chosen && isTooSmallToShare(Given);
    if (isProfiling())
      Before = threadCounts();
    if (isProfiling() || Plan.Record || Given.inspection)
      Start = now();
    if (Given.inspection)
      Inspected = std::make_unique<Inspection>(Given);
    const accel_request &Request = Inspected ? Inspected->request() : Given;

    if (Region.refusal)
      Reason = Region.refusal;
    else if (Request.if_clause_false)
      Reason = "the if clause is false";
    else if (Wanted.Kind == Target::Host)
      Reason = HostWasNamed;
    else if (Request.failed_test)
      fail(Request, Request.failed_test);
    else if (const char *Why = RegionState::of(Region).Called.refusal(Request))
      fail(Request, Why);
    else if (Inspected && !Chosen && Wanted.Kind == Target::Auto)
      inspectAndDispatch(Request, Wanted);
    else
      dispatch(Request, Wanted);
    if (StepsDown)
      return false;
    if (RanOn != Target::Host)
      RegionState::of(Region).HasRunKernels.store(true,
                                                  std::memory_order_relaxed);

    if (settings().Log)
      note(site(), format(*Reason ? "ran on %s: %s" : "ran on %s",
                          nameOf(RanOn), Reason));
    if (RanOn == Target::Host)
      Check.reset();
    else if (!Check)
      return true;
    if (Inspected)
      Inspected->prepareForOriginal();
    mirrorInPlace(Request);
    Original.emplace(Request, HostAccess::By::OriginalCode);
    return false;
  }

  /// For original code that runs beside kernels, and is no run of its own.
  void enterHostCode(const accel_request &Request) {
    IsRun = false;
    mirrorInPlace(Request);
    Original.emplace(Request, HostAccess::By::OriginalCode);
  }

  void leave() {
    finishAccess();
    if (Plan.Record && (Plan.Where == RanOn || HasFailed) && !Check)
      Plan.learn(now() - Start);
    if (isProfiling() && IsRun)
      recordRegion(site(), RanOn, Start, Before, Reason);
    if (Check)
      Check->compare(nameOf(RanOn));
  }

  void end() override {
    DeferSignals Deferred(!isPlain());
    close();
    Finally Cleanup([&] { dispose(); });
    orFatal(site(), [&] { leave(); });
  }

  /// The serial code leaves its results where the verifier looks for them.
  bool isSerial() const override { return IsSmall || Check; }

  /// Whether the caller is to try other kernels, and nothing has happened.
  bool stepsDown() const { return StepsDown; }

  void dispose() override {
    orFatal(site(), [&] { finishAccess(); });
    delete this;
  }

  /// Whether the rest of the run takes no lock and frees nothing.
  bool isPlain() const {
    return !Mirrored && !Explanation && !Inspected && !isObserved();
  }

private:
  void finishAccess() {
    if (Original)
      Original->finish();
    if (Mirrored)
      Mirrored->finish();
  }

  bool mayVerify() const {
    return settings().Verify && (!Inspected || Inspected->isComparable());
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
    if (settings().Strict && !(Region.flags & ACCEL_REGION_IS_OPTIONAL))
      fatal(site(), "the region has to run as the original code, which "
                    "ACCEL_STRICT forbids: " +
                        Cause);
    explain(std::move(Cause));
  }

  /// After a test on entry has failed.
  void fail(const accel_request &Request, std::string Cause) {
    // Should the next rung fail too, it has no boxes by which to stage CUDA's
    // memory. So there it gets only the case that it is likely to take.
    if (Region.flags & ACCEL_REGION_HAS_NEXT_RUNG &&
        (!TouchesCuda || namesArrayTwice(Request))) {
      StepsDown = true;
      return;
    }
    // It has cost the time of the kernels' side, and gained nothing.
    HasFailed = Plan.Where == Target::Cpu;
    if (Region.flags & (ACCEL_REGION_IS_IN_DOUBT | ACCEL_REGION_IS_OPTIONAL))
      return explain(std::move(Cause));
    giveUp(std::move(Cause));
    if (!mayWarnOfFallback(Request))
      return;
    const int64_t Lost = RegionState::of(Region).WorkGivenUp +=
        std::min(Request.work, NotableWork);
    if (Lost >= NotableWork)
      warn(site(), format("this region keeps running as the original code: %s",
                          Reason));
  }

  /// The model of a GPU needs the boxes.
  void inspectAndDispatch(const accel_request &Request, Selection Wanted) {
    if (!Inspected->failure().empty())
      return fail(Request, Inspected->failure());
    if (!usesCudaMemory(Request, RegionState::of(Region)))
      Inspected->findBoxes();
    Plan = choose(Request, RegionState::of(Region));
    dispatch(Request, Wanted);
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
    if (Inspected && !Inspected->failure().empty())
      return fail(Request, Inspected->failure());
    if (auto Overlap = findOverlap(Request))
      return fail(Request, *Overlap);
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
      if (Inspected)
        explain("an iteration takes a rare path");
      else
        giveUp(
            "a subscript is outside the size that its array is declared with");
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
    if (const char *Why = State.Called.gpuRefusal(Request);
        Why && Where == Target::Cuda)
      return Decline(Why);
    // Its results would stay on the device, where no `update` looks for them.
    if (Region.flags & ACCEL_REGION_IS_HOST_LOOP &&
        std::atomic_ref(accel_watch.mappings))
      return Decline("it is a loop for the host, and data is mapped");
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
      if (Inspected &&
          !(Inspected->isAssertedBeyondScan() && canReach(*Home, Request)) &&
          !Inspected->findBoxes())
        return Decline(
            "the device cannot reach all the memory that it may touch");
      if (Where == Target::Emu)
        mirrorInPlace(Request);
      if (mayVerify())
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
    // Without boxes, all mapped data would have to come back.
    if (Inspected && (AnyOnDevice || settings().Verify) && !TouchesCuda)
      Inspected->findBoxes();
    mirror(Request);
    if (!tryInSeparateMemory(Request, *Program, Wanted) &&
        !runOnCpu(Request, *Program, Mirrored.get()))
      return giveUp("out of memory for the kernels' buffers");
    RanOn = Target::Cpu;
  }

  /// So ACCEL_VERIFY puts the data directives to the test on a CPU too.
  bool tryInSeparateMemory(const accel_request &Request,
                           const accel_program &Program, Selection Wanted) {
    if (mayVerify() && !Mirrored && !emuDevice().Retired) {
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

/// The address of one of these is the state of a run that has no Visit.
static char Unvisited, UnvisitedSmall;

/// Whether the original code is to run, and nobody needs to hear of it.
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
    if (!Run->stepsDown())
      Run->open(State);
    return false;
  }
  Run->leave();
  return true;
}

[[gnu::noinline]] static void visitHostCode(const accel_request &Request,
                                            void **State) {
  const bool TouchesCuda = mayTouchCudaMemory(Request);
  if (Request.region->flags & ACCEL_REGION_ANNOUNCES && !TouchesCuda)
    return beginResidence(Request.region->site, State);
  OpenRun::sweep();
  DeferSignals Deferred;
  auto *Run = new Visit(*Request.region, TouchesCuda);
  Finally Cleanup([&] {
    if (!*State)
      Run->dispose();
  });
  Run->enterHostCode(Request);
  Run->open(State);
}

/// Each request in a row that is too small has twice as many skipped.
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
  orFatal(Request->region->site, [&] { visitHostCode(*Request, State); });
}

int accel_region_enter(const accel_request *Request, void **State) {
  const accel_region &Region = *Request->region;
  checkVersion(Region.site);
  *State = nullptr;
  return orFatal(Region.site, [&] {
    if (Region.flags & ACCEL_REGION_IS_HOST_CONTROL) {
      visitHostCode(*Request, State);
      return false;
    }
    // Other code may have written the host's copy of mapped data, as it may
    // before any host code, and a region would take the device's.
    if (Region.flags & ACCEL_REGION_IS_HOST_LOOP && AnyOnDevice) {
      if (settings().Log)
        note(Region.site, "ran on host: mapped data is on the device");
      *State = &Unvisited;
      return false;
    }
    Selection Wanted = settings().Device.load(std::memory_order_relaxed);
    std::optional<Choice> Chosen;
    if (Wanted.Kind == Target::Auto && !Region.refusal &&
        !Request->failed_test && !Request->if_clause_false &&
        !(Request->inspection &&
          needsBoxesToChoose(*Request, RegionState::of(Region))))
      Chosen = choose(*Request, RegionState::of(Region));
    // `choose` has looked for the driver.
    bool TouchesCuda = (CudaWasSeen || !Chosen) && mayTouchCudaMemory(*Request);
    const bool IsVisited = TouchesCuda || isObserved() ||
                           !goesToOriginal(*Request, Wanted, Chosen);
    if (Request->pace)
      setPace(*Request, !IsVisited);
    if (IsVisited)
      return visit(*Request, State, Wanted, Chosen, TouchesCuda);
    *State =
        Chosen && isTooSmallToShare(*Request) ? &UnvisitedSmall : &Unvisited;
    return false;
  });
}

int accel_region_declines(void **State) {
  if (!*State || *State == &Unvisited)
    return true;
  return *State != &UnvisitedSmall && !OpenRun::find(State)->isSerial();
}

void accel_region_leave(void **State) {
  if (*State == &Unvisited || *State == &UnvisitedSmall) {
    if (AnyOnDevice)
      orFatal(NoSite, forgetCopies);
    return;
  }
  if (OpenRun *Run = *State ? OpenRun::find(State) : nullptr)
    Run->end();
}
