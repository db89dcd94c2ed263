// A GPU, through the driver API: its primary context and one stream.

#include "device/Device.h"
#include "device/Routines.h"
#include "device/cuda/CudaContext.h"
#include "device/cuda/CudaPacker.h"
#include "device/cuda/CudaStaging.h"
#include "support/CudaUse.h"
#include "support/Diagnostics.h"

#include <array>
#include <fmt/format.h>
#include <memory>
#include <unistd.h>
#include <vector>

namespace accel::runtime {
namespace {

/// Calls Free after all queued work, which may still use what it frees.
template <typename Function>
void freeAfterQueue(CudaContext &Context, Function Free) {
  if (isCudaAbandoned())
    return;
  try {
    Context.synchronize();
    auto Current = Context.enter();
    Free();
  } catch (const DeviceError &) { // NOLINT(bugprone-empty-catch)
    // A reset has freed it already. After a fault it only leaks, and the next
    // call reports that.
  }
}

/// A pair of events in the stream.
class CudaStopwatch final : public Stopwatch {
public:
  explicit CudaStopwatch(CudaContext &Context) : Context(Context) {}
  ~CudaStopwatch() override {
    for (CUevent Event : {Start, Stop})
      if (Event)
        freeAfterQueue(Context, [&] { cuda().cuEventDestroy_v2(Event); });
  }

  void start() override { record(Start); }
  void stop() override { record(Stop); }

  std::optional<float> read() override {
    auto Current = Context.enter();
    const CUresult Result = cuda().cuEventQuery.Unchecked(Stop);
    if (Result == CUDA_ERROR_NOT_READY)
      return std::nullopt;
    cuda().cuEventQuery.check(Result);
    float Milliseconds = 0;
    cuda().cuEventElapsedTime(&Milliseconds, Start, Stop);
    return Milliseconds * 1e6F;
  }

private:
  void record(CUevent &Event) {
    auto Current = Context.enter();
    if (!Event)
      cuda().cuEventCreate(&Event, 0);
    cuda().cuEventRecord(Event, Context.stream());
  }

  CudaContext &Context;
  CUevent Start = nullptr, Stop = nullptr;
};

/// Page-locked host memory, which a GPU copies to and from by itself.
class PinnedPool final : public BufferPool {
public:
  explicit PinnedPool(CudaContext &Context) : Context(Context) {
    // It cannot be swapped, so leave nearly all memory to the program.
    const size_t Physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    IdleLimit = std::min(Physical / 8, size_t{4} << 30);
  }

  /// Null if \p Bytes are too few to gain by it, or there is no room.
  std::shared_ptr<std::byte[]> borrow(size_t Bytes) {
    constexpr size_t Least = 256 << 10;
    const Address Buffer =
        Bytes >= Least && Lent + Bytes <= IdleLimit ? allocate(Bytes) : 0;
    if (!Buffer)
      return nullptr;
    Lent += Bytes;
    return {pointerTo(Buffer), [=, this](std::byte *) {
              Lent -= Bytes;
              release(Buffer);
            }};
  }

private:
  Address obtain(size_t Bytes) override {
    auto Current = Context.enter();
    void *Buffer = nullptr;
    const CUresult Result = cuda().cuMemAllocHost_v2.Unchecked(&Buffer, Bytes);
    if (Result == CUDA_ERROR_OUT_OF_MEMORY)
      return 0;
    cuda().cuMemAllocHost_v2.check(Result);
    return addressOf(Buffer);
  }

  void giveBack(Address Buffer, size_t /*Bytes*/) override {
    freeAfterQueue(Context, [&] { cuda().cuMemFreeHost(pointerTo(Buffer)); });
  }

  CudaContext &Context;
  size_t Lent = 0;
};

class CudaModule final : public Module {
public:
  CudaModule(CudaContext &Context, const accel_program &Program)
      : Context(Context), Program(Program), Kernels(Program.kernel_count),
        Constants(Program.constant_count) {}

  /// Not part of the constructor, so that the destructor unloads a module that
  /// fails halfway.
  void load(int64_t Capability) {
    auto Current = Context.enter();
    if (hasCubinFor(Program, Capability))
      Handle = loadCubin(Program.cubin);
    if (!Handle)
      Handle = compile(Routines(Program.imports).link(Program.ptx).c_str());
    for (size_t I = 0; I < Kernels.size(); ++I)
      cuda().cuModuleGetFunction(&Kernels[I].Function, Handle,
                                 Program.kernels[I].name);
    for (size_t I = 0; I < Constants.size(); ++I)
      cuda().cuModuleGetGlobal_v2(&Constants[I], nullptr, Handle,
                                  Program.constants[I].name);
  }

  ~CudaModule() override {
    if (Handle)
      freeAfterQueue(Context, [&] { cuda().cuModuleUnload(Handle); });
  }

