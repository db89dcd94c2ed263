// A stand-in for libcuda with two devices. It runs no kernel, and refuses all
// PTX unless ACCEPT_PTX is set, and all cubins unless ACCEPT_CUBIN is. It puts each copy off until someone waits for
// it, which is the latest that a real driver may. As the real one, it reserves
// the addresses of device memory with no access (unless FOREIGN_ADDRESSES is
// set), shuts down in an exit handler and does not survive fork.

#define _GNU_SOURCE
#include "driver.h"

#include <assert.h>
#include <cuda.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// The runtime uses the versions that older drivers have too.
#undef cuEventElapsedTime
#undef cuMemPrefetchAsync

enum { MostCopies = 1 << 16, MostBuffers = 256, Granule = 1 << 16 };

// The second is for all streams that keep no order with the default one.
static struct Queue {
  CUDA_MEMCPY2D copies[MostCopies];
  size_t queued, finished;
} queues[2];
static struct Buffer {
  CUdeviceptr start;
  size_t bytes;
  char *contents;
  CUmemorytype type;
} buffers[MostBuffers];
static size_t allocated;
static _Thread_local int contexts;
static _Atomic pid_t startedBy;
static _Atomic bool starting, shutDown;

int loadedModules, launches, contextWaits, launchResult;
bool (*isKernelRunning)(void);
void (*whileStarting)(void);
float (*timeOfKernel)(const char *name);
size_t prefetchedBytes, copiesMade;

// What the kernels have taken so far.
static double milliseconds;
struct CUevent_st {
  size_t queued;
  double milliseconds;
};

