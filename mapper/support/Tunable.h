// The base of a set of thresholds that `--accel-tune` can override.

#ifndef ACCEL_MAPPER_SUPPORT_TUNABLE_H
#define ACCEL_MAPPER_SUPPORT_TUNABLE_H

#include "accel/mapper/Tuning.h"

#include <vector>

namespace accel {

/// A derived class declares each threshold once, as a member:
///
///   const int64_t Strip = threshold("gpu.strip", 16, 4, 256);
///
/// No value from Min to Max may make a plan wrong.
class Tunable {
public:
  struct Threshold {
    std::string Key;
    int64_t Value, Min, Max;
    bool IsPowerOfTwo;
  };

  explicit Tunable(TuningOverrides Given) : Overrides(std::move(Given)) {}
  const std::vector<Threshold> &thresholds() const { return Declared; }

protected:
  static constexpr bool PowerOfTwo = true;

  int64_t threshold(const char *Key, int64_t Default, int64_t Min, int64_t Max,
                    bool IsPowerOfTwo = false) {
    const int64_t Value = Overrides.try_emplace(Key, Default).first->second;
    Declared.push_back({Key, Value, Min, Max, IsPowerOfTwo});
    return Value;
  }

private:
  TuningOverrides Overrides;
  std::vector<Threshold> Declared;
};

} // namespace accel

#endif
