// What tests can see and change in the stand-in driver.

#include <stdbool.h>
#include <stddef.h>

// Where the bytes of a device address are kept.
void *contentsOf(const void *pointer);

extern int loadedModules, launches, contextWaits;
// The CUresult of every launch.
extern int launchResult;
// If set, a kernel is still running for as long as this returns true.
extern bool (*isKernelRunning)(void);
// If set, cuInit calls this before it returns.
extern void (*whileStarting)(void);
// If set, is told of each launch, and returns its milliseconds for events.
extern float (*timeOfKernel)(const char *name);
// The bytes of all prefetches, and the copies to and from the device.
extern size_t prefetchedBytes, copiesMade;