  void launch(const Launch &What) override {
    const int64_t *Grid = What.Grid;
    if (Grid[0] > INT32_MAX || Grid[1] > UINT16_MAX || Grid[2] > UINT16_MAX ||
        What.SharedBytes > INT32_MAX)
      throw DeviceError(
          fmt::format("a launch of {} x {} x {} blocks is too large for CUDA",
                      Grid[0], Grid[1], Grid[2]),
          DeviceError::Scope::Region);
    auto Current = Context.enter();
    Kernel &Entry = Kernels[What.Kernel];
    if (What.SharedBytes > Entry.SharedBytes) {
      cuda().cuFuncSetAttribute(Entry.Function,
                                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                int(What.SharedBytes));
      Entry.SharedBytes = What.SharedBytes;
    }
    const int64_t *Threads = Program.kernels[What.Kernel].threads;
    cuda().cuLaunchKernel(Entry.Function, Grid[0], Grid[1], Grid[2], Threads[0],
                          Threads[1], Threads[2], What.SharedBytes,
                          Context.stream(), const_cast<void **>(What.Arguments),
                          nullptr);
  }

  Address constant(int64_t Index) override { return Constants[Index]; }
  VariantTuner *tuner() override { return &Tuner; }

private:
  struct Kernel {
    CUfunction Function = nullptr;
    /// The dynamic shared memory that it has been allowed so far.
    int64_t SharedBytes = 0;
  };

  /// Null if the driver does not take it, as when it is older than the toolkit.
  static CUmodule loadCubin(const void *Image) {
    CUmodule Handle = nullptr;
    const CUresult Result = cuda().cuModuleLoadDataEx.Unchecked(
        &Handle, Image, 0, nullptr, nullptr);
    if (Result == CUDA_ERROR_NO_BINARY_FOR_GPU ||
        Result == CUDA_ERROR_INVALID_IMAGE ||
        Result == CUDA_ERROR_INVALID_SOURCE)
      return nullptr;
    cuda().cuModuleLoadDataEx.check(Result);
    return Handle;
  }

  static CUmodule compile(const char *Ptx) {
    std::array<char, 4096> Log = {};
    std::array Options = {CU_JIT_ERROR_LOG_BUFFER,
                          CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::array<void *, 2> Values = {Log.data(), pointerTo(Log.size() - 1)};
    CUmodule Handle = nullptr;
    try {
      cuda().cuModuleLoadDataEx(&Handle, Ptx, Options.size(), Options.data(),
                                Values.data());
    } catch (const CudaIsGone &) {
      throw;
    } catch (const DeviceError &Error) {
      throw DeviceError(
          fmt::format("{}{}{}", Error.what(), Log[0] ? ": " : "", Log.data()),
          std::min(Error.Affects, DeviceError::Scope::Region));
    }
    return Handle;
  }

  CudaContext &Context;
  const accel_program &Program;
  CUmodule Handle = nullptr;
  std::vector<Kernel> Kernels;
  std::vector<CUdeviceptr> Constants;
  CudaStopwatch Watch{Context};
  VariantTuner Tuner{Watch};
};

class CudaDevice final : public Device {
public:
  explicit CudaDevice(int Ordinal)
      : Properties(Ordinal), Context(Properties.Handle) {
    // Leave most of the memory to the other libraries in the process.
    IdleLimit = Properties.MemoryBytes / 4;
    auto Current = Context.enter();
    Staging = std::make_unique<CudaStaging>(Context.stream());
  }

  Target kind() const override { return Target::Cuda; }
  int64_t multiprocessors() const override {
    return Properties.Multiprocessors;
  }
  int64_t level() const override { return Properties.Capability; }
  void *stream() const override { return Context.stream(); }
  bool owns(Address Where) override {
    return holds(Where) || isCudaMemory(Where);
  }
  Speed speed() const override { return Properties.Peak; }
  bool reachesHost() const override { return Properties.ReachesPageableMemory; }
  bool wasReset() override { return Context.wasReset(); }

  Range allocationAt(Address Where) override {
    auto Current = Context.enter();
    CUdeviceptr Start = 0;
    size_t Bytes = 0;
    cuda().cuMemGetAddressRange_v2(&Start, &Bytes, Where);
    return {Start, Start + Bytes};
  }

  std::unique_ptr<Module> load(const accel_program &Program) override {
    auto Loaded = std::make_unique<CudaModule>(Context, Program);
    Loaded->load(level());
    return Loaded;
  }

  std::shared_ptr<std::byte[]> hostBuffer(size_t Bytes) override {
    std::shared_ptr<std::byte[]> Buffer = Pinned.borrow(Bytes);
    return Buffer ? Buffer : Device::hostBuffer(Bytes);
  }

