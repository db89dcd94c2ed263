// The policy of ACCEL_DEVICE=auto.
//
// Measured times decide between the original code and the CPU kernels. A GPU is
// chosen if a cost model says that it beats the better of the two; its measured
// times then correct the model.
//
// If two versions may round differently, timing them would make the output
// depend on the clock. So between such versions the choice is a function of the
// request and of what the program has mapped, and the same call always gives
// the same bits.
//
// Times are in nanoseconds, and work is in scalar instructions.

#include "dispatch/Choice.h"

#include "coherence/MappingTable.h"
#include "coherence/Residence.h"
#include "cpu/OpenMpThreads.h"
#include "device/Startup.h"
#include "region/CudaArrays.h"
#include "region/Footprint.h"
#include "support/Locks.h"

#include <algorithm>
#include <bit>

namespace accel::runtime {

static constexpr float OriginalRateGuess = 0.15F;
/// Nanoseconds per unit of work on one worker, with SIMD.
static constexpr float CpuRateGuess = 0.05F;
/// Between trials of the slower version, the faster one runs for this many
/// times as long as a trial takes.
static constexpr float TrialInterval = 64;
/// A first trial of the original code comes sooner if runs are this short, or
/// if the kernels are little faster than that code is guessed to be.
static constexpr float ShortRun = 2e6F, FirstTrialInterval = 8;
/// A shorter run of the original code is timed only right after a trial,
/// because reading the clock would slow it noticeably.
static constexpr float BriefRun = 2e4F;

// The model of a GPU: these shares of its peak rates.
static constexpr float OperationShare = 0.15F, ByteShare = 0.45F;
static constexpr float GpuStepTime = 2;
static constexpr float LinkByteTime = 1.0F / 12;
static constexpr float LaunchTime = 4e3F, GpuEntryTime = 1e4F;
static constexpr float CudaStartTime = 4e8F;
/// What the driver takes to compile PTX: in all, and for each of its bytes.
static constexpr float CompileTime = 2e7F, CompileByteTime = 1e3F;
/// The share of a run's time on the host that it may spend waiting for CUDA.
static constexpr float WaitShare = 0.15F;
/// Data that a directive keeps on the device is taken to serve this many runs.
static constexpr float RunsPerMapping = 16;

/// A data directive suggests a long computation on a GPU. So where timing is
/// not allowed, it is assumed to cover this many runs, over which CUDA's
/// start-up is amortised.
static constexpr float RunsPerStart = 4000;

static constexpr auto Relaxed = std::memory_order_relaxed;

/// Updates a running estimate. Noise only ever adds time, so a shorter sample
/// replaces the estimate, and a longer one moves it only part of the way.
static void blend(std::atomic<float> &Average, float Sample) {
  float Old = Average.load(Relaxed);
  if (Old != 0 && Sample > Old)
    Sample = Old + (std::min(Sample, 2 * Old) - Old) / 4;
  Average.store(Sample, Relaxed);
}

void Choice::learn(int64_t Nanoseconds) const {
  auto Time = float(std::max<int64_t>(Nanoseconds, 1));
  if (Where == Target::Cuda)
    return blend(Record->GpuFactor, Time / Scale);
  blend(Where == Target::Cpu ? Record->CpuRate : Record->OriginalRate,
        Time / Scale);
  Record->SinceTrial.store(
      IsTrial ? 0 : Record->SinceTrial.load(Relaxed) + Time, Relaxed);
}

namespace {

struct Estimate {
  Choice What;
  float Time = 0;
};

/// Bytes that each side would have to move or read.
struct Traffic {
  float ForHost = 0;
  float ForGpuOnce = 0;
  float ForGpuEachRun = 0;
  float Touched = 0;
  /// Whether a directive has mapped one of the arrays, wherever that is now.
  bool IsMapped = false;
};

} // namespace

/// Whether this run is a trial of the slower version. A trial of short runs is
/// several of them, since the first finds the workers asleep and the data in
/// another core's cache.
static bool isTimeForTrial(History &Past, float Slower) {
  int Runs = Slower < ShortRun ? 4 : 1, Left = Past.TrialsLeft.load(Relaxed);
  if (Past.SinceTrial.load(Relaxed) > TrialInterval * float(Runs) * Slower)
    Left = Runs;
  if (Left)
    Past.TrialsLeft.store(Left - 1, Relaxed);
  return Left;
}

bool isTooSmallToShare(const accel_request &Request) {
  return Request.work < ACCEL_LEAST_WORK;
}

static float guessOnCpu(const accel_request &Request) {
  return float(Request.work) * CpuRateGuess / float(workerCount());
}

/// The estimated time on a GPU, leaving out transfers and memory traffic.
static float guessOnGpu(const accel_request &Request, const Speed &Card = {}) {
  const std::span Arrays(Request.region->arrays, Request.region->array_count);
  const bool HasDoubles =
      std::ranges::any_of(Arrays, [](const accel_array_info &Array) {
        return Array.number_kind == ACCEL_NUMBER_FLOAT &&
               Array.number_bytes == sizeof(double);
      });
  // Half the work is taken to be addresses and loads.
  const float Cost = HasDoubles ? std::max(Card.DoubleCost / 2, 1.0F) : 1;
  return GpuEntryTime + LaunchTime * float(Request.launches) +
         std::max(Cost * float(Request.work) /
                      (OperationShare * Card.Operations),
                  GpuStepTime * float(Request.gpu_span));
}

static float memoryTime(const Traffic &Bytes, const Speed &Card = {}) {
  return Bytes.Touched / (ByteShare * Card.Bytes);
}

static Estimate bestOnHost(const accel_request &Request, RegionState &State,
                           History &Past) {
  auto Work = float(Request.work);
  float Original = Work * Past.OriginalRate.load(Relaxed);
  float Cpu = Work * Past.CpuRate.load(Relaxed);
  float Guess = Work * OriginalRateGuess;
  auto Run = [&](Target Where, const char *Reason, float Time,
                 bool IsTrial = false) {
    return Estimate{{Where, Reason, &Past, Work, IsTrial}, Time};
  };
  if (isTooSmallToShare(Request))
    return {{Target::Host, "too little work"}, Guess};
  if (!State.CpuProgram)
    return Run(Target::Host, "no CPU kernels", Original ? Original : Guess);
  if (Request.work / 2 < Request.span)
    return {{Target::Host, "no parallelism to use"}, Guess};
  if (!Cpu || !State.MayTimeOriginal)
    return Run(Target::Cpu, "enough parallel work",
               Cpu ? Cpu : guessOnCpu(Request));

  float Spent = Past.SinceTrial.load(Relaxed);
  if (!Original) {
    const float Gain = Cpu < ShortRun ? 1 : std::max(Guess / Cpu, 1.0F);
    if (Spent > std::min(FirstTrialInterval * Gain, TrialInterval) *
                    std::max(Guess, 2 * Cpu))
      return Run(Target::Host, "a trial, to compare times", Cpu, true);
    return Run(Target::Cpu, "enough parallel work", Cpu);
  }
  bool IsTrial = isTimeForTrial(Past, std::max(Original, Cpu));
  if (!IsTrial && Original < std::min(Cpu, BriefRun) && Spent > 2 * Original) {
    Past.SinceTrial.store(Spent + Original, Relaxed);
    return {{Target::Host, "measured to be faster"}, Original};
  }
  return Run((Cpu <= Original) != IsTrial ? Target::Cpu : Target::Host,
             IsTrial ? "a trial, to compare times" : "measured to be faster",
             std::min(Original, Cpu), IsTrial);
}

/// Where no pragma has asked for it, which arrays are resident depends on what
/// the clock has chosen so far. So that counts only if \p MayUseClock.
static Traffic trafficOf(const accel_request &Request, bool MayUseClock) {
  Traffic Bytes;
  auto Lock = lockDevices();
  for (const Footprint &Array : footprintsOf(Request)) {
    if (Array.is(ACCEL_ARRAY_HOST_ONLY))
      continue;
    Bytes.Touched += float(Array.Touched.size());
    const bool Counts = MayUseClock || !isResidenceImplicit();
    if (const Mapping *Mapped = mappingOf(Array.Touched);
        Mapped && (Counts || !isResident(Mapped->span()))) {
      Bytes.IsMapped = true;
      Range Read = Array.LiveIn.hull();
      Bytes.ForHost += float(Mapped->newerOnDevice(Read).size());
      Bytes.ForGpuOnce += float(Mapped->bytesToSend(Read) +
                                Mapped->bytesToSend(Array.Written.hull()));
      continue;
    }
    if (Counts && mayReside(Array)) {
      Bytes.IsMapped = true;
      Bytes.ForGpuOnce += float(Array.LiveIn.size() + Array.Written.size());
      continue;
    }
    size_t Back = Array.is(ACCEL_ARRAY_LIVE_OUT) ? Array.Written.size() : 0;
    Bytes.ForGpuEachRun +=
        float(Array.LiveIn.size() + (Array.WritesAll ? 1 : 2) * Back);
  }
  return Bytes;
}

/// Starts CUDA in the background once the savings missed so far reach half of
/// its start-up time. Only a long run waits for it, and only for a while.
static bool isCudaReady(float Saving, float HostTime) {
  static std::atomic<float> Missed = 0;
  if (cudaStatus() == CudaStatus::Finished)
    return true;
  Missed += Saving;
  if (Missed > CudaStartTime / 2)
    startCudaInBackground();
  return WaitShare * HostTime > CudaStartTime &&
         awaitCuda(int64_t(WaitShare * HostTime));
}

static float compileTime(const RegionState &State) {
  return CompileTime + CompileByteTime * State.PtxBytes;
}

/// Whether the savings that a region has missed would have paid for compiling
/// its PTX.
static bool isWorthCompiling(RegionState &State, float Saving) {
  return State.RanOnGpu || (State.MissedOnGpu += Saving) > compileTime(State);
}

/// Chooses by the model alone, for a region whose results on a GPU may differ
/// from those of OnHost.
static Choice chooseWithoutClock(const accel_request &Request,
                                 const RegionState &State, Choice OnHost) {
  const float Setup = CudaStartTime + compileTime(State);
  float Host = OnHost.Where == Target::Cpu
                   ? guessOnCpu(Request)
                   : float(Request.work) * OriginalRateGuess;
  float Saving = Host - guessOnGpu(Request);
  if (Saving * RunsPerStart <= Setup)
    return OnHost;
  Traffic Bytes = trafficOf(Request, /*MayUseClock=*/false);
  Saving -= memoryTime(Bytes) + LinkByteTime * Bytes.ForGpuEachRun;
  if (Saving * (Bytes.IsMapped ? RunsPerStart : 1) <= Setup)
    return OnHost;
  return {Target::Cuda, "estimated to be faster"};
}

bool needsBoxesToChoose(const accel_request &Request, RegionState &State) {
  if (AnyOnDevice)
    return true;
  if (!State.HasCudaProgram || cudaStatus() == CudaStatus::Unusable ||
      guessOnGpu(Request) >= float(Request.work) * OriginalRateGuess)
    return false;
  std::atomic<int> &Left = State.historyOf(Request).BlindRunsLeft;
  const int Runs = Left.load(Relaxed);
  Left.store(std::max(Runs - 1, 0), Relaxed);
  return Runs == 0;
}

/// A scan can take half as long as its loop. So while the host is chosen, ever
/// fewer runs make one. Returns how many runs this one stands for.
static int backOffScans(History &Past) {
  constexpr int MostBlindRuns = 63;
  const int Before = Past.BlindRuns.load(Relaxed);
  Past.BlindRunsLeft = Past.BlindRuns = std::min(2 * Before + 1, MostBlindRuns);
  return Before + 1;
}

Choice choose(const accel_request &Request, RegionState &State) {
  bool MayUseGpu = State.HasCudaProgram && cudaStatus() != CudaStatus::Unusable;
  if (usesCudaMemory(Request, State) && MayUseGpu)
    return {Target::Cuda, "its arrays are in CUDA's memory"};

  History &Past = State.historyOf(Request);
  auto [OnHost, HostTime] = bestOnHost(Request, State, Past);
  if (!MayUseGpu || State.Failed || !knowsBoxes(Request))
    return OnHost;
  if (!State.MayTimeGpu ||
      (!State.MayTimeOriginal && OnHost.Where == Target::Host))
    return chooseWithoutClock(Request, State, OnHost);
  const float Weight =
      Request.inspection && !AnyOnDevice ? float(backOffScans(Past)) : 1;
  const Speed Card = speedOfGpu();
  float Gpu = guessOnGpu(Request, Card);
  if (HostTime < Gpu && !AnyOnDevice)
    return OnHost;

  const Traffic Bytes = trafficOf(Request, /*MayUseClock=*/true);
  Gpu += memoryTime(Bytes, Card) + LinkByteTime * Bytes.ForGpuEachRun;
  // The first runs also map and allocate, so one sample is believed only if
  // another would cost too much.
  constexpr unsigned FirstSamples = 3;
  float Factor = Past.GpuFactor.load(Relaxed);
  if (Past.GpuRuns < FirstSamples && Gpu * Factor < CudaStartTime / 4)
    Factor = 0;
  // Moving resident data to either side pays off over the runs that follow.
  const float Saving =
      HostTime - Gpu * (Factor ? Factor : 1) +
      LinkByteTime * (Bytes.ForHost - Bytes.ForGpuOnce) / RunsPerMapping;
  if (Saving <= 0)
    return OnHost;
  const bool Compiles =
      isWorthCompiling(State, Weight * Saving + LinkByteTime * Bytes.ForHost);
  const bool IsReady = isCudaReady(Weight * Saving, HostTime);
  if (cudaStatus() != CudaStatus::Untried)
    Past.BlindRunsLeft = Past.BlindRuns = 0;
  if (!IsReady || !Compiles) {
    OnHost.Reason =
        cudaStatus() == CudaStatus::Finished
            ? "a GPU would be faster, but not by the time to compile"
            : "a GPU would be faster, but CUDA has not started";
    return OnHost;
  }
  // Timing a run means waiting for it, so ever fewer are timed. A region's
  // first is no fair sample, since it loads the kernels, and nor is one that
  // mostly fills the device. If all do that, those count.
  const float Filling = LinkByteTime * Bytes.ForGpuOnce;
  const bool IsFair = State.RanOnGpu.exchange(true) &&
                      (Filling < Gpu || ++Past.GpuFills > FirstSamples);
  const unsigned Runs = IsFair ? ++Past.GpuRuns : 0;
  const bool IsTimed = Runs == FirstSamples || std::has_single_bit(Runs);
  return {Target::Cuda,
          Bytes.ForHost ? "its data is on the GPU" : "estimated to be faster",
          IsTimed ? &Past : nullptr, Gpu};
}

} // namespace accel::runtime
