// What tests can see and change in the stand-in driver.

#include <stdbool.h>

// Where the bytes of a device address are kept.
void *contentsOf(const void *pointer);

extern int loadedModules, launches, contextWaits;
// The CUresult of every launch.
extern int launchResult;
// If set, a kernel is still running for as long as this returns true.
extern bool (*isKernelRunning)(void);
