// The ACCEL_ environment variables, read once, on first use.

#ifndef ACCEL_RUNTIME_SUPPORT_SETTINGS_H
#define ACCEL_RUNTIME_SUPPORT_SETTINGS_H

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace accel::runtime {

enum class Target : uint8_t { Auto, Host, Cpu, Emu, Cuda };

const char *nameOf(Target Which);

/// A value of ACCEL_DEVICE.
struct alignas(4) Selection {
  Target Kind = Target::Auto;
  /// Whether a fault on the device leaves the region to the CPU.
  bool Recovers = true;
  /// Which CUDA device; negative to go by the MPI rank.
  int16_t Ordinal = -1;

  static std::optional<Selection> parse(std::string_view Text);
};

/// A call that `emu` can be made to fail. Kernel is a launch that seems to
/// succeed and then loses the device, as a fault inside a CUDA kernel does.
enum class EmuCall : uint8_t {
  Load,
  Allocate,
  Upload,
  Download,
  Copy,
  Launch,
  Kernel,
  Synchronize,
};

/// A value of ACCEL_EMU_FAIL: the Number-th such call fails, counting from 1.
struct EmuFault {
  EmuCall Call = EmuCall::Load;
  uint64_t Number = 0;
};

struct Settings {
  /// accel_set_device changes it.
  std::atomic<Selection> Device;
  /// The workers that CPU kernels divide their work for.
  unsigned Threads = 1;
  /// The threads that do that work: no more than there are allowed cores.
  unsigned PoolThreads = 1;
  bool Strict = false;
  bool Log = false;
  bool Verify = false;
  /// The trace's file; empty for none.
  std::string Profile;
  EmuFault Fault;
  uint64_t EmuMemory = 0;

  /// Ends the program if a variable has a bad value.
  Settings();

  /// Fills a null Instance, unless another thread is quicker.
  static Settings &publish(std::atomic<Settings *> &Instance);
};

/// Like all the runtime's globals it is never destroyed, since regions may run
/// in exit handlers and in threads that outlive main.
inline Settings &settings() {
  // Not an ordinary static, whose guard a fork by another thread could leave
  // locked in the child.
  static constinit std::atomic<Settings *> Instance = nullptr;
  if (Settings *Known = Instance.load(std::memory_order_acquire))
    return *Known;
  return Settings::publish(Instance);
}

} // namespace accel::runtime

#endif
