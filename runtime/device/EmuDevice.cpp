// `emu`: a device whose memory is on the heap and whose blocks run on the CPU.
//
// Nothing is pooled, so that every buffer starts poisoned and AddressSanitizer
// knows its exact bounds.

#include "cpu/Blocks.h"
#include "device/Device.h"
#include "support/Signals.h"

#include <cstdlib>
#include <cstring>

namespace accel::runtime {
namespace {

class EmuDevice final : public Device {
public:
  Target kind() const override { return Target::Emu; }
  /// As many as an H100 has, so that grids have the sizes that they would
  /// there.
  int64_t multiprocessors() const override { return 132; }
  int64_t level() const override { return INT64_MAX; }
  void *stream() const override { return nullptr; }
  bool owns(Address Where) override { return holds(Where); }

  std::unique_ptr<Module> load(const accel_program &Program) override {
    enter(EmuCall::Load, "loading a module", DeviceError::Scope::Region);
    return std::make_unique<EmuModule>(*this, Program);
  }

  void upload(Address To, const std::byte *From, Rows Shape) override {
    enter(EmuCall::Upload, "a copy to the device");
    Shape.forEachPlane([&](size_t Here, size_t There, const Rows &) {
      copyRows(pointerTo(To + There), Shape.DevicePitch, From + Here,
               Shape.HostPitch, Shape.Bytes, Shape.Count);
    });
  }

  void download(std::byte *To, Address From, Rows Shape) override {
    enter(EmuCall::Download, "a copy from the device");
    Shape.forEachPlane([&](size_t Here, size_t There, const Rows &) {
      copyRows(To + Here, Shape.HostPitch, pointerTo(From + There),
               Shape.DevicePitch, Shape.Bytes, Shape.Count);
    });
  }

  void copy(Address To, Address From, size_t Bytes) override {
    enter(EmuCall::Copy, "a copy within the device");
    std::memcpy(pointerTo(To), pointerTo(From), Bytes);
  }

  void synchronize() override { enter(EmuCall::Synchronize, "waiting"); }

private:
  struct EmuModule final : Module {
    EmuModule(EmuDevice &Home, const accel_program &Program)
        : Home(Home), Program(Program) {}

    void launch(const Launch &What) override {
      Home.enter(EmuCall::Launch, "a launch");
      withSignals([&] { runBlocks(Program, What); });
      Home.Lost = Home.isDue(EmuCall::Kernel);
    }

    Address constant(int64_t Index) override {
      return addressOf(Program.constants[Index].storage);
    }

    EmuDevice &Home;
    const accel_program &Program;
  };

  Address obtain(size_t Bytes) override {
    void *Memory = nullptr;
    if (isDue(EmuCall::Allocate) || Bytes > settings().EmuMemory - BytesInUse ||
        posix_memalign(&Memory, BufferAlignment, Bytes))
      return 0;
    BytesInUse += Bytes;
    poison(static_cast<std::byte *>(Memory), Bytes);
    return addressOf(Memory);
  }

  void giveBack(Address Buffer, size_t Bytes) override {
    std::free(pointerTo(Buffer));
    BytesInUse -= Bytes;
  }

  /// Counts a call, and says whether ACCEL_EMU_FAIL names it.
  bool isDue(EmuCall Call) {
    return Call == settings().Fault.Call && ++Calls == settings().Fault.Number;
  }

  void enter(EmuCall Call, std::string_view Action,
             DeviceError::Scope Affects = DeviceError::Scope::Process) {
    if (Lost)
      throw DeviceError("a kernel failed, as ACCEL_EMU_FAIL asks");
    if (isDue(Call))
      throw DeviceError(std::string(Action) + " failed, as ACCEL_EMU_FAIL asks",
                        Affects);
  }

  size_t BytesInUse = 0;
  uint64_t Calls = 0;
  bool Lost = false;
};

} // namespace

std::unique_ptr<Device> createEmuDevice() {
  return std::make_unique<EmuDevice>();
}

} // namespace accel::runtime
