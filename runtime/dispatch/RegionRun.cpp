// Decides where one run of a region happens, and recovers from faults.

#include "dispatch/RegionRun.h"

#include "device/Faults.h"
#include "device/Startup.h"
#include "dispatch/CpuRun.h"
#include "dispatch/Offload.h"
#include "dispatch/Run.h"
#include "region/CudaArrays.h"
#include "support/Diagnostics.h"
#include "support/Locks.h"
#include "support/Signals.h"

#include <fmt/format.h>

namespace accel::runtime {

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
  return std::ranges::any_of(Arrays, [&](const accel_array &Array) {
    return std::ranges::count(Arrays, Array.base, &accel_array::base) > 1;
  });
}

static thread_local struct {
  alignas(RegionRun) std::byte Room[sizeof(RegionRun)];
  bool IsTaken;
} Outermost;

bool RegionRun::needsHeap() { return Outermost.IsTaken; }

void *RegionRun::operator new(size_t Bytes) {
  DeferSignals Deferred(Outermost.IsTaken);
  return std::exchange(Outermost.IsTaken, true) ? ::operator new(Bytes)
                                                : Outermost.Room;
}

void RegionRun::operator delete(void *Memory) {
  DeferSignals Deferred(Memory != Outermost.Room);
  if (Memory == Outermost.Room)
    Outermost.IsTaken = false;
  else
    ::operator delete(Memory);
}

