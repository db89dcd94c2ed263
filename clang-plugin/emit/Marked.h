// Finds the regions of a module, and which are inside which; see Marker.h.

#ifndef ACCEL_CLANG_PLUGIN_EMIT_MARKED_H
#define ACCEL_CLANG_PLUGIN_EMIT_MARKED_H

#include "Marker.h"
#include "accel/abi.h"

#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

#include <vector>

namespace accel {

struct MarkedRegion {
  llvm::CallInst *Marker;
  /// The call of marker::LoopFunction in the loop that is the whole region, or
  /// null.
  llvm::CallInst *Note = nullptr;
  std::vector<MarkedRegion> Inner;
  /// Whether the coherence pass can instrument every access of its original
  /// code.
  bool IsVisible = false;
  /// Whether that code, or what it calls, names a variable of its thread.
  bool UsesThreadLocals = false;

  llvm::StringRef text(marker::Argument Which) const;
  int64_t flags() const;
  /// Whether OpenMP's version of its loop runs if kernels do not.
  bool hasFallback() const;
  /// Whether that version runs on the host's threads.
  bool isHostLoop() const { return flags() & ACCEL_REGION_IS_HOST_LOOP; }
};

/// The outermost regions, in the order of the code.
std::vector<MarkedRegion> findRegions(llvm::Module &M);

} // namespace accel

#endif
