// Overrides of the mapper's thresholds. mapper/cpu/Tuning.h and
// mapper/gpu/Tuning.h define the thresholds themselves.

#ifndef ACCEL_MAPPER_TUNING_H
#define ACCEL_MAPPER_TUNING_H

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

namespace accel {

/// Values by key, such as `gpu.block-threads`.
using TuningOverrides = std::map<std::string, int64_t>;

/// Adds \p Setting, which is `KEY=VALUE`. Returns what is wrong with it, if the
/// key is unknown or the value is not one that the key accepts.
[[nodiscard]] std::optional<std::string> addOverride(TuningOverrides &Overrides,
                                                     std::string_view Setting);

/// A line for each threshold, with its value and the values that it accepts.
std::string printTuning(const TuningOverrides &Overrides);

} // namespace accel

#endif