static CUresult inContext(void) {
  return contexts ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

static struct Buffer *bufferAt(CUdeviceptr address) {
  for (size_t i = 0; i < allocated; i++)
    if (address - buffers[i].start < buffers[i].bytes)
      return &buffers[i];
  return NULL;
}

void *contentsOf(const void *pointer) {
  CUdeviceptr address = (CUdeviceptr)pointer;
  struct Buffer *buffer = bufferAt(address);
  assert(buffer);
  return buffer->contents + (address - buffer->start);
}

static CUresult finish(struct Queue *queue, size_t count) {
  for (; queue->finished < count; queue->finished++) {
    CUDA_MEMCPY2D c = queue->copies[queue->finished];
    int up = c.dstMemoryType == CU_MEMORYTYPE_DEVICE;
    char *to = up ? contentsOf((void *)c.dstDevice) : c.dstHost;
    const char *from = up ? c.srcHost : contentsOf((void *)c.srcDevice);
    for (size_t row = 0; row < c.Height; row++)
      memcpy(to + row * c.dstPitch, from + row * c.srcPitch, c.WidthInBytes);
  }
  return inContext();
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *copy, CUstream stream) {
  struct Queue *queue = (struct Queue *)stream;
  assert(queue->queued < MostCopies);
  queue->copies[queue->queued++] = *copy;
  copiesMade++;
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

CUresult cuStreamCreate(CUstream *stream, unsigned flags) {
  *stream = (CUstream)&queues[flags == CU_STREAM_NON_BLOCKING];
  return inContext();
}

CUresult cuStreamSynchronize(CUstream stream) {
  struct Queue *queue = (struct Queue *)stream;
  return finish(queue, queue->queued);
}

CUresult cuStreamQuery(CUstream stream) {
  if (launches && isKernelRunning && isKernelRunning())
    return CUDA_ERROR_NOT_READY;
  return cuStreamSynchronize(stream);
}

CUresult cuCtxSynchronize(void) {
  contextWaits++;
  finish(&queues[0], queues[0].queued);
  return finish(&queues[1], queues[1].queued);
}

CUresult cuEventCreate(CUevent *event, unsigned) {
  *event = calloc(1, sizeof **event);
  return inContext();
}

CUresult cuEventRecord(CUevent event, CUstream) {
  *event = (struct CUevent_st){queues->queued, milliseconds};
  return inContext();
}

CUresult cuEventSynchronize(CUevent event) {
  return finish(queues, event->queued);
}

CUresult cuEventQuery(CUevent event) { return cuEventSynchronize(event); }

CUresult cuEventElapsedTime(float *time, CUevent start, CUevent stop) {
  *time = stop->milliseconds - start->milliseconds;
  return inContext();
}

CUresult cuMemPrefetchAsync(CUdeviceptr start, size_t bytes, CUdevice,
                            CUstream) {
  struct Buffer *buffer = bufferAt(start);
  assert(buffer ? buffer->start == (CUdeviceptr)buffer->contents &&
                      buffer == bufferAt(start + bytes - 1)
                : getenv("PAGEABLE") != NULL);
  prefetchedBytes += bytes;
  return inContext();
}

// With room around it, so that no granule is shared with the host.
static char *mapPages(size_t bytes, int access) {
  char *pages = mmap(NULL, bytes + 4 * Granule, PROT_NONE,
                     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  assert(pages != MAP_FAILED);
  pages += Granule + -(uintptr_t)pages % Granule;
  mprotect(pages, bytes, access);
  return pages;
}

static struct Buffer *allocate(size_t bytes, CUmemorytype type) {
  assert(allocated < MostBuffers);
  char *contents = mapPages(bytes, PROT_READ | PROT_WRITE);
  buffers[allocated] =
      (struct Buffer){(CUdeviceptr)contents, bytes, contents, type};
  return &buffers[allocated++];
}

// Small ones share pages.
CUresult cuMemAlloc(CUdeviceptr *start, size_t bytes) {
  static CUdeviceptr next;
  if (!next)
    next = getenv("FOREIGN_ADDRESSES")
               ? 1ULL << 62
               : (CUdeviceptr)mapPages(1 << 30, PROT_NONE);
  *start = allocate(bytes, CU_MEMORYTYPE_DEVICE)->start = next;
  next += (bytes + 511) & -512;
  return inContext();
}

CUresult cuMemAllocManaged(CUdeviceptr *start, size_t bytes, unsigned) {
  *start = allocate(bytes, CU_MEMORYTYPE_DEVICE)->start;
  return inContext();
}

CUresult cuMemAllocHost(void **start, size_t bytes) {
  *start = allocate(bytes, CU_MEMORYTYPE_HOST)->contents;
  return inContext();
}

CUresult cuMemGetAddressRange(CUdeviceptr *start, size_t *bytes,
                              CUdeviceptr address) {
  *start = bufferAt(address)->start;
  *bytes = bufferAt(address)->bytes;
  return inContext();
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *which,
                                void **values, CUdeviceptr address) {
  struct Buffer *found = bufferAt(address);
  struct Buffer buffer = found ? *found : (struct Buffer){};
  for (unsigned i = 0; i < count; i++)
    if (which[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE)
      *(CUmemorytype *)values[i] = buffer.type;
    else if (which[i] == CU_POINTER_ATTRIBUTE_BUFFER_ID)
      *(uint64_t *)values[i] = found ? found - buffers + 1 : 0;
    else if (which[i] == CU_POINTER_ATTRIBUTE_IS_MANAGED)
      *(unsigned *)values[i] = buffer.start == (CUdeviceptr)buffer.contents;
    else if (which[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL)
      *(int *)values[i] = 0;
    else if (which[i] == CU_POINTER_ATTRIBUTE_RANGE_START_ADDR)
      *(CUdeviceptr *)values[i] = buffer.start;
    else if (which[i] == CU_POINTER_ATTRIBUTE_RANGE_SIZE)
      *(size_t *)values[i] = buffer.bytes;
    else
      return CUDA_ERROR_NOT_SUPPORTED;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxReset(CUdevice) {
  finish(queues, queues->queued);
  for (size_t i = 0; i < allocated; i++) {
    mprotect(buffers[i].contents, buffers[i].bytes, PROT_NONE);
    buffers[i].bytes = 0;
  }
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned, unsigned, unsigned,
                        unsigned, unsigned, unsigned, unsigned, CUstream,
                        void **, void **) {
  if (timeOfKernel)
    milliseconds += timeOfKernel((const char *)function);
  launches += launchResult == CUDA_SUCCESS;
  return launchResult;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *ptx, unsigned count,
                            CUjit_option *options, void **values) {
  if (strncmp(ptx, "\177ELF", 4) == 0) {
    fputs("driver: given a cubin\n", stderr);
    if (!getenv("ACCEPT_CUBIN"))
      return CUDA_ERROR_NO_BINARY_FOR_GPU;
    return *module = (CUmodule)queues, loadedModules++, inContext();
  }
  if (getenv("PRINT_PTX"))
    fputs(ptx, stderr);
  if (getenv("ACCEPT_PTX"))
    return *module = (CUmodule)queues, loadedModules++, inContext();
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

static void *idle(void *) {
  for (;;)
    pause();
}

CUresult cuInit(unsigned) {
  if (getenv("NO_DEVICE"))
    return CUDA_ERROR_NO_DEVICE;
  if (startedBy)
    return startedBy == getpid() ? CUDA_SUCCESS : CUDA_ERROR_NOT_INITIALIZED;
  startedBy = getpid();
  starting = true;
  atexit(atExit);
  pthread_t thread;
  if (getenv("DRIVER_THREAD") && pthread_create(&thread, NULL, idle, NULL) == 0)
    pthread_setname_np(thread, "cuda-EvtHandlr");
  if (getenv("SLOW_START"))
    usleep(500000);
  if (whileStarting)
    whileStarting();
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
  int isUnknown = which == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR ||
                  which == CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE;
  *value = isUnknown ? 0 : 9;
  if (which == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS)
    *value = getenv("PAGEABLE") != NULL;
  // A card whose doubles take this many times as long as floats.
  const char *ratio = getenv("DOUBLE_RATIO");
  if (ratio && which == CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE)
    *value = 9;
  if (ratio &&
      which == CU_DEVICE_ATTRIBUTE_SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO)
    *value = strtol(ratio, NULL, 10);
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
CUresult cuCtxGetCurrent(CUcontext *context) SUCCEEDS(*context = NULL)
CUresult cuMemFree(CUdeviceptr) SUCCEEDS()
CUresult cuMemFreeHost(void *) SUCCEEDS()
CUresult cuEventDestroy(CUevent event) SUCCEEDS(free(event))
CUresult cuMemcpyDtoDAsync(CUdeviceptr, CUdeviceptr, size_t, CUstream) UNSUPPORTED
CUresult cuModuleGetFunction(CUfunction *function, CUmodule, const char *name) SUCCEEDS(*function = (CUfunction)name)
CUresult cuModuleGetGlobal(CUdeviceptr *, size_t *, CUmodule, const char *) UNSUPPORTED
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) UNSUPPORTED
    // clang-format on
