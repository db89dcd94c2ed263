// Hands out a kernel's names and memory, and keeps the reason for each buffer.
// Small copies go on the stack, and larger ones to a buffer of the worker.

#ifndef ACCEL_MAPPER_CPU_PLACE_ALLOCATOR_H
#define ACCEL_MAPPER_CPU_PLACE_ALLOCATOR_H

#include "cpu/place/Placement.h"

namespace accel::cpu {

/// The most memory that a worker's copies of one array may take.
inline constexpr int64_t MaxWorkerBytes = 1 << 30;

/// Which of a micro-kernel's Count vectors an iteration is in, and which of
/// their Width lanes.
struct Slot {
  Expr Index = 0;
  int64_t Count = 1;
  Expr Lane = 0;
  int64_t Width = 1;
};

class Allocator {
public:
  /// \p Number is the kernel's, and keeps its names apart from the others'.
  Allocator(const KernelFacts &Facts, size_t Number)
      : Facts(Facts), Number(Number) {}

  std::string fresh(const std::string &Stem);
  /// Adds a buffer of which each worker has one, and returns its name.
  std::string addWorkerBuffer(const std::string &Stem, const Expr &Bytes);
  /// Adds to \p Placed the locals that span \p Tree, with a copy for each
  /// iteration of a box. Returns the allocation of those on the stack.
  plan::Block placeLocals(const Scope &Iteration, const Nest &Tree,
                          const Slot &Own, StorageMap &Placed);
  /// Room for all that \p Use reads in \p Iteration, with the lanes
  /// interleaved.
  std::optional<Storage> placeGathered(const Scope &Iteration,
                                       const Access &Use, const Slot &Own);
  /// Records the first reason that is given for keeping \p Array in \p Space.
  void explain(unsigned Array, Memory Space, const std::string &Reason);

  /// Whether the copies for each lane, if only the run decides their size, fit.
  Expr fits() const { return lessEqual(LaneCopyBytes, MaxWorkerBytes); }
  /// A kernel with no code yet, but with the buffers and the reasons.
  plan::Kernel finish();

private:
  /// Adds a worker buffer with \p Bytes for each iteration of a box.
  std::string addCopies(const std::string &Stem, const Expr &Bytes,
                        const Slot &Own);

  const KernelFacts &Facts;
  const size_t Number;
  unsigned Named = 0;
  plan::Kernel Built;
  Expr LaneCopyBytes;
};

} // namespace accel::cpu

#endif
