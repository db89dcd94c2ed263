// Connects a region to OpenMP's version of its loop; see OpenMpLoops.h.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_FALLBACK_H
#define ACCEL_CLANG_PLUGIN_EMIT_FALLBACK_H

#include "emit/Marked.h"

namespace accel {

/// What it takes from the marker call, which is gone once the region is
/// emitted.
class Fallback {
public:
  explicit Fallback(const MarkedRegion &Marked);

  /// If the runtime declines, runs OpenMP's version instead of the serial loop.
  /// If \p Started is not null and is true, kernels have already run some
  /// iterations, and the serial loop finishes.
  void connect(bool HasKernels, llvm::Value *Started) const;

private:
  llvm::Value *State, *Declined;
  llvm::CallInst *Note;
  bool IsHostLoop;
};

} // namespace accel

#endif
