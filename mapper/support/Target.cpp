// The machines that the mapper knows.

#include "accel/mapper/Target.h"

#include <charconv>

namespace accel {

static constexpr int64_t KiB = 1024;

static std::vector<MatrixInstruction> matrixInstructions(int Capability) {
  using enum ScalarType;
  struct Row {
    MatrixInstruction Form;
    int Since;
  };
  static constexpr Row Table[] = {{{I8, 16, 32}, 80},  {{I8, 16, 16}, 80},
                                  {{I8, 8, 16}, 75},   {{F16, 16, 16}, 80},
                                  {{F16, 16, 8}, 75},  {{BF16, 16, 16}, 80},
                                  {{BF16, 16, 8}, 80}, {{F64, 16, 8}, 90},
                                  {{F64, 16, 4}, 90},  {{F64, 8, 4}, 80}};
  // The others have the instructions for doubles, but few units behind them.
  const bool HasFastDoubles =
      Capability == 80 || Capability == 90 || Capability == 100;
  std::vector<MatrixInstruction> Result;
  for (const auto &[Form, Since] : Table)
    if (Capability >= Since && (Form.Factors != F64 || HasFastDoubles))
      Result.push_back(Form);
  return Result;
}

static Target gpu(std::string_view Name, int Capability) {
  return {.Name = std::string(Name),
          .IsGpu = true,
          .Registers = 255,
          .VectorBytes = 16,
          .SharedBytes = 48 * KiB,
          .ConstantBytes = 64 * KiB,
          .Processors = Capability >= 90   ? 132
                        : Capability >= 80 ? 108
                                           : 64,
          .HasAsyncCopy = Capability >= 80,
          .MatrixInstructions = matrixInstructions(Capability)};
}

static Target cpu(std::string_view Name, int64_t Registers, int64_t VectorBytes,
                  int64_t CacheBytes) {
  return {.Name = std::string(Name),
          .Registers = Registers,
          .VectorBytes = VectorBytes,
          .SharedBytes = CacheBytes / 2,
          .HasMasks = Name == "avx512"};
}

std::optional<Target> findTarget(std::string_view Name) {
  if (Name == "baseline")
    return cpu(Name, 16, 16, 256 * KiB);
  if (Name == "avx2")
    return cpu(Name, 16, 32, 512 * KiB);
  if (Name == "avx512")
    return cpu(Name, 32, 64, 1024 * KiB);
  if (Name == "neon")
    return cpu(Name, 32, 16, 512 * KiB);
  if (!Name.starts_with("sm_"))
    return std::nullopt;
  int Capability = 0;
  auto [End, Error] = std::from_chars(Name.begin() + 3, Name.end(), Capability);
  if (Error != std::errc() || End != Name.end() || Capability < 50)
    return std::nullopt;
  return gpu(Name, Capability);
}

} // namespace accel
