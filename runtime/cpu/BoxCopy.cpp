// Copies a box of host memory to and from a contiguous buffer.

#include "cpu/BoxCopy.h"

#include "cpu/WorkerPool.h"

#include <cstring>

namespace accel::runtime {

Packed gather(const Box &From) {
  Packed Result = roomFor(From);
  std::byte *Next = Result.get();
  From.forEachRun([&](Range Run) {
    copyBytes(Next, pointerTo(Run.Begin), Run.size());
    Next += Run.size();
  });
  return Result;
}

void scatter(const Box &To, const std::byte *From) {
  To.forEachRun([&](Range Run) {
    copyBytes(pointerTo(Run.Begin), From, Run.size());
    From += Run.size();
  });
}

/// Compares a word at a time, since most words change in every byte or in none.
static void storeChanges(std::byte *To, const std::byte *Before,
                         const std::byte *After, size_t Bytes) {
  auto StoreEach = [&](size_t Begin, size_t End) {
    // The store is volatile so that it is not vectorized into a blend, which
    // would also write the unchanged bytes.
    for (size_t I = Begin; I < End; ++I)
      if (Before[I] != After[I])
        *static_cast<volatile std::byte *>(To + I) = After[I];
  };
  constexpr uint64_t Ones = 0x0101010101010101;
  size_t At = 0;
  for (; At + sizeof(uint64_t) <= Bytes; At += sizeof(uint64_t)) {
    uint64_t Old = 0, New = 0;
    std::memcpy(&Old, Before + At, sizeof Old);
    std::memcpy(&New, After + At, sizeof New);
    uint64_t Changed = Old ^ New;
    bool SomeByteIsSame = (Changed - Ones) & ~Changed & (Ones << 7);
    if (!SomeByteIsSame)
      std::memcpy(To + At, &New, sizeof New);
    else if (Changed)
      StoreEach(At, At + sizeof New);
  }
  StoreEach(At, Bytes);
}

void scatterChanges(const Box &To, const std::byte *Before,
                    const std::byte *After) {
  To.forEachRun([&](Range Run) {
    storeChanges(pointerTo(Run.Begin), Before, After, Run.size());
    Before += Run.size();
    After += Run.size();
  });
}

} // namespace accel::runtime
