// A GPU, through the driver API: its primary context and one stream.

#include "CudaDriver.h"
#include "CudaStaging.h"
#include "Device.h"
#include "Diagnostics.h"
#include "Startup.h"

#include <array>
#include <cinttypes>
#include <memory>
#include <vector>

namespace accel::runtime {
namespace {

/// Makes a context current, and then gives the thread its own back.
class CurrentContext {
public:
  explicit CurrentContext(CUcontext Context) {
    cuda().cuCtxPushCurrent_v2(Context);
  }
  CurrentContext(const CurrentContext &) = delete;
  CurrentContext &operator=(const CurrentContext &) = delete;
  /// This fails only once the context is lost, which the next call reports.
  ~CurrentContext() {
    CUcontext Popped = nullptr;
    Pop(&Popped);
  }

private:
  CUresult (*Pop)(CUcontext *) = cuda().cuCtxPopCurrent_v2.Unchecked;
};

/// Calls Free once nothing that is queued can need what it frees.
template <typename Function>
void freeAfterQueue(CUcontext Context, CUstream Stream, Function Free) {
  if (isCudaAbandoned())
    return;
  try {
    CurrentContext Current(Context);
    cuda().cuStreamSynchronize(Stream);
    Free();
  } catch (const DeviceError &) { // NOLINT(bugprone-empty-catch)
    // It only leaks. If the context is lost, the next call says so.
  }
}

class CudaModule final : public Module {
public:
  CudaModule(CUcontext Context, CUstream Stream, const accel_program &Program)
      : Context(Context), Stream(Stream), Program(Program),
        Kernels(Program.kernel_count), Constants(Program.constant_count) {
    CurrentContext Current(Context);
    Handle = compile(Program.ptx);
    for (size_t I = 0; I < Kernels.size(); ++I)
      cuda().cuModuleGetFunction(&Kernels[I].Function, Handle,
                                 Program.kernels[I].name);
    for (size_t I = 0; I < Constants.size(); ++I)
      cuda().cuModuleGetGlobal_v2(&Constants[I], nullptr, Handle,
                                  Program.constants[I].name);
  }

  ~CudaModule() override {
    freeAfterQueue(Context, Stream, [&] { cuda().cuModuleUnload(Handle); });
  }

  void launch(const Launch &What) override {
    const int64_t *Grid = What.Grid;
    if (Grid[0] > INT32_MAX || Grid[1] > UINT16_MAX || Grid[2] > UINT16_MAX ||
        What.SharedBytes > INT32_MAX)
      throw DeviceError(format("a launch of %" PRId64 " x %" PRId64
                               " x %" PRId64 " blocks is too large for CUDA",
                               Grid[0], Grid[1], Grid[2]),
                        DeviceError::Scope::Region);
    CurrentContext Current(Context);
    Kernel &Entry = Kernels[What.Kernel];
    if (What.SharedBytes > Entry.SharedBytes) {
      cuda().cuFuncSetAttribute(Entry.Function,
                                CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                int(What.SharedBytes));
      Entry.SharedBytes = What.SharedBytes;
    }
    const int64_t *Threads = Program.kernels[What.Kernel].threads;
    cuda().cuLaunchKernel(Entry.Function, Grid[0], Grid[1], Grid[2], Threads[0],
                          Threads[1], Threads[2], What.SharedBytes, Stream,
                          const_cast<void **>(What.Arguments), nullptr);
  }

  Address constant(int64_t Index) override { return Constants[Index]; }

private:
  struct Kernel {
    CUfunction Function = nullptr;
    /// The dynamic shared memory that it has been allowed so far.
    int64_t SharedBytes = 0;
  };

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
          format("%s%s%s", Error.what(), Log[0] ? ": " : "", Log.data()),
          DeviceError::Scope::Region);
    }
    return Handle;
  }

  CUcontext Context;
  CUstream Stream;
  const accel_program &Program;
  CUmodule Handle = nullptr;
  std::vector<Kernel> Kernels;
  std::vector<CUdeviceptr> Constants;
};

class CudaDevice final : public Device {
public:
  explicit CudaDevice(int Ordinal) : Properties(Ordinal) {
    // Leave most of the memory to the other libraries in the process.
    IdleLimit = Properties.MemoryBytes / 4;
    cuda().cuDevicePrimaryCtxRetain(&Context, Properties.Handle);
    CurrentContext Current(Context);
    // With no flags it keeps order with the default stream of the user's code.
    cuda().cuStreamCreate(&Stream, 0);
    Staging = std::make_unique<CudaStaging>(Stream);
  }

  Target kind() const override { return Target::Cuda; }
  int64_t multiprocessors() const override {
    return Properties.Multiprocessors;
  }
  int64_t level() const override { return Properties.Capability; }
  void *stream() const override { return Stream; }
  bool owns(Address Where) override {
    return holds(Where) || isCudaMemory(Where);
  }

  std::unique_ptr<Module> load(const accel_program &Program) override {
    return std::make_unique<CudaModule>(Context, Stream, Program);
  }

  void upload(Address To, const std::byte *From, Rows Shape) override {
    CurrentContext Current(Context);
    Staging->upload(To, From, Shape);
  }

  void download(std::byte *To, Address From, Rows Shape) override {
    CurrentContext Current(Context);
    Staging->download(To, From, Shape);
  }

  void copy(Address To, Address From, size_t Bytes) override {
    CurrentContext Current(Context);
    cuda().cuMemcpyDtoDAsync_v2(To, From, Bytes, Stream);
  }

  void synchronize() override {
    CurrentContext Current(Context);
    cuda().cuStreamSynchronize(Stream);
  }

private:
  Address obtain(size_t Bytes) override {
    CurrentContext Current(Context);
    CUdeviceptr Buffer = 0;
    CUresult Result = cuda().cuMemAlloc_v2.Unchecked(&Buffer, Bytes);
    if (Result == CUDA_ERROR_OUT_OF_MEMORY)
      return 0;
    cuda().cuMemAlloc_v2.check(Result);
    return Buffer;
  }

  void giveBack(Address Buffer, size_t /*Bytes*/) override {
    if (!Retired)
      freeAfterQueue(Context, Stream, [&] { cuda().cuMemFree_v2(Buffer); });
  }

  CudaProperties Properties;
  CUcontext Context = nullptr;
  CUstream Stream = nullptr;
  std::unique_ptr<CudaStaging> Staging;
};

} // namespace

std::unique_ptr<Device> createCudaDevice(int Ordinal) {
  int Count = countCudaDevices();
  if (Ordinal >= Count)
    throw DeviceError(format("there is no CUDA device %d: the driver lists %d",
                             Ordinal, Count));
  return std::make_unique<CudaDevice>(Ordinal);
}

} // namespace accel::runtime
