// Tries the other way of running now and then, and keeps the faster.

#include "cpu/Sharing.h"

#include <algorithm>

namespace accel::runtime {

/// A trial must outlast the waking of the workers, and the moving of the data
/// from one cache to another.
static constexpr float TrialTime = 2e5F;
static constexpr unsigned TrialRuns = 8;
/// The time between trials, over that of a trial.
static constexpr float TrialInterval = 64;

static constexpr auto Relaxed = std::memory_order_relaxed;

bool Sharing::startsAlone() const {
  return PrefersAlone.load(Relaxed) != IsTrial.load(Relaxed);
}

void Sharing::learn(bool WasAlone, int64_t Nanoseconds, unsigned Threads) {
  // One interruption moves the estimate little, and a cold start is forgotten.
  const auto Sample = float(Nanoseconds);
  std::atomic<float> &Estimate = WasAlone ? Alone : Shared;
  const float Old = Estimate.load(Relaxed);
  Estimate.store(Old == 0 || Sample < Old / 2
                     ? Sample
                     : Old + (std::min(Sample, 2 * Old) - Old) / 4,
                 Relaxed);

  const float Spent = Elapsed.load(Relaxed) + Sample;
  const unsigned Count = Runs.load(Relaxed) + 1;
  const bool WasTrial = IsTrial.load(Relaxed);
  const bool Switches =
      WasTrial
          ? Spent > TrialTime && Count >= TrialRuns
          : Spent > Interval.load(Relaxed) && Count > 1 &&
                (WasAlone || Estimate.load(Relaxed) * float(Threads) < LongRun);
  Elapsed.store(Switches ? 0 : Spent, Relaxed);
  Runs.store(Switches ? 0 : Count, Relaxed);
  if (!Switches)
    return;
  IsTrial.store(!WasTrial, Relaxed);
  if (WasTrial) {
    PrefersAlone.store(Alone.load(Relaxed) < Shared.load(Relaxed), Relaxed);
    Interval.store(TrialInterval * Spent, Relaxed);
  } else {
    (WasAlone ? Shared : Alone).store(0, Relaxed);
  }
}

} // namespace accel::runtime
