// A GPU's primary context, which the runtime shares with the user's own code.

#include "device/cuda/CudaContext.h"

#include "support/Signals.h"

namespace accel::runtime {

CurrentContext::Function CurrentContext::push(CUcontext Context) {
  cuda().cuCtxPushCurrent_v2(Context);
  // This fails only once the context is lost, which the next call reports.
  return [] {
    CUcontext Popped = nullptr;
    cuda().cuCtxPopCurrent_v2.Unchecked(&Popped);
  };
}

/// The driver's unique number for the allocation at Where, or 0 if there is
/// none.
static uint64_t allocationNumberAt(Address Where) {
  uint64_t Number = 0;
  CUresult Result = queryPointer(Where, CU_POINTER_ATTRIBUTE_BUFFER_ID, Number);
  if (Result != CUDA_ERROR_INVALID_CONTEXT &&
      Result != CUDA_ERROR_CONTEXT_IS_DESTROYED)
    cuda().cuPointerGetAttributes.check(Result);
  return Number;
}

CudaContext::CudaContext(CUdevice Device) {
  cuda().cuDevicePrimaryCtxRetain(&Handle, Device);
  CurrentContext Current(Handle);
  // A stream with no flags synchronises with the user's default stream.
  cuda().cuStreamCreate(&Stream, 0);
  void *Memory = nullptr;
  cuda().cuMemAllocHost_v2(&Memory, 1);
  Witness = addressOf(Memory);
  WitnessNumber = allocationNumberAt(Witness);
}

bool CudaContext::wasReset() {
  if (!IsGone && allocationNumberAt(Witness) != WitnessNumber)
    IsGone = true;
  return IsGone;
}

CurrentContext CudaContext::enter() {
  if (wasReset())
    throw DeviceError("the program has reset the GPU");
  return CurrentContext(Handle);
}

bool CudaContext::isBusy() {
  auto Current = enter();
  CUresult Result = cuda().cuStreamQuery.Unchecked(Stream);
  if (Result != CUDA_ERROR_NOT_READY)
    cuda().cuStreamQuery.check(Result);
  return Result == CUDA_ERROR_NOT_READY;
}

/// Polls, because signals are deferred here: cuStreamSynchronize would block
/// even Ctrl-C.
void CudaContext::synchronize() {
  pollWhile([&] { return isBusy(); }, admitUnhandledSignals);
}

void CudaContext::synchronizeAll() {
  synchronize();
  CUcontext Own = nullptr;
  cuda().cuCtxGetCurrent(&Own);
  if (Own && Own != Handle)
    if (CUresult Result = cuda().cuCtxSynchronize.Unchecked();
        Result != CUDA_ERROR_CONTEXT_IS_DESTROYED)
      cuda().cuCtxSynchronize.check(Result);
  auto Current = enter();
  cuda().cuCtxSynchronize();
}

} // namespace accel::runtime
