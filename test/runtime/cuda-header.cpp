// The runtime's own declarations of the CUDA driver are those of cuda.h.
//
// REQUIRES: ptxas
// RUN: %clang++ -std=c++20 -fsyntax-only %cuda-include -I%root/runtime %s

#include "device/cuda/CudaTypes.h"

#include <cuda.h>
#include <string_view>
#include <type_traits>

namespace ours = accel::runtime;

// cuda.h defines a function's name as a macro if a later version replaces it.
#define EXPANDED(Name) #Name
#define ACCEL_CUDA_FUNCTION(Name, ...)                                         \
  static_assert(std::is_same_v<decltype(Name), CUresult(__VA_ARGS__)>);        \
  static_assert(std::string_view(#Name) == EXPANDED(Name));
// Of those that it has replaced, it declares only the new version.
#define ACCEL_OLD_CUDA_FUNCTION(Name, ...)
#include "device/cuda/CudaFunctions.def"

static_assert(std::is_same_v<ours::CUdevice, CUdevice>);
static_assert(std::is_same_v<ours::CUdeviceptr, CUdeviceptr>);

#define SAME(Name)                                                             \
  static_assert(unsigned(ours::Name) == unsigned(Name) &&                      \
                sizeof(ours::Name) == sizeof(Name))
SAME(CUDA_SUCCESS);
SAME(CUDA_ERROR_INVALID_VALUE);
SAME(CUDA_ERROR_OUT_OF_MEMORY);
SAME(CUDA_ERROR_NOT_INITIALIZED);
SAME(CUDA_ERROR_DEINITIALIZED);
SAME(CUDA_ERROR_INVALID_IMAGE);
SAME(CUDA_ERROR_INVALID_CONTEXT);
SAME(CUDA_ERROR_NO_BINARY_FOR_GPU);
SAME(CUDA_ERROR_INVALID_SOURCE);
SAME(CUDA_ERROR_NOT_READY);
SAME(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES);
SAME(CUDA_ERROR_CONTEXT_IS_DESTROYED);
SAME(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT);
SAME(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
SAME(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
SAME(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
SAME(CU_EVENT_DISABLE_TIMING);
SAME(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
SAME(CU_JIT_ERROR_LOG_BUFFER);
SAME(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
SAME(CU_MEMORYTYPE_HOST);
SAME(CU_MEMORYTYPE_DEVICE);
SAME(CU_POINTER_ATTRIBUTE_MEMORY_TYPE);
SAME(CU_POINTER_ATTRIBUTE_BUFFER_ID);
SAME(CU_POINTER_ATTRIBUTE_IS_MANAGED);
SAME(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
SAME(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR);
SAME(CU_POINTER_ATTRIBUTE_RANGE_SIZE);

#define FIELD(Name)                                                            \
  static_assert(offsetof(ours::CUDA_MEMCPY2D, Name) ==                         \
                offsetof(CUDA_MEMCPY2D, Name))
static_assert(sizeof(ours::CUDA_MEMCPY2D) == sizeof(CUDA_MEMCPY2D));
FIELD(srcMemoryType);
FIELD(srcHost);
FIELD(srcDevice);
FIELD(srcPitch);
FIELD(dstMemoryType);
FIELD(dstHost);
FIELD(dstDevice);
FIELD(dstPitch);
FIELD(WidthInBytes);
FIELD(Height);
