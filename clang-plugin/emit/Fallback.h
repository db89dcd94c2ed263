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

  /// Has the serial loop skipped, and OpenMP's version run, whenever the
  /// runtime declines. \p Started is null, or whether the reader's kernels have
  /// made iterations, after which the serial loop must make the rest.
  void connect(bool HasKernels, llvm::Value *Started) const;

private:
  llvm::Value *State, *Declined;
  llvm::CallInst *Note;
};

} // namespace accel

#endif