bool RegionRun::enter(const accel_request &Given, Selection Wanted,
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
    Reason = "ACCEL_DEVICE=host";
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
    note(site(), fmt::format("ran on {}{}{}", nameOf(RanOn),
                             *Reason ? ": " : "", Reason));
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

void RegionRun::enterHostCode(const accel_request &Request) {
  IsRun = false;
  mirrorInPlace(Request);
  Original.emplace(Request, HostAccess::By::OriginalCode);
}

void RegionRun::leave() {
  finishAccess();
  if (Plan.Record && (Plan.Where == RanOn || HasFailed) && !Check)
    Plan.learn(now() - Start);
  if (isProfiling() && IsRun)
    recordRegion(site(), RanOn, Start, Before, Reason);
  if (Check)
    Check->compare(nameOf(RanOn));
}

void RegionRun::end() {
  DeferSignals Deferred(!isPlain());
  close();
  Finally Cleanup([&] { dispose(); });
  orFatal(site(), [&] { leave(); });
}

void RegionRun::dispose() {
  orFatal(site(), [&] { finishAccess(); });
  delete this;
}

bool RegionRun::isPlain() const {
  return static_cast<const void *>(this) == Outermost.Room && !Mirrored &&
         !Explanation && !Inspected && !isObserved();
}

void RegionRun::finishAccess() {
  if (Original)
    Original->finish();
  if (Mirrored)
    Mirrored->finish();
}

bool RegionRun::mayVerify() const {
  return settings().Verify && !RegionState::of(Region).Called.unchecked() &&
         (!Inspected || Inspected->isComparable());
}

void RegionRun::mirror(const accel_request &Request) {
  if (TouchesCuda && !Mirrored)
    Mirrored = std::make_unique<MirroredArrays>(Request);
}

void RegionRun::mirrorInPlace(const accel_request &Request) {
  mirror(Request);
  if (Mirrored)
    Mirrored->requireInPlace(Request, Reason);
}

void RegionRun::explain(std::string Text) {
  Explanation = std::make_unique<std::string>(std::move(Text));
  Reason = Explanation->c_str();
}

void RegionRun::giveUp(std::string Cause) {
  if (settings().Strict && !(Region.flags & ACCEL_REGION_IS_OPTIONAL))
    fatal(site(), "the region has to run as the original code, which "
                  "ACCEL_STRICT forbids: " +
                      Cause);
  explain(std::move(Cause));
}

void RegionRun::fail(const accel_request &Request, std::string Cause) {
  // If the next rung fails too, it has no boxes by which to mirror CUDA's
  // memory. So a run on such memory steps down only in the case that the next
  // rung is likely to accept: two arrays with the same base.
  if (Region.flags & ACCEL_REGION_HAS_NEXT_RUNG &&
      (!TouchesCuda || namesArrayTwice(Request))) {
    StepsDown = true;
    return;
  }
  // The time of this run counts against the CPU kernels, which were chosen.
  HasFailed = Plan.Where == Target::Cpu;
  if (Region.flags & (ACCEL_REGION_IS_IN_DOUBT | ACCEL_REGION_IS_OPTIONAL))
    return explain(std::move(Cause));
  giveUp(std::move(Cause));
  if (!mayWarnOfFallback(Request))
    return;
  const int64_t Lost = RegionState::of(Region).WorkGivenUp +=
      std::min(Request.work, NotableWork);
  if (Lost >= NotableWork)
    warn(site(),
         fmt::format("this region keeps running as the original code: {}",
                     Reason));
}

void RegionRun::inspectAndDispatch(const accel_request &Request,
                                   Selection Wanted) {
  if (!Inspected->failure().empty())
    return fail(Request, Inspected->failure());
  if (!usesCudaMemory(Request, RegionState::of(Region)))
    Inspected->findBoxes();
  Plan = choose(Request, RegionState::of(Region));
  dispatch(Request, Wanted);
}

void RegionRun::dispatch(const accel_request &Request, Selection Wanted) {
  Target Where = Wanted.Kind;
  if (Where == Target::Auto) {
    // Under ACCEL_VERIFY, run the kernels even where the original code is
    // faster.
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
  if (Where == Target::Cpu && !RegionState::of(Region).CpuProgram) {
    if (programFor(Region, ACCEL_PROGRAM_CPU, 0))
      return giveUp("its kernels need a newer processor");
    refuseTarget(Where);
  }
  if (Region.flags & ACCEL_REGION_USES_FLOATS)
    Mode = currentFloatMode();
  // Inactive SIMD lanes could raise a trap, and the math library assumes
  // rounding to nearest.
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
      giveUp("a subscript is outside the size that its array is declared with");
  }
}

void RegionRun::refuseTarget(Target Where) const {
  fatal(site(), fmt::format("the region has no kernels for {}; compile it with "
                            "that in --accel-targets",
                            nameOf(Where)));
}

void RegionRun::survive(const DeviceError &Error, Selection Wanted,
                        Device *Home) {
  tolerateFault(site(), Wanted, Error);
  if (Home && Error.Affects == DeviceError::Scope::Process)
    Home->Retired = true;
  explain(Error.what());
}

bool RegionRun::tryDevice(const accel_request &Request, Selection Wanted,
                          Target Where) {
  RegionState &State = RegionState::of(Region);
  auto Kind = Where == Target::Emu ? ACCEL_PROGRAM_EMU : ACCEL_PROGRAM_CUDA;
  auto Decline = [&](const char *Why) {
    Reason = Why;
    return false;
  };
  if (!programFor(Region, Kind, 0)) {
    if (!Region.gpu_refusal && !Wanted.Recovers)
      refuseTarget(Where);
    return Decline(Region.gpu_refusal ? Region.gpu_refusal : "no GPU kernels");
  }
  if (const char *Why = Where == Target::Cuda ? State.Called.gpuRefusal(Request)
                                              : State.Called.unchecked())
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
    const accel_program &Program = *programFor(Region, Kind, Home->level(),
                                               Home->speed().hasFastDoubles());
    if (Where == Target::Cuda)
      State.moduleFor(*Home, Program);
    // A run that is timed has the device to itself, and ends with its kernels.
    auto Drain = [&] {
      auto Lock = lockDevices();
      Home->synchronize();
    };
    if (Plan.Record) {
      Drain();
      Start = now();
    }
    if (!offload(Request, Program, *Home, Check.get()))
      return Decline("an array's box reaches unreadable memory");
    if (Plan.Record)
      orFatal(site(), Drain);
    RanOn = Where;
    return true;
  } catch (const DeviceError &Error) {
    survive(Error, Wanted, Home);
    if (Error.Affects != DeviceError::Scope::Run)
      State.Failed = true;
    return false;
  }
}

void RegionRun::tryCpu(const accel_request &Request, Selection Wanted) {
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

bool RegionRun::tryInSeparateMemory(const accel_request &Request,
                                    const accel_program &Program,
                                    Selection Wanted) {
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

} // namespace accel::runtime
