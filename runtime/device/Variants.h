// Finds the fastest of a kernel's variants, by timing them during its first
// launches. All variants give the same bits, so the clock changes no result.

#ifndef ACCEL_RUNTIME_DEVICE_VARIANTS_H
#define ACCEL_RUNTIME_DEVICE_VARIANTS_H

#include <cstdint>
#include <map>
#include <optional>

namespace accel::runtime {

/// One kernel at one size. The first four are those of accel_begin_variant.
struct Variants {
  int64_t Choice = 0;
  int64_t Shape = 0;
  int64_t Usual = 0;
  int64_t Rivals = 0;
  /// Of the whole run.
  int64_t Work = 0;

  auto operator<=>(const Variants &) const = default;
};

/// Times a stretch of a device's queue.
class Stopwatch {
public:
  virtual ~Stopwatch() = default;
  virtual void start() = 0;
  virtual void stop() = 0;
  /// Nanoseconds, once the device has come to the stop. It never waits.
  virtual std::optional<float> read() = 0;
};

class VariantTuner {
public:
  explicit VariantTuner(Stopwatch &Watch) : Watch(Watch) {}

  /// The variant to launch before `end`.
  int64_t begin(const Variants &Among);
  void end();

private:
  struct Contest {
    int64_t Leader = 0;
    /// The shortest time of the leader.
    float Best = 0;
    /// A bit for each variant that is still to be timed, and the samples so far
    /// of the one whose turn it is.
    uint64_t Left = 0;
    unsigned Samples = 0;
    /// The launches to make before the next is timed.
    float Pause = 0;

    int64_t next() const;
    void record(float Time);
  };

  Contest *find(const Variants &Among);

  Stopwatch &Watch;
  std::map<Variants, Contest> Contests;
  /// The contest that has the stopwatch, before and after its stop.
  Contest *Started = nullptr, *Stopped = nullptr;
};

} // namespace accel::runtime

#endif
