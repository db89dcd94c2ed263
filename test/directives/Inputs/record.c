// Stands in for the runtime, and prints what data directives ask of it.

#include "accel/abi.h"

#include <stdio.h>

/// Addresses are printed as offsets from this one.
const void *Origin;

void accel_data(int64_t Version, const char *File, int64_t Line,
                const char *Name, int64_t Action, const int64_t *Shape) {
  static const char *const Actions[] = {"enter-to",  "enter-alloc",
                                        "exit-from", "exit-release",
                                        "update-to", "update-from"};
  printf("%d: %s %s at %d size %d", (int)Line, Actions[Action], Name,
         (int)(Shape[0] - (intptr_t)Origin), (int)Shape[1]);
  for (int64_t D = 0; D < Shape[2]; ++D)
    printf(" [%d by %d]", (int)Shape[3 + 2 * D], (int)Shape[4 + 2 * D]);
  printf("\n");
}

struct Scope {
  int64_t Line;
  const char *Name;
  int64_t OnExit;
  const int64_t *Shape;
  const void *Host;
};

void accel_scope_begin(int64_t Version, const char *File, int64_t Line,
                       const char *Name, int64_t *Record, int64_t Unwinds,
                       int64_t OnEntry, int64_t OnExit, const int64_t *Shape) {
  accel_data(Version, File, Line, Name, OnEntry, Shape);
  *(struct Scope *)Record = (struct Scope){Line, Name, OnExit, Shape};
}

void *accel_begin_device_pointer(int64_t Version, const char *File,
                                 int64_t Line, const char *Name,
                                 int64_t *Record, int64_t Unwinds,
                                 const void *Host, int64_t MayBeUnmapped) {
  printf("begin %s\n", Name);
  *(struct Scope *)Record = (struct Scope){.Host = Host};
  return (char *)Host + 16;
}

void accel_scope_end(int64_t *Record) {
  const struct Scope *Left = (const struct Scope *)Record;
  if (Left->Shape)
    accel_data(0, "", Left->Line, Left->Name, Left->OnExit, Left->Shape);
  else
    printf("end at %d\n", (int)((intptr_t)Left->Host - (intptr_t)Origin));
}

// Nothing is ever on a device, so the host's accesses need no attention.
accel_watched accel_watch;
void accel_host_access(const void *Start, int64_t Bytes, int64_t Count,
                       int64_t Stride, int64_t Action) {}
void accel_host_handed(const char *File, int64_t Line, const char *Callee,
                       const void *Pointer, int64_t Devices,
                       int64_t AwaitsUpdate) {}
