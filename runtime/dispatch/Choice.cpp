// Where ACCEL_DEVICE=auto runs a region.
//
// Between the original code and the CPU kernels, measured times decide. The GPU
// has to beat the better of the two in a model, which its own times correct.
//
// That would make the output depend on the clock if the versions' bits
// differed. Between such versions, the choice is a function of the request and
// of what the program has mapped, so the same call always gives the same bits.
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

/// Below this, a kernel cannot earn back the tests and the launch.
static constexpr int64_t LeastWork = 3000;
static constexpr float OriginalRateGuess = 0.15F;
/// Of one worker, with SIMD.
static constexpr float CpuRateGuess = 0.05F;
/// The faster side runs this many times as long as a trial of the slower.
static constexpr float TrialInterval = 64;
/// A first trial of the original code comes sooner, if runs are this short.
static constexpr float ShortRun = 2e6F, FirstTrialInterval = 8;
/// Original code this brief is timed only after a trial, as the clock would
/// show.
static constexpr float BriefRun = 2e4F;

// A data-centre GPU, at a fraction of its peak.
static constexpr float GpuRate = 1.0F / 5000;
static constexpr float GpuStepTime = 2;
static constexpr float GpuByteTime = 1.0F / 1500;
static constexpr float LinkByteTime = 1.0F / 12;
static constexpr float LaunchTime = 4e3F, GpuEntryTime = 1e4F;
static constexpr float CudaStartTime = 4e8F;
/// Data that a directive keeps on the device is taken to serve this many runs.
static constexpr float RunsPerMapping = 16;

/// A data directive says that the user expects a long computation on a GPU. So
/// without the clock, one is taken to cover this many runs, to repay CUDA's
/// start.
static constexpr float RunsPerStart = 4000;

static constexpr auto Relaxed = std::memory_order_relaxed;

/// Disturbances only ever add time, so a short sample is believed at once.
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
  /// Whether the host would wait for the run, so that its time can be seen.
  bool Waits = false;
  /// Whether a directive has mapped one of the arrays, wherever that is now.
  bool IsMapped = false;
};

} // namespace

/// A short trial is several runs, as its first finds the workers asleep and the
/// data in another core's cache.
static bool isTimeForTrial(History &Past, float Slower) {
  int Runs = Slower < ShortRun ? 4 : 1, Left = Past.TrialsLeft.load(Relaxed);
  if (Past.SinceTrial.load(Relaxed) > TrialInterval * float(Runs) * Slower)
    Left = Runs;
  if (Left)
    Past.TrialsLeft.store(Left - 1, Relaxed);
  return Left;
}

bool isTooSmallToShare(const accel_request &Request) {
  return Request.work < LeastWork;
}

static float guessOnCpu(const accel_request &Request) {
  return float(Request.work) * CpuRateGuess / float(workerCount());
}

