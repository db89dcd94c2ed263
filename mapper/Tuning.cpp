// Checks and lists the overrides of both targets' thresholds.

#include "cpu/Tuning.h"
#include "gpu/Tuning.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>

namespace accel {

using Threshold = Tunable::Threshold;

static std::vector<Threshold> allThresholds(const TuningOverrides &Overrides) {
  std::vector<Threshold> All = cpu::Tuning(Overrides).thresholds();
  std::ranges::copy(gpu::Tuning(Overrides).thresholds(),
                    std::back_inserter(All));
  return All;
}

static std::string acceptedValues(const Threshold &Known) {
  return fmt::format("{} from {} to {}",
                     Known.IsPowerOfTwo ? "a power of two" : "an integer",
                     Known.Min, Known.Max);
}

std::optional<std::string> addOverride(TuningOverrides &Overrides,
                                       std::string_view Setting) {
  const size_t Equals = Setting.find('=');
  if (Equals == std::string_view::npos)
    return fmt::format("expected KEY=VALUE, not '{}'", Setting);
  const std::string Key(Setting.substr(0, Equals));
  const std::vector<Threshold> All = allThresholds({});
  const auto Known = std::ranges::find(All, Key, &Threshold::Key);
  if (Known == All.end())
    return fmt::format("unknown key '{}'; docs/internals/cpu.md and "
                       "docs/internals/gpu.md list the "
                       "keys",
                       Key);

  const std::string_view Text = Setting.substr(Equals + 1);
  int64_t Value = 0;
  auto [End, Error] = std::from_chars(Text.begin(), Text.end(), Value);
  if (Error != std::errc() || End != Text.end() || Value < Known->Min ||
      Value > Known->Max ||
      (Known->IsPowerOfTwo && !std::has_single_bit<uint64_t>(Value)))
    return fmt::format("'{}' must be {}, not '{}'", Key, acceptedValues(*Known),
                       Text);
  Overrides[Key] = Value;
  return std::nullopt;
}

std::string printTuning(const TuningOverrides &Overrides) {
  std::string Text;
  for (const Threshold &Known : allThresholds(Overrides))
    Text += fmt::format("{}={} ({})\n", Known.Key, Known.Value,
                        acceptedValues(Known));
  return Text;
}

} // namespace accel
