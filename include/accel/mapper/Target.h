// What the mapper knows of a machine.

#ifndef ACCEL_MAPPER_TARGET_H
#define ACCEL_MAPPER_TARGET_H

#include "accel/mapper/Region.h"
#include "accel/mapper/Tuning.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace accel {

inline constexpr int64_t WarpSize = 32;

/// A warp's `mma`, which adds the product of a Rows × Depth and a Depth × 8
/// matrix to its sums. I8 stands for bytes of either sign.
struct MatrixInstruction {
  ScalarType Factors = ScalarType::Opaque;
  int64_t Rows = 0;
  int64_t Depth = 0;

  bool operator==(const MatrixInstruction &) const = default;
};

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
  /// Those that are faster than scalar code, the best first.
  std::vector<MatrixInstruction> MatrixInstructions;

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
