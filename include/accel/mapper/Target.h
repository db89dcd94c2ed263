// What the mapper knows of a machine.

#ifndef ACCEL_MAPPER_TARGET_H
#define ACCEL_MAPPER_TARGET_H

#include "accel/mapper/Tuning.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace accel {

inline constexpr int64_t WarpSize = 32;

struct Target {
  std::string Name;
  bool IsGpu = false;
  /// 32-bit registers of a GPU thread, or vector registers of a CPU.
  int64_t Registers = 0;
  /// The widest load of one thread.
  int64_t VectorBytes = 0;
  /// A block's shared memory, or the part of a worker's cache that packed
  /// tiles may fill.
  int64_t SharedBytes = 0;
  int64_t ConstantBytes = 0;
  /// A GPU's multiprocessors.
  int64_t Processors = 0;
  /// Whether a CPU's masked stores are as fast as plain ones.
  bool HasMasks = false;
  bool HasAsyncCopy = false;
  bool HasDoubleMma = false;

  bool UseShared = true;
  bool UsePrivate = true;
  bool UseConstant = true;
  /// Each must have passed addOverride.
  TuningOverrides Overrides;
};

/// Looks up `sm_NN`, `baseline`, `avx2`, `avx512` or `neon`.
std::optional<Target> findTarget(std::string_view Name);

} // namespace accel

#endif
