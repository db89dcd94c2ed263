// Copies a box of host memory to and from a contiguous buffer.

#include "cpu/BoxCopy.h"

#include "cpu/WorkerPool.h"

#include <bit>
#include <cstring>

namespace accel::runtime {

void gather(const Box &From, std::byte *To) {
  From.forEachRun([&](Range Run) {
    copyBytes(To, pointerTo(Run.Begin), Run.size());
    To += Run.size();
  });
}

Packed gather(const Box &From) {
  Packed Result = roomFor(From);
  gather(From, Result.get());
  return Result;
}

void scatter(const Box &To, const std::byte *From) {
  To.forEachRun([&](Range Run) {
    copyBytes(pointerTo(Run.Begin), From, Run.size());
    From += Run.size();
  });
}

/// A bit for each of 64 units, set where they differ.
template <typename Unit>
static uint64_t differences(const std::byte *Before, const std::byte *After) {
  using Units [[clang::ext_vector_type(64)]] = Unit;
  using Bits [[clang::ext_vector_type(64)]] = bool;
  Units Old, New;
  std::memcpy(&Old, Before, sizeof Old);
  std::memcpy(&New, After, sizeof New);
  return __builtin_bit_cast(uint64_t,
                            __builtin_convertvector(Old != New, Bits));
}

/// Goes by masks, since a branch for each unit would often be mispredicted.
template <typename Unit>
static void storeChanges(std::byte *To, const std::byte *Before,
                         const std::byte *After, size_t Bytes) {
  constexpr size_t Step = 64 * sizeof(Unit);
  auto Store = [&](size_t At) {
    std::memcpy(To + At, After + At, sizeof(Unit));
  };
  size_t At = 0;
  for (; At + Step <= Bytes; At += Step) {
    uint64_t Changed = differences<Unit>(Before + At, After + At);
    if (Changed == UINT64_MAX)
      std::memcpy(To + At, After + At, Step);
    else
      for (; Changed; Changed &= Changed - 1)
        Store(At + std::countr_zero(Changed) * sizeof(Unit));
  }
  for (; At < Bytes; At += sizeof(Unit))
    if (std::memcmp(Before + At, After + At, sizeof(Unit)) != 0)
      Store(At);
}

void scatterChanges(const Box &To, const std::byte *Before,
                    const std::byte *After, size_t Unit) {
  constexpr size_t PieceBytes = 1 << 20;
  To.forEachRun([&](Range Run) {
    const size_t Whole = (Run.Begin | Run.End) % Unit == 0 ? Unit : 1;
    auto *Store = Whole == 8   ? storeChanges<uint64_t>
                  : Whole == 4 ? storeChanges<uint32_t>
                  : Whole == 2 ? storeChanges<uint16_t>
                               : storeChanges<uint8_t>;
    auto StorePieces = [&](uint64_t First, uint64_t End) {
      const size_t At = First * PieceBytes;
      Store(pointerTo(Run.Begin + At), Before + At, After + At,
            std::min<size_t>(End * PieceBytes, Run.size()) - At);
    };
    if (Run.size() <= PieceBytes)
      StorePieces(0, 1);
    else
      parallelFor((Run.size() + PieceBytes - 1) / PieceBytes, StorePieces);
    Before += Run.size();
    After += Run.size();
  });
}

} // namespace accel::runtime
