// The interface of a device with memory of its own: a CUDA GPU, or `emu`, which
// emulates one on the CPU.

#ifndef ACCEL_RUNTIME_DEVICE_DEVICE_H
#define ACCEL_RUNTIME_DEVICE_DEVICE_H

#include "cpu/Blocks.h"
#include "device/Variants.h"
#include "support/BufferPool.h"
#include "support/Settings.h"

#include <atomic>
#include <memory>
#include <stdexcept>
#include <string>

namespace accel::runtime {

/// A failed call of a device. It never passes through generated code.
struct DeviceError : std::runtime_error {
  /// What can no longer use the device: this run, this region, or any.
  enum class Scope : uint8_t { Run, Region, Process };

  explicit DeviceError(const std::string &Cause, Scope Affects = Scope::Process)
      : std::runtime_error(Cause), Affects(Affects) {}

  Scope Affects;
};

/// The shape of a copy between the host and a device.
struct Rows {
  size_t Bytes = 0;
  size_t Count = 1;
  size_t HostPitch = 0;
  size_t DevicePitch = 0;
  /// The rows repeat this many times, at these distances.
  size_t Planes = 1;
  size_t HostPlanePitch = 0;
  size_t DevicePlanePitch = 0;

  size_t size() const { return Bytes * Count * Planes; }

  /// Cuts it into pieces of at most \p MostRows rows, and calls \p Visit with
  /// the offsets on the host and on the device, and the shape, of each.
  template <typename Visitor>
  void forEachPiece(size_t MostRows, Visitor Visit) const {
    const size_t MostPlanes = std::max<size_t>(MostRows / Count, 1);
    Rows Piece = *this;
    for (size_t Plane = 0; Plane < Planes; Plane += MostPlanes)
      for (size_t Row = 0; Row < Count; Row += MostRows) {
        Piece.Planes = std::min(MostPlanes, Planes - Plane);
        Piece.Count = std::min(MostRows, Count - Row);
        Visit(Plane * HostPlanePitch + Row * HostPitch,
              Plane * DevicePlanePitch + Row * DevicePitch, Piece);
      }
  }
  template <typename Visitor> void forEachPlane(Visitor Visit) const {
    forEachPiece(Count, Visit);
  }
};

/// A GPU's peak rates, for each nanosecond. The defaults are an H100's.
struct Speed {
  float Operations = 33'000;
  float Bytes = 3'350;
  /// How many times as long an operation on doubles takes.
  float DoubleCost = 2;

  bool hasFastDoubles() const { return DoubleCost <= 4; }
};

/// Machine code runs on the later GPUs of its own major version.
inline bool hasCubinFor(const accel_program &Program, int64_t Capability) {
  return Program.cubin && Program.level / 10 == Capability / 10 &&
         Program.level <= Capability;
}

/// A program that a device has loaded.
class Module {
public:
  virtual ~Module() = default;
  virtual void launch(const Launch &What) = 0;
  virtual Address constant(int64_t Index) = 0;
  /// Null unless it can time its kernels.
  virtual VariantTuner *tuner() { return nullptr; }
};

/// Work is done in the order of the calls. Callers hold lockDevices(). Every
/// call but release may throw DeviceError, perhaps for the failure of an
/// earlier asynchronous call.
class Device : public BufferPool {
public:
  virtual Target kind() const = 0;
  /// The value that a program's host function gets as `workers`.
  virtual int64_t multiprocessors() const = 0;
  /// The highest accel_program::level that it can run.
  virtual int64_t level() const = 0;
  virtual void *stream() const = 0;
  virtual Speed speed() const { return {}; }
  /// Whether this is an address in the device's memory, whoever allocated it.
  virtual bool owns(Address Where) = 0;
  /// Whether its kernels can use any address of the process.
  virtual bool reachesHost() const { return false; }
  /// The allocation that holds an address for which `owns` is true.
  virtual Range allocationAt(Address Where) { return bufferAt(Where); }
  /// Whether the program has reset the device. If so, its data is gone, every
  /// call throws, and deviceFor returns a new device.
  virtual bool wasReset() { return false; }