  void upload(Address To, const std::byte *From, Rows Shape) override {
    auto Current = Context.enter();
    const DeviceBuffer Packed = bufferToPack(Shape);
    if (!Packed.home())
      return Shape.forEachPlane([&](size_t Here, size_t There, Rows Plane) {
        Staging->upload(To + There, From + Here, Plane,
                        Pinned.holds(addressOf(From)));
      });
    std::vector<std::byte> Bytes;
    Shape.forEachPiece(
        CudaPacker::MostBytes / Shape.Bytes,
        [&](size_t Here, size_t There, Rows Piece) {
          Bytes.resize(Piece.size());
          for (size_t Plane = 0; Plane < Piece.Planes; ++Plane)
            copyRows(&Bytes[Plane * Piece.Count * Piece.Bytes], Piece.Bytes,
                     From + Here + Plane * Piece.HostPlanePitch,
                     Piece.HostPitch, Piece.Bytes, Piece.Count);
          Staging->upload(Packed.address(), Bytes.data(), {Bytes.size()});
          Packer->unpack(Packed.address(), To + There, Piece);
        });
  }

  void download(std::byte *To, Address From, Rows Shape) override {
    Context.synchronize();
    auto Current = Context.enter();
    const DeviceBuffer Packed = bufferToPack(Shape);
    if (!Packed.home())
      return Shape.forEachPlane([&](size_t Here, size_t There, Rows Plane) {
        Staging->download(To + Here, From + There, Plane,
                          Pinned.holds(addressOf(To)));
      });
    std::vector<std::byte> Bytes;
    Shape.forEachPiece(
        CudaPacker::MostBytes / Shape.Bytes,
        [&](size_t Here, size_t There, Rows Piece) {
          Bytes.resize(Piece.size());
          Packer->pack(Packed.address(), From + There, Piece);
          Staging->download(Bytes.data(), Packed.address(), {Bytes.size()});
          for (size_t Plane = 0; Plane < Piece.Planes; ++Plane)
            copyRows(To + Here + Plane * Piece.HostPlanePitch, Piece.HostPitch,
                     &Bytes[Plane * Piece.Count * Piece.Bytes], Piece.Bytes,
                     Piece.Bytes, Piece.Count);
        });
  }

  void copy(Address To, Address From, size_t Bytes) override {
    auto Current = Context.enter();
    cuda().cuMemcpyDtoDAsync_v2(To, From, Bytes, Context.stream());
  }

  void prefetch(Range Bytes, Address Inside) override {
    // The driver moves this much for one fault anyway.
    constexpr size_t Least = 64 << 10;
    if (!Properties.MigratesPages || Bytes.size() <= Least)
      return;
    const bool IsCudas = isCudaMemory(Inside);
    if (IsCudas ? !CudaPointer(Inside).IsManaged : !reachesHost())
      return;
    if (IsCudas)
      Bytes = Bytes & allocationAt(Inside);
    if (Bytes.empty() || Bytes.size() > Properties.MemoryBytes / 2)
      return;
    auto Current = Context.enter();
    const CUresult Result = cuda().cuMemPrefetchAsync.Unchecked(
        Bytes.Begin, Bytes.size(), Properties.Handle, Context.stream());
    // Not all of the host's pages can move: those of a file, say.
    if (IsCudas || Result != CUDA_ERROR_INVALID_VALUE)
      cuda().cuMemPrefetchAsync.check(Result);
  }

  bool isBusy() override { return Context.isBusy(); }
  void synchronize() override { Context.synchronize(); }
  void awaitUser() override { Context.synchronizeAll(); }

private:
  /// Room for a piece of \p Shape, or none if it is to be copied as it is.
  DeviceBuffer bufferToPack(const Rows &Shape) {
    if (!CudaPacker::gains(Shape))
      return {};
    try {
      if (!Packer)
        Packer.emplace(Context.stream());
      return {*this, std::min(Shape.size(), CudaPacker::MostBytes)};
    } catch (const DeviceError &Error) {
      // Data must come back from a device whose memory is full.
      if (Error.Affects != DeviceError::Scope::Run)
        throw;
      return {};
    }
  }

  Address obtain(size_t Bytes) override {
    auto Current = Context.enter();
    CUdeviceptr Buffer = 0;
    CUresult Result = cuda().cuMemAlloc_v2.Unchecked(&Buffer, Bytes);
    if (Result == CUDA_ERROR_OUT_OF_MEMORY)
      return 0;
    cuda().cuMemAlloc_v2.check(Result);
    return Buffer;
  }

  void giveBack(Address Buffer, size_t /*Bytes*/) override {
    if (!Retired)
      freeAfterQueue(Context, [&] { cuda().cuMemFree_v2(Buffer); });
  }

  CudaProperties Properties;
  CudaContext Context;
  PinnedPool Pinned{Context};
  std::unique_ptr<CudaStaging> Staging;
  std::optional<CudaPacker> Packer;
};

} // namespace

std::unique_ptr<Device> createCudaDevice(int Ordinal) {
  int Count = countCudaDevices();
  if (Ordinal >= Count)
    throw DeviceError(fmt::format(
        "there is no CUDA device {}: the driver lists {}", Ordinal, Count));
  return std::make_unique<CudaDevice>(Ordinal);
}

} // namespace accel::runtime
