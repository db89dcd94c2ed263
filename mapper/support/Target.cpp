// The machines that the mapper knows.

#include "accel/mapper/Target.h"

#include <charconv>

namespace accel {

static constexpr int64_t KiB = 1024;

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
          .HasDoubleMma = Capability >= 80};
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
