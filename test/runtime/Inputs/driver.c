// A stand-in for libcuda with two devices, whose memory is on the heap. It
// runs no kernel, and refuses all PTX unless ACCEPT_PTX is set. It puts each copy
// off until someone waits for it, which is the latest that a real driver may. As
// the real one, it shuts down in an exit handler and does not survive fork.

#include <assert.h>
#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MostCopies = 1 << 16, MostBuffers = 256, Granule = 1 << 16 };

static CUDA_MEMCPY2D copies[MostCopies];
static size_t queued, finished;
static struct {
  CUdeviceptr start;
  size_t bytes;
} buffers[MostBuffers];
static size_t allocated;
static _Thread_local int contexts;
static _Atomic pid_t startedBy;
static _Atomic bool starting, shutDown;
int loadedModules;

static CUresult inContext(void) {
  return contexts ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

static CUresult finish(size_t count) {
  for (; finished < count; finished++) {
    CUDA_MEMCPY2D c = copies[finished];
    int up = c.dstMemoryType == CU_MEMORYTYPE_DEVICE;
    char *to = up ? (char *)c.dstDevice : c.dstHost;
    const char *from = up ? c.srcHost : (char *)c.srcDevice;
    for (size_t row = 0; row < c.Height; row++)
      memcpy(to + row * c.dstPitch, from + row * c.srcPitch, c.WidthInBytes);
  }
  return inContext();
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream) {
  assert(queued < MostCopies);
  copies[queued++] = *copy;
  return inContext();
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes,
                           CUstream stream) {
  CUDA_MEMCPY2D copy = {.srcHost = from,
                        .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                        .dstDevice = to,
                        .WidthInBytes = bytes,
                        .Height = 1};
  return cuMemcpy2DAsync(&copy, stream);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes,
                           CUstream stream) {
  CUDA_MEMCPY2D copy = {
      .srcDevice = from, .dstHost = to, .WidthInBytes = bytes, .Height = 1};
  return cuMemcpy2DAsync(&copy, stream);
}

CUresult cuStreamCreate(CUstream *stream, unsigned) {
  *stream = (CUstream)copies;
  return inContext();
}

CUresult cuStreamSynchronize(CUstream) { return finish(queued); }

CUresult cuEventCreate(CUevent *event, unsigned) {
  *event = calloc(1, sizeof(size_t));
  return inContext();
}

CUresult cuEventRecord(CUevent event, CUstream) {
  *(size_t *)event = queued;
  return inContext();
}

CUresult cuEventSynchronize(CUevent event) { return finish(*(size_t *)event); }

CUresult cuMemAlloc(CUdeviceptr *buffer, size_t bytes) {
  assert(allocated < MostBuffers);
  bytes = (bytes + Granule - 1) & -Granule;
  *buffer = buffers[allocated].start =
      (CUdeviceptr)aligned_alloc(Granule, bytes);
  buffers[allocated++].bytes = bytes;
  return inContext();
}

CUresult cuMemAllocHost(void **buffer, size_t bytes) {
  *buffer = malloc(bytes);
  return inContext();
}

CUresult cuPointerGetAttribute(void *type, CUpointer_attribute,
                               CUdeviceptr address) {
  for (size_t i = 0; i < allocated; i++)
    if (address - buffers[i].start < buffers[i].bytes)
      return *(CUmemorytype *)type = CU_MEMORYTYPE_DEVICE, CUDA_SUCCESS;
  return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuModuleLoadDataEx(CUmodule *, const void *, unsigned count,
                            CUjit_option *options, void **values) {
  if (getenv("ACCEPT_PTX"))
    return loadedModules++, inContext();
  for (unsigned i = 0; i < count; i++)
    if (options[i] == CU_JIT_ERROR_LOG_BUFFER)
      strcpy(values[i], "this driver runs no kernels");
  return CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleUnload(CUmodule) { return loadedModules--, inContext(); }

static void atExit(void) {
  assert(!starting);
  shutDown = true;
}

CUresult cuInit(unsigned) {
  if (getenv("NO_DEVICE"))
    return CUDA_ERROR_NO_DEVICE;
  if (startedBy)
    return startedBy == getpid() ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
  startedBy = getpid();
  starting = true;
  atexit(atExit);
  if (getenv("SLOW_START"))
    usleep(500000);
  starting = false;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext) {
  if (shutDown)
    return CUDA_ERROR_DEINITIALIZED;
  contexts++;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *, CUdevice device) {
  fprintf(stderr, "driver: started device %d\n", device);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice) {
  *value = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ? 0 : 9;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **name) {
  *name = error == CUDA_ERROR_NO_DEVICE     ? "CUDA_ERROR_NO_DEVICE"
          : error == CUDA_ERROR_INVALID_PTX ? "CUDA_ERROR_INVALID_PTX"
                                            : NULL;
  return CUDA_SUCCESS;
}

#define SUCCEEDS(effect)                                                       \
  {                                                                            \
    effect;                                                                    \
    return CUDA_SUCCESS;                                                       \
  }
#define UNSUPPORTED                                                            \
  {                                                                            \
    return CUDA_ERROR_NOT_SUPPORTED;                                           \
  }

// clang-format off
CUresult cuGetErrorString(CUresult, const char **text) SUCCEEDS(*text = "text")
CUresult cuDriverGetVersion(int *version) SUCCEEDS(*version = 12040)
CUresult cuDeviceGetCount(int *count) SUCCEEDS(*count = 2)
CUresult cuDeviceGet(CUdevice *device, int ordinal) SUCCEEDS(*device = ordinal)
CUresult cuDeviceGetName(char *name, int, CUdevice) SUCCEEDS(strcpy(name, "Stand-in"))
CUresult cuDeviceTotalMem(size_t *bytes, CUdevice) SUCCEEDS(*bytes = 1 << 30)
CUresult cuCtxPopCurrent(CUcontext *) SUCCEEDS(contexts--)
CUresult cuMemFree(CUdeviceptr) SUCCEEDS()
CUresult cuMemcpyDtoDAsync(CUdeviceptr, CUdeviceptr, size_t, CUstream) UNSUPPORTED
CUresult cuModuleGetFunction(CUfunction *, CUmodule, const char *) SUCCEEDS()
CUresult cuModuleGetGlobal(CUdeviceptr *, size_t *, CUmodule, const char *) UNSUPPORTED
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) UNSUPPORTED
CUresult cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, unsigned, CUstream, void **, void **) SUCCEEDS()
    // clang-format on