/// Without the bytes that it moves or reads.
static float guessOnGpu(const accel_request &Request) {
  return GpuEntryTime + LaunchTime * float(Request.launches) +
         std::max(GpuRate * float(Request.work),
                  GpuStepTime * float(Request.span));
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
    float Interval = Cpu < ShortRun ? FirstTrialInterval : TrialInterval;
    if (Spent > Interval * std::max(Guess, 2 * Cpu))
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

static Traffic trafficOf(const accel_request &Request) {
  Traffic Bytes;
  auto Lock = lockDevices();
  for (const Footprint &Array : footprintsOf(Request)) {
    if (Array.is(ACCEL_ARRAY_HOST_ONLY))
      continue;
    Bytes.Touched += float(Array.Touched.size());
    if (const Mapping *Mapped = mappingOf(Array.Touched)) {
      Bytes.IsMapped = true;
      Range Read = Array.LiveIn.hull();
      Bytes.ForHost += float(Mapped->newerOnDevice(Read).size());
      Bytes.ForGpuOnce += float(Mapped->bytesToSend(Read) +
                                Mapped->bytesToSend(Array.Written.hull()));
      continue;
    }
    if (mayReside(Array)) {
      Bytes.IsMapped = true;
      Bytes.ForGpuOnce += float(Array.LiveIn.size() + Array.Written.size());
      continue;
    }
    size_t Back = Array.is(ACCEL_ARRAY_LIVE_OUT) ? Array.Written.size() : 0;
    Bytes.ForGpuEachRun +=
        float(Array.LiveIn.size() + (Array.WritesAll ? 1 : 2) * Back);
    Bytes.Waits |= Back != 0;
  }
  return Bytes;
}

/// Starts CUDA once the time that it would have saved matches half of what it
/// takes, and waits for it only if this one run pays for that.
static bool isWorthWaitingForCuda(float Saving) {
  static std::atomic<float> Missed = 0;
  if (cudaStatus() == CudaStatus::Finished || Saving > CudaStartTime)
    return true;
  Missed += Saving;
  if (Missed > CudaStartTime / 2)
    startCudaInBackground();
  return false;
}

/// For a region whose bits on a GPU differ from those of OnHost.
static Choice chooseWithoutClock(const accel_request &Request, Choice OnHost) {
  float Host = OnHost.Where == Target::Cpu
                   ? guessOnCpu(Request)
                   : float(Request.work) * OriginalRateGuess;
  float Saving = Host - guessOnGpu(Request);
  if (Saving * RunsPerStart <= CudaStartTime)
    return OnHost;
  Traffic Bytes = trafficOf(Request);
  Saving -= GpuByteTime * Bytes.Touched + LinkByteTime * Bytes.ForGpuEachRun;
  if (Saving * (Bytes.IsMapped ? RunsPerStart : 1) <= CudaStartTime)
    return OnHost;
  return {Target::Cuda, "estimated to be faster"};
}

bool needsBoxesToChoose(const accel_request &Request,
                        const RegionState &State) {
  return AnyOnDevice ||
         (State.HasCudaProgram && cudaStatus() != CudaStatus::Unusable &&
          guessOnGpu(Request) < float(Request.work) * OriginalRateGuess);
}

Choice choose(const accel_request &Request, RegionState &State) {
  bool MayUseGpu = State.HasCudaProgram && cudaStatus() != CudaStatus::Unusable;
  if (usesCudaMemory(Request, State) && MayUseGpu)
    return {Target::Cuda, "its arrays are in CUDA's memory"};

  History &Past =
      State.Histories[std::bit_width(uint64_t(Request.work) >> 1) / 2];
  auto [OnHost, HostTime] = bestOnHost(Request, State, Past);
  if (!MayUseGpu || State.Failed || !knowsBoxes(Request))
    return OnHost;
  if (!State.MayTimeGpu ||
      (!State.MayTimeOriginal && OnHost.Where == Target::Host))
    return chooseWithoutClock(Request, OnHost);
  float Gpu = guessOnGpu(Request);
  if (HostTime < Gpu && !AnyOnDevice)
    return OnHost;

  Traffic Bytes = trafficOf(Request);
  Gpu +=
      GpuByteTime * Bytes.Touched +
      LinkByteTime * (Bytes.ForGpuEachRun + Bytes.ForGpuOnce / RunsPerMapping);
  float Factor = Past.GpuFactor.load(Relaxed);
  float Saving =
      HostTime + LinkByteTime * Bytes.ForHost - Gpu * (Factor ? Factor : 1);
  if (Saving <= 0)
    return OnHost;
  if (!isWorthWaitingForCuda(Saving)) {
    OnHost.Reason = "a GPU would be faster, but CUDA has not started";
    return OnHost;
  }
  // A region's first run on the GPU also compiles its PTX.
  bool IsTypical = State.RanOnGpu.exchange(true) && Bytes.Waits &&
                   !Bytes.ForGpuOnce && !AnyOnDevice;
  return {Target::Cuda,
          Bytes.ForHost ? "its data is on the GPU" : "estimated to be faster",
          IsTypical ? &Past : nullptr, Gpu};
}

} // namespace accel::runtime
