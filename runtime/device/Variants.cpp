// Finds the fastest of a kernel's variants.
//
// The mapper's choice runs for a while, and is then timed. So is each rival in
// turn, on a launch that was due anyway. The host never waits for a time: until
// the device has got that far, the leader runs.

#include "device/Variants.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace accel::runtime {

/// A kernel that is launched less often would not earn back a slow trial.
static constexpr float FirstPause = 16;
/// After a trial, the leader runs for this many times as long as was lost.
static constexpr float TrialInterval = 16;
/// Noise only ever adds time, so the shortest of a few samples counts.
static constexpr unsigned SamplesEach = 2;
/// The shares of the leader's time below which a rival takes over, and above
/// which it gets no second sample.
static constexpr float WinningShare = 0.9F, HopelessShare = 2;
/// In nanoseconds. A briefer kernel takes as long as its launch does.
static constexpr float BriefKernel = 1e4F;
static constexpr size_t MostContests = 256;

int64_t VariantTuner::Contest::next() const {
  return Left >> Leader & 1 ? Leader : std::countr_zero(Left);
}

void VariantTuner::Contest::record(float Time) {
  const int64_t Timed = next();
  if (Best == 0 || Time < Best * (Timed == Leader ? 1 : WinningShare)) {
    Leader = Timed;
    Best = Time;
  }
  if (Best < BriefKernel) {
    Left = 0;
    return;
  }
  const bool IsLosing = Timed != Leader;
  if (IsLosing)
    Pause = TrialInterval * (Time / Best - 1);
  if (++Samples == SamplesEach || (IsLosing && Time > HopelessShare * Best)) {
    Left &= ~(uint64_t{1} << Timed);
    Samples = 0;
  }
}

/// Null if there is no room. Sizes that keep changing, as along a triangle,
/// make room by dropping the contests that have measured nothing.
VariantTuner::Contest *VariantTuner::find(const Variants &Among) {
  if (auto Known = Contests.find(Among); Known != Contests.end())
    return &Known->second;
  if (Contests.size() == MostContests)
    std::erase_if(Contests, [&](const auto &Entry) {
      return Entry.second.Best == 0 && &Entry.second != Stopped;
    });
  if (Contests.size() == MostContests)
    return nullptr;
  return &(Contests[Among] = {.Leader = Among.Usual,
                              .Left = uint64_t(Among.Rivals),
                              .Pause = FirstPause});
}

int64_t VariantTuner::begin(const Variants &Among) {
  // A signal handler may have jumped out before `end`.
  Started = nullptr;
  if (Stopped)
    if (const std::optional<float> Time = Watch.read())
      std::exchange(Stopped, nullptr)->record(*Time);
  const bool HasRivals = Among.Rivals >> Among.Usual & 1 &&
                         !std::has_single_bit(uint64_t(Among.Rivals));
  Contest *Own = HasRivals ? find(Among) : nullptr;
  if (!Own)
    return Among.Usual;
  if (!Own->Left || Own->Pause-- > 0 || Stopped)
    return Own->Leader;
  Watch.start();
  Started = Own;
  return Own->next();
}

void VariantTuner::end() {
  if (!Started)
    return;
  Watch.stop();
  Stopped = std::exchange(Started, nullptr);
}

} // namespace accel::runtime
