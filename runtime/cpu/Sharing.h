// Learns whether the short runs of a region finish sooner on one thread.
//
// Handing tasks to a worker moves a dozen cache lines between cores, and then
// the data. That takes from under one to several microseconds, by how far apart
// the cores are, so no fixed threshold suits every machine. The tasks are the
// same either way, and so are the results.

#ifndef ACCEL_RUNTIME_CPU_SHARING_H
#define ACCEL_RUNTIME_CPU_SHARING_H

#include <atomic>
#include <cstdint>

namespace accel::runtime {

/// Threads use it without a lock; a lost update only loses a sample.
class Sharing {
public:
  /// A run that takes longer on one thread always gains from more.
  static constexpr int64_t LongRun = 100'000;

  /// Whether the next run should start on the calling thread alone.
  bool startsAlone() const;
  /// Takes note of a run that started as startsAlone() had said.
  void learn(bool WasAlone, int64_t Nanoseconds, unsigned Threads);

private:
  /// Recent times in nanoseconds; 0 until measured.
  std::atomic<float> Shared = 0, Alone = 0;
  std::atomic<bool> PrefersAlone = false, IsTrial = false;
  /// Of the current trial, or since the last.
  std::atomic<float> Elapsed = 0;
  std::atomic<unsigned> Runs = 0;
  /// How long to wait for the next trial.
  std::atomic<float> Interval = 0;
};

} // namespace accel::runtime

#endif