  virtual std::unique_ptr<Module> load(const accel_program &Program) = 0;
  /// Host memory that is cheaper than any other to upload from and download to.
  virtual std::shared_ptr<std::byte[]> hostBuffer(size_t Bytes) {
    return std::make_unique_for_overwrite<std::byte[]>(Bytes);
  }
  /// The host's bytes may change as soon as this returns, unless they are in a
  /// hostBuffer. Those must stay until the next wait.
  virtual void upload(Address To, const std::byte *From, Rows Shape) = 0;
  /// The bytes have arrived when this returns.
  virtual void download(std::byte *To, Address From, Rows Shape) = 0;
  virtual void copy(Address To, Address From, size_t Bytes) = 0;
  /// Says that kernels will use \p Bytes in place, as far as they lie in one
  /// allocation with \p Inside. Pages that can migrate then move all at once.
  virtual void prefetch(Range /*Bytes*/, Address /*Inside*/) {}
  virtual bool isBusy() { return false; }
  virtual void synchronize() = 0;

  // ---- Work that the user queues, on any stream ----

  /// Waits for all such work, and for the runtime's own.
  virtual void awaitUser() {}
  /// Records that the user holds the address of the buffer around Where, until
  /// conceal or the buffer's release.
  void expose(Address Where) { ++Exposures[bufferAt(Where).Begin]; }
  void conceal(Address Where) { --Exposures[bufferAt(Where).Begin]; }
  /// Calls awaitUser if the user's work may use the buffer around Where.
  void awaitUserOf(Address Where);

  /// After a fault no region is sent here, though data may still be fetched.
  std::atomic<bool> Retired = false;

private:
  friend class DeviceBuffer;
  void releaseBuffer(Address Buffer);

  /// How many times each buffer, by its start, is exposed. An entry of 0 means
  /// that work which the user queued earlier may still be running.
  std::map<Address, unsigned> Exposures;
};

/// Owns some of a device's memory.
class DeviceBuffer {
public:
  DeviceBuffer() = default;
  /// Throws DeviceError if there is no room.
  DeviceBuffer(Device &Home, size_t Bytes);

  Device *home() const { return Memory ? Memory.get_deleter().Home : nullptr; }
  Address address() const { return addressOf(Memory.get()) + GuardBytes; }

  /// Whether anything has written to the guard bands that ACCEL_VERIFY puts on
  /// both sides of the buffer.
  bool wasOverrun() const;

private:
  struct Releaser {
    Device *Home;
    void operator()(std::byte *Buffer) const {
      Home->releaseBuffer(addressOf(Buffer));
    }
  };
  size_t Bytes = 0;
  size_t GuardBytes = 0;
  std::unique_ptr<std::byte, Releaser> Memory;
};

/// Says, for the profile, which directive moves which array.
struct Purpose {
  const accel_site &Site;
  const char *Array;
};

/// Copies a box of host bytes to the device, at their host addresses plus
/// Shift. If Contents is given, the bytes come from that packed buffer instead.
void upload(Device &To, const Box &Shape, Address Shift, Purpose Why,
            const std::byte *Contents = nullptr);
/// The reverse of upload.
void download(Device &From, const Box &Shape, Address Shift, Purpose Why,
              std::byte *Contents = nullptr);

/// Copies rows between two host buffers.
void copyRows(std::byte *To, size_t ToPitch, const std::byte *From,
              size_t FromPitch, size_t Bytes, size_t Count);

std::unique_ptr<Device> createEmuDevice();
/// Starts CUDA. Throws DeviceError.
std::unique_ptr<Device> createCudaDevice(int Ordinal);

} // namespace accel::runtime

#endif
